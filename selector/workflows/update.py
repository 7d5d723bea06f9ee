"""Continue a model on new rows, and score it again on the folds that `fit` would make of them."""

from collections import Counter
from copy import deepcopy
from typing import Final

import numpy as np
from msgspec.structs import replace

from selector.algorithms.base import Continuation
from selector.algorithms.registry import ALGORITHMS
from selector.errors import ClassifyError, listing, plural, quote
from selector.flowchart import TITLES
from selector.model.columns.column import Column
from selector.model.columns.values import Values, hash_rows
from selector.model.features.base import weights_of_rows
from selector.model.model import Model, members_of
from selector.model.schema import Weighting
from selector.options import DEFAULT_MEMORY, usable_cores
from selector.progress import Progress
from selector.report import NO_BETTER, Assessment, Notice, Report, notice
from selector.streaming.budget import shard_footprint
from selector.streaming.shards import Shards
from selector.streaming.spill import spill
from selector.tables.dataset import Dataset
from selector.tables.table import Table
from selector.training.assessment import PredictionCounts
from selector.training.bootstrap import to_buckets
from selector.training.checks.overlap import Overlap, extend_sample
from selector.training.checks.verdict import no_better_than_guessing, verdict
from selector.training.labels import LaterLabels, labelled_rows
from selector.training.scored_rows import ScoredRows
from selector.training.trade_offs import measure_trade_offs, reported_cutoffs
from selector.training.train import solver_settings
from selector.training.validation import Scheme, check_splits, heed_subjects, named_groups, plan_validation, read_times
from selector.training.weights import Describe, read_weights
from selector.workers import Workers
from selector.workflows.new_data import InputChecks, NewData

