"""Continue an SGD or Naive Bayes model on new rows."""

from copy import deepcopy
from dataclasses import replace
from typing import Final, cast

import numpy as np

from selector.algorithms.base import Learner
from selector.algorithms.linear import Linear
from selector.algorithms.naive_bayes import Bayes
from selector.algorithms.sgd import Stepper
from selector.errors import ClassifyError, listing, plural, quote
from selector.flowchart import TITLES
from selector.model.columns.column import fingerprint_rows
from selector.model.features.encoder import Features
from selector.model.model import Model
from selector.options import DEFAULT_MEMORY, Metric, usable_cores
from selector.progress import Progress
from selector.report import NO_BETTER, Report, notice
from selector.streaming.budget import shard_footprint
from selector.streaming.spill import spill
from selector.tables.dataset import Dataset
from selector.training.assessment import Tally, to_blocks
from selector.training.checks.verdict import no_better_than_guessing, verdict
from selector.training.engine import UPDATABLE, solver_settings
from selector.training.target import class_numbers, read_labels
from selector.workers import Workers
from selector.workflows.intake import Findings, Intake

_FOLDS = 5
_LEAST_SCORED = 30
_ALL_FOLDS_ROWS = 20_000
_MOST_REPEATS = 0.1
_OUTDATED: Final = "score-outdated"


class _Continuation:
    """A learner as it takes in shard after shard."""

    def __init__(self, model: Model) -> None:
        self.learner: Learner = model.learner
        self.report = model.report
        self.rows = model.report["rows"]
        self.moving = model.learner.weights if isinstance(model.learner, Linear) else np.zeros(0)

    def learn(self, features: Features, y: np.ndarray) -> None:
        if not len(y):
            return
        self.rows += len(y)
        if isinstance(self.learner, Bayes):
            self.learner = self.learner.continued(features, y)
            return
        linear, parameters = cast(Linear, self.learner), self.report["parameters"]
        step = Stepper(parameters, linear.classes, linear.multiclass, usable_cores()).slowed(parameters["epochs"])
        self.moving = step(self.moving, features, y, self.report["settings"]["seed"] + self.rows)
        # The model is an average over all rows so far, so a few new ones cannot undo what many taught.
        share = np.float32(len(y) / self.rows)
        self.learner = replace(linear, weights=(1 - share) * linear.weights + share * self.moving)


def check_updatable(report: Report) -> None:
    if report["algorithm"] not in UPDATABLE:
        raise ClassifyError(
            f"A {TITLES[report['algorithm']]} model cannot be updated; only SGD and Naive Bayes can. "
            "Refit with classify fit on the old and new rows together."
        )


def update_model(model: Model, dataset: Dataset, target: str | None, progress: Progress) -> Model:
    intake, findings, labels = Intake(model, dataset), Findings(), model.labels
    target, threads = intake.label_column(target), usable_cores()
    shard_bytes = shard_footprint(DEFAULT_MEMORY)
    with (
        spill(dataset.batches(), 8 * shard_bytes, shard_bytes, 0, threads, progress) as shards,
        solver_settings(Workers(threads)),
    ):
        counts = shards.count_labels(target)
        unlabelled = counts.pop("", 0)
        if unseen := [label for label in counts if label not in model.report["classes"]]:
            raise ClassifyError(
                f"{dataset.title} has {plural(len(unseen), 'class', 'classes')} that the model never saw: "
                f"{listing(unseen)}. Refit with classify fit on the old and new rows together."
            )
        if not counts:
            raise ClassifyError(f"{dataset.title} has no labels: column {quote(target)} is empty.")

        # Beside the real one, rehearsals each leave out a fold of the new rows, and are scored on it.
        final, rows = _Continuation(model), counts.total()
        rehearsals = [_Continuation(model) for _ in range(_FOLDS if rows <= _ALL_FOLDS_ROWS else 1)]
        held_out: list[tuple[int, Features, np.ndarray, np.ndarray]] = []
        room, repeats, sketch = _ALL_FOLDS_ROWS, 0.0, model.sketch
        progress.stage("Learning the new rows")
        for table in shards.tables():
            y = class_numbers(read_labels(table.cells[target]), labels)
            table, y = table.take(y >= 0), y[y >= 0]
            if not len(y):
                continue
            parsed = intake.parse(table, by_part=False)
            features, units = parsed.encode(model), table.places
            findings.merge(parsed.findings)
            if model.sketch and sketch:
                units = fingerprint_rows(parsed.values)  # copies share a fold
                repeats, sketch = repeats + model.sketch.repeats_in(units), sketch.extended(units)
            final.learn(features, y)
            for fold, rehearsal in enumerate(rehearsals):
                train, test = (np.flatnonzero(units % _FOLDS != fold), np.flatnonzero(units % _FOLDS == fold)[:room])
                rehearsal.learn(features.take(train), y[train])
                if len(test):
                    held_out.append((fold, features.take(test), y[test], units[test]))
                    room -= len(test)
            progress.advance(final.rows - model.report["rows"], (final.rows - model.report["rows"]) / rows)

    report = deepcopy(model.report)
    report["rows"] += rows
    report["classes"] = {label: count + counts[label] for label, count in report["classes"].items()}
    report["notices"] = [found for found in report["notices"] if found["code"] != _OUTDATED]
    obstacle = (
        f"{plural(rows, 'new row')} are too few to measure on" if rows < _LEAST_SCORED
        else "the new rows all have one class" if len(counts) < 2
        else "many of the new rows were already learned" if repeats > _MOST_REPEATS * rows
        else None
    )  # fmt: skip
    if obstacle:
        outcome = _keep_score(report, obstacle)
    else:
        tally = Tally(labels)
        for fold, features, y, units in held_out:
            probabilities = replace(model, learner=rehearsals[fold].learner).probabilities(features)
            chosen = model.calibration.choose(probabilities)
            tally.add(y, chosen, probabilities[np.arange(len(y)), chosen], to_blocks(units))
        outcome = _restate_score(report, tally)
    added = intake.notices(findings)
    if unlabelled:
        added.append(
            notice("unlabelled-rows", f"Left out {plural(unlabelled, 'row')} with no label in {quote(target)}.")
        )
    report["notices"] += [found for found in added if found not in report["notices"]]
    text = f"Updated with {plural(rows, 'row')} from {dataset.title}. {outcome}"
    report["updates"].append({"data": dataset.title, "rows": rows, "text": text})
    return replace(model, report=report, learner=final.learner, sketch=sketch)


def _keep_score(report: Report, obstacle: str) -> str:
    message = f"The score dates from before the last update, since {obstacle}. Measure it with classify evaluate."
    report["notices"].append(notice(_OUTDATED, message))
    report["score"]["method"] = report["score"]["method"].removesuffix(", before an update") + ", before an update"
    report["verdict"] = "This model has changed since it was scored, so how far to trust it is not known."
    return "The score was not measured again."


def _restate_score(report: Report, tally: Tally) -> str:
    before = report["score"]["value"]
    assessment = tally.assess(cast(Metric, report["score"]["metric"]), "new rows held out of the last update")
    report["score"], report["per_class"] = assessment["score"], assessment["per_class"]
    report["confusion"], report["calibration"] = assessment["confusion"], assessment["calibration"]
    others = [found for found in report["notices"] if found["code"] != NO_BETTER]
    report["notices"] = no_better_than_guessing(report["score"]) + others
    report["verdict"] = verdict(assessment, report["notices"])
    return f"The score went from {before:.3f} to {report['score']['value']:.3f}, now measured on held-out new rows."
