"""Continue a model on new rows, and score it again on the folds that `fit` would make of them."""

from collections import Counter
from copy import deepcopy
from typing import Final

from msgspec.structs import replace

from selector.algorithms.base import Continuation
from selector.algorithms.registry import ALGORITHMS
from selector.errors import ClassifyError, listing, plural, quote
from selector.flowchart import TITLES
from selector.model.columns.conventions import Conventions
from selector.model.columns.values import hash_rows
from selector.model.model import Model, members_of
from selector.options import DEFAULT_MEMORY, usable_cores
from selector.progress import Progress
from selector.report import NO_BETTER, Assessment, Report, notice
from selector.streaming.budget import shard_footprint
from selector.streaming.shards import Shards
from selector.streaming.spill import spill
from selector.tables.dataset import Dataset
from selector.training.assessment import PredictionCounts, to_buckets
from selector.training.checks.overlap import count_repeats, extend_sample
from selector.training.checks.verdict import no_better_than_guessing, verdict
from selector.training.target import labelled_rows, unlabelled_rows
from selector.training.train import solver_settings
from selector.training.validation import Scheme, check_splits, plan_validation
from selector.workers import Workers
from selector.workflows.new_data import InputChecks, NewData

_EXPECTED_SHARDS = 8  # a guess; shards that come out too large are split again
_SAMPLE_ROWS = 100_000
_MIN_SCORED_ROWS = 30
_MAX_REPEATS = 0.1  # of the new rows
_OUTDATED: Final = "score-outdated"
_REFIT = "Refit with classify fit on the old and new rows together."


class _CannotScoreError(Exception):
    """Why the new rows cannot measure the updated model."""


def resume(model: Model) -> Continuation:
    training = model.state.training
    if continuation := ALGORITHMS[training.algorithm].resume(model.learner, training.n_rows, training.seed):
        return continuation
    able = " and ".join(TITLES[name] for name, algorithm in ALGORITHMS.items() if algorithm.can_update)
    raise ClassifyError(f"A {TITLES[training.algorithm]} model cannot be updated; only {able} can. {_REFIT}")