_EXPECTED_SHARDS = 8  # a guess; shards that come out too large are split again
_SAMPLE_ROWS = 100_000
_MIN_SCORED_ROWS = 30
_OUTDATED: Final = "score-outdated"
_RULE_OUTDATED: Final = "decision-outdated"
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
        sample = shards.with_every_class(shards.sample(DEFAULT_MEMORY // 4, _SAMPLE_ROWS), target, labels, loosely=True)
        self.table, self.y = labelled_rows(sample, target, model.classes, loosely=True)
        self.parser = data.conventions().settle(self.table)
        inputs, scheme = model.encode(self.table, self.parser), self._scheme(data, labels.total())
        try:
            plain = plan_validation(self.table, inputs.values, inputs.X, self.y, scheme)
            ids = [
                Column(own, "id", "")
                for one in model.state.columns
                if one.kind == "id" and (own := data.find(one.name))
            ]
            self.validation = heed_subjects(plain, ids, self.table, inputs.values, inputs.X, self.y)
            check_splits(self.validation.splits)
        except ClassifyError:
            raise _CannotScoreError("none of the new rows can be held out from the others") from None
        self.copies = [(holdout, resume(model)) for holdout in self.validation.holdouts(self.table)]
        latest = model.state.training.latest_time
        if latest is not None and min(holdout.start for holdout, _ in self.copies) <= latest:
            raise _CannotScoreError("the model has already learned rows as late as the new ones")

    def _scheme(self, data: NewData, n_rows: int) -> Scheme:
        training, time = self.model.state.training, self.model.state.training.time
        for name in filter(None, [training.group, time.name if time else None]):
            if data.find(name) is None:
                raise _CannotScoreError(f"the new rows lack the column {quote(name)}, by which fit held rows out")
        if time:
            (time,) = data.conventions(column=time).settle(self.table).columns
        return Scheme(n_rows, training.seed, training.group and data.find(training.group), time)

    def held_out(self, weighting: Weighting | None, describe: Describe) -> ScoredRows:
        """As the copies answer them with no cut-off set, which is what the stated score is for."""
        splits, parts = self.validation.splits, []
        buckets, weights = to_buckets(splits.groups), read_weights(self.table, weighting, describe)
        for (_, test), (_, copy) in zip(splits.pairs, self.copies, strict=True):
            model = self.model.replace(
                members=members_of(copy.learner), decision=self.model.state.decision.without_threshold()
            )
            answers = model.answer(self.table.take(test), self.parser)
            parts.append(
                ScoredRows(
                    self.y[test],
                    answers.predicted,
                    answers.probabilities,
                    buckets[test],
                    weights_of_rows(weights, test),
                )
            )
        return ScoredRows.concat(parts)

    def assess(self, rows: ScoredRows) -> Assessment:
        scheme, state = self.validation.scheme, self.model.state
        how = f" ({self.validation.splits.method})" if scheme.group or scheme.time else ""
        counts = PredictionCounts.of(self.model.classes, rows, state.decision.positive)
        return counts.assess(state.training.metric, f"new rows held out of the last update{how}")


class _Memory:
    """What a model keeps of the rows that it has learned, as new ones join them."""

    def __init__(self, data: NewData) -> None:
        self.state = state = data.model.state
        self.rows, self.groups = Overlap(state.row_sample), Overlap(state.group_sample)
        self.group = state.training.group and data.find(state.training.group)
        time = state.training.time
        self.times = data.conventions(column=time) if time and data.find(time.name) else None

    def add(self, table: Table, values: list[Values]) -> None:
        state, latest = self.state, self.state.training.latest_time
        self.rows.add(hashes := hash_rows(values))
        row_sample, group_sample = state.row_sample and extend_sample(state.row_sample, hashes), state.group_sample
        if self.group and group_sample:
            self.groups.add(hashes := named_groups(table, self.group))
            group_sample = extend_sample(group_sample, hashes)
        if self.times:
            times = read_times(table, self.times.settle(table).columns[0])
            latest = max([*times[~np.isnan(times)].tolist(), *([] if latest is None else [latest])], default=None)
        training = replace(state.training, n_rows=state.training.n_rows + len(table), latest_time=latest)
        self.state = replace(state, training=training, row_sample=row_sample, group_sample=group_sample)

    def overlap(self) -> str | None:
        """Why holding new rows out does not make them unseen."""
        if self.groups.is_high:
            return f"many of the new rows share their {quote(self.group)} with rows already learned"
        return "many of the new rows were already learned" if self.rows.is_high else None


def update_model(model: Model, dataset: Dataset, target: str | None, progress: Progress) -> Model:
    data, threads, shard_bytes = NewData(model, dataset), usable_cores(), shard_footprint(DEFAULT_MEMORY)
    target, report = data.label_column(target), deepcopy(model.report)
    with (
        spill(dataset.batches(), _EXPECTED_SHARDS * shard_bytes, shard_bytes, 0, threads, progress) as shards,
        solver_settings(Workers(threads)),
    ):
        later = LaterLabels(shards.count_labels(target), model.classes)
        _check_labels(later, dataset, target)
        labels = later.known
        folds, obstacle = None, ""
        try:
            folds = _Folds(data, shards, target, labels)
        except _CannotScoreError as error:
            obstacle = str(error)
        progress.stage("Learning the new rows")
        memory = _Memory(data)
        updated, checks = _learn(data, shards, target, folds, memory, progress)

    if folds and (overlap := memory.overlap()):
        folds, obstacle = None, overlap
    report["notices"] = [found for found in report["notices"] if found["code"] not in (_OUTDATED, _RULE_OUTDATED)]
    (weighting, about_weights), trade_offs = data.weighting(), None
    if folds:
        held_out = folds.held_out(weighting, dataset.describe)
        outcome = _restate_score(report, folds.assess(held_out))
        trade_offs = measure_trade_offs(held_out, folds.validation.held_out_groups)
    else:
        outcome = _keep_score(report, obstacle)
    report["cutoffs"] = reported_cutoffs(trade_offs, model.classes, model.state.decision)
    added = data.notices(checks) + (folds.validation.notices if folds else []) + later.notices(target)
    added += about_weights + _outdated_rule(model, can_be_set_again=bool(folds))
    report["notices"] += [found for found in added if found not in report["notices"]]
    _record_update(report, labels, dataset.title, outcome)
    histograms = updated.state.histograms and replace(updated.state.histograms, answers=None)
    return Model(replace(updated.state, histograms=histograms, trade_offs=trade_offs), report)


def _check_labels(labels: LaterLabels, dataset: Dataset, target: str) -> None:
    if labels.unseen:
        count = plural(len(labels.unseen), "class", "classes")
        raise ClassifyError(f"{dataset.title} has {count} that the model never saw: {listing(labels.unseen)}. {_REFIT}")
    if not labels.known:
        raise ClassifyError(f"{dataset.title} has no labels: column {quote(target)} is empty.")


def _learn(
    data: NewData, shards: Shards, target: str, folds: _Folds | None, memory: _Memory, progress: Progress
) -> tuple[Model, InputChecks]:
    """One pass for the model and all its copies."""
    model, conventions = data.model, data.conventions()
    final, checks = resume(model), InputChecks()
    for table in shards.tables():
        table, y = labelled_rows(table, target, model.classes, loosely=True)
        if not len(y):
            continue
        inputs = model.encode(table, conventions.settle(table))
        inputs.X.sample_weight = read_weights(table, data.weighting()[0], data.dataset.describe)
        checks.merge(InputChecks.of(model, inputs))
        memory.add(table, inputs.values)
        final.partial_fit(inputs.X, y)
        for holdout, copy in folds.copies if folds else []:
            if len(rows := holdout.training_rows(table, inputs.values)):
                copy.partial_fit(inputs.X.take(rows), y[rows])
        progress.advance(memory.rows.rows, memory.rows.rows / shards.rows)
    return Model(replace(memory.state, members=members_of(final.learner)), model.report), checks


def _outdated_rule(model: Model, can_be_set_again: bool) -> list[Notice]:
    message = (
        "The cut-off was kept, but its precision and recall date from before the last update. "
        f"Set it again with classify threshold{'' if can_be_set_again else ' --data FILE'}."
    )
    return [] if model.state.decision.threshold is None else [notice(_RULE_OUTDATED, message)]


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
    report["extended_gain"] = None
    report["classes"] = {label: count + labels[label] for label, count in report["classes"].items()}
    text = f"Updated with {plural(labels.total(), 'row')} from {title}. {outcome}"
    report["updates"].append({"data": title, "rows": labels.total(), "text": text})