class _Folds:
    """Copies of the update, each of which leaves out one fold of the new rows."""

    def __init__(self, data: NewData, shards: Shards, target: str, labels: Counter[str]) -> None:
        if labels.total() < _MIN_SCORED_ROWS:
            raise _CannotScoreError(f"{plural(labels.total(), 'new row')} are too few to measure on")
        if len(labels) < 2:
            raise _CannotScoreError("the new rows all have one class")
        self.model = model = data.model
        sample = shards.with_every_class(shards.sample(DEFAULT_MEMORY // 4, _SAMPLE_ROWS), target, labels)
        self.table, self.y = labelled_rows(sample, target, model.classes)
        self.parser = data.conventions().settle(self.table)
        inputs, scheme = model.encode(self.table, self.parser), self._scheme(data, labels.total())
        try:
            self.validation = plan_validation(self.table, inputs.values, inputs.X, self.y, scheme)
            check_splits(self.validation.splits)
        except ClassifyError:
            raise _CannotScoreError("none of the new rows can be held out from the others") from None
        self.copies = [(holdout, resume(model)) for holdout in self.validation.holdouts(self.table)]

    def _scheme(self, data: NewData, n_rows: int) -> Scheme:
        training, time = self.model.state.training, self.model.state.training.time
        for name in filter(None, [training.group, time.name if time else None]):
            if data.find(name) is None:
                raise _CannotScoreError(f"the new rows lack the column {quote(name)}, by which fit held rows out")
        if time:
            (time,) = data.conventions(column=time).settle(self.table).columns
        return Scheme(n_rows, training.seed, training.group and data.find(training.group), time)

    def assess(self) -> Assessment:
        splits, scheme, counts = self.validation.splits, self.validation.scheme, PredictionCounts(self.model.classes)
        buckets = to_buckets(splits.groups)
        for (_, test), (_, copy) in zip(splits.pairs, self.copies, strict=True):
            answers = self.model.replace(members=members_of(copy.learner)).answer(self.table.take(test), self.parser)
            counts.add(self.y[test], answers.predicted, answers.confidence, buckets[test])
        how = f" ({splits.method})" if scheme.group or scheme.time else ""
        return counts.assess(self.model.state.training.metric, f"new rows held out of the last update{how}")


def update_model(model: Model, dataset: Dataset, target: str | None, progress: Progress) -> Model:
    data, threads, shard_bytes = NewData(model, dataset), usable_cores(), shard_footprint(DEFAULT_MEMORY)
    target, report = data.label_column(target), deepcopy(model.report)
    with (
        spill(dataset.batches(), _EXPECTED_SHARDS * shard_bytes, shard_bytes, 0, threads, progress) as shards,
        solver_settings(Workers(threads)),
    ):
        labels = shards.count_labels(target)
        unlabelled = labels.pop("", 0)
        _check_labels(labels, model, dataset, target)
        folds, obstacle = None, ""
        try:
            folds = _Folds(data, shards, target, labels)
        except _CannotScoreError as error:
            obstacle = str(error)
        progress.stage("Learning the new rows")
        updated, checks, repeats = _learn(model, data.conventions(), shards, target, folds, progress)

    if folds and repeats > _MAX_REPEATS * labels.total():
        folds, obstacle = None, "many of the new rows were already learned"
    report["notices"] = [found for found in report["notices"] if found["code"] != _OUTDATED]
    outcome = _restate_score(report, folds.assess()) if folds else _keep_score(report, obstacle)
    added = data.notices(checks) + (folds.validation.notices if folds else []) + unlabelled_rows(unlabelled, target)
    report["notices"] += [found for found in added if found not in report["notices"]]
    _record_update(report, labels, dataset.title, outcome)
    return Model(updated.state, report)


def _check_labels(labels: Counter[str], model: Model, dataset: Dataset, target: str) -> None:
    known = set(model.classes)
    if unseen := [label for label in labels if label not in known]:
        count = plural(len(unseen), "class", "classes")
        raise ClassifyError(f"{dataset.title} has {count} that the model never saw: {listing(unseen)}. {_REFIT}")
    if not labels:
        raise ClassifyError(f"{dataset.title} has no labels: column {quote(target)} is empty.")


def _learn(
    model: Model, conventions: Conventions, shards: Shards, target: str, folds: _Folds | None, progress: Progress
) -> tuple[Model, InputChecks, float]:
    """One pass for the model and all its copies. Also gives what was noticed, and how many rows it already knew."""
    final, checks, row_sample = resume(model), InputChecks(), model.state.row_sample
    n_rows, repeats = 0, 0.0
    for table in shards.tables():
        table, y = labelled_rows(table, target, model.classes)
        if not len(y):
            continue
        inputs = model.encode(table, conventions.settle(table))
        checks.merge(InputChecks.of(model, inputs))
        if model.state.row_sample and row_sample:
            hashes = hash_rows(inputs.values)
            repeats += count_repeats(model.state.row_sample, hashes)
            row_sample = extend_sample(row_sample, hashes)
        final.partial_fit(inputs.X, y)
        for holdout, copy in folds.copies if folds else []:
            if len(rows := holdout.training_rows(table, inputs.values)):
                copy.partial_fit(inputs.X.take(rows), y[rows])
        n_rows += len(y)
        progress.advance(n_rows, n_rows / shards.rows)
    training = replace(model.state.training, n_rows=model.state.training.n_rows + n_rows)
    return model.replace(members=members_of(final.learner), row_sample=row_sample, training=training), checks, repeats


def _keep_score(report: Report, obstacle: str) -> str:
    message = f"The score dates from before the last update, since {obstacle}. Measure it with classify evaluate."
    report["notices"].append(notice(_OUTDATED, message))
    report["score"]["method"] = report["score"]["method"].removesuffix(", before an update") + ", before an update"
    report["verdict"] = "This model has changed since it was scored, so how far to trust it is not known."
    return "The score was not measured again."


def _restate_score(report: Report, assessment: Assessment) -> str:
    before = report["score"]["value"]
    report["score"], report["per_class"] = assessment["score"], assessment["per_class"]
    report["confusion"], report["calibration"] = assessment["confusion"], assessment["calibration"]
    others = [found for found in report["notices"] if found["code"] != NO_BETTER]
    report["notices"] = no_better_than_guessing(report["score"]) + others
    report["verdict"] = verdict(assessment, report["notices"])
    return f"The score went from {before:.3f} to {report['score']['value']:.3f}, now measured on held-out new rows."


def _record_update(report: Report, labels: Counter[str], title: str, outcome: str) -> None:
    report["rows"] += labels.total()
    report["classes"] = {label: count + labels[label] for label, count in report["classes"].items()}
    text = f"Updated with {plural(labels.total(), 'row')} from {title}. {outcome}"
    report["updates"].append({"data": title, "rows": labels.total(), "text": text})
