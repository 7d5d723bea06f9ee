"""Walk the chart on prepared data, refit the best model on all rows, and write its report."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from selector import flowchart
from selector.algorithms.base import Feed, Task, Trial
from selector.algorithms.registry import ALGORITHMS
from selector.errors import ClassifyError
from selector.flowchart import TITLES, Facts, Skipped
from selector.limits import MAX_OVO_CLASSES
from selector.model.model import Model
from selector.options import FitOptions
from selector.progress import Progress
from selector.report import METRIC_TITLES, Notice, Report, TrialEntry, notice
from selector.tables.table import as_strings
from selector.training.bench import SharedFolds
from selector.training.checks import rows as row_checks
from selector.training.checks.drift import Profile
from selector.training.checks.leak import find_leaks
from selector.training.checks.overlap import Sketch
from selector.training.checks.verdict import no_better_than_guessing, verdict
from selector.training.importance import rank_importance
from selector.training.kinds import is_text_data
from selector.training.prepare import Prepared
from selector.training.stated_score import assess
from selector.training.suspects import find_suspects
from selector.training.twins import Twins
from selector.version import __version__
from selector.workers import Workers

DECOMPOSED = ("sgd", "linear-svc", "perceptron")
UPDATABLE = ("sgd", "naive-bayes")


@dataclass
class Feeds:
    """All rows for SGD, when the prepared rows are a sample: without the held-out ones, and with them."""

    training: Feed
    everything: Feed


@dataclass
class Fitted:
    model: Model
    suspects: pa.Table | None = None


@contextmanager
def solver_settings(workers: Workers) -> Iterator[None]:
    """We share out whole fits, so BLAS gets one thread, which also keeps results the same for any --jobs."""
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with warnings.catch_warnings(), threadpool_limits({"blas": 1, "openmp": workers.threads}):
        # Solvers are stopped early on purpose; the held-out score says whether that was enough.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes is greater than")
        yield


def _check_options(options: FitOptions, classes: int) -> None:
    if options.multiclass != "ovo":
        return
    if options.algorithm not in (None, "blend", *DECOMPOSED):
        raise ClassifyError(
            f"--multiclass ovo applies to {', '.join(DECOMPOSED)}; leave it out for {options.algorithm}."
        )
    if classes > MAX_OVO_CLASSES:
        raise ClassifyError(
            f"--multiclass ovo would make {classes * (classes - 1) // 2:,} models for {classes:,} classes; "
            f"its limit is {MAX_OVO_CLASSES} classes. Use --multiclass ovr."
        )


def _walk(
    data: Prepared, bench: SharedFolds, twins: Twins | None, options: FitOptions, progress: Progress
) -> flowchart.Walk:
    def run_trial(name: str) -> float | Skipped:
        # A blend only weighs results that are already there, so no time limit stops it.
        if bench.trials and name != flowchart.BLEND and bench.out_of_time():
            return Skipped("the time limit was reached")
        if objection := ALGORITHMS[name].objection(bench, name == options.algorithm):
            if not bench.trials:
                raise ClassifyError(f"--algorithm {name} cannot be used here: {objection}. Choose another.")
            return Skipped(objection)
        progress.stage(f"Trying {TITLES[name]}")
        if name == options.algorithm:
            bench.contenders.clear()  # a forced blend does not compete with its members
        bench.trials[name] = ALGORITHMS[name].tune(bench)
        bench.free_matrices()
        return twins.score(bench.trials[name]) if twins else bench.trials[name].outcome.score

    facts = Facts(data.source.total_rows, *is_text_data(data.columns), options.bar, METRIC_TITLES[options.metric])
    if twins:
        facts = replace(facts, judged_on="held-out rows, repeats included")
    return flowchart.walk(facts, run_trial, extended=options.extended, forced=options.algorithm)


def _check_data(data: Prepared) -> list[Notice]:
    source, rows = data.source, np.arange(len(data.y))
    notices = row_checks.too_few_rows(source.total_rows) + row_checks.small_classes(source.classes)
    if not data.natural_repeats:
        rows = np.unique(data.fingerprints, return_index=True)[1]
        notices += row_checks.repeated_rows(data.fingerprints)
        notices += row_checks.conflicting_labels(
            data.fingerprints, data.y, lambda row: source.describe(int(source.table.places[row]))
        )
    return find_leaks(data.used, data.values, data.y, rows, list(source.classes)) + notices


def _trial_entry(trial: Trial, score: float) -> TrialEntry:
    entry: TrialEntry = {"algorithm": trial.algorithm, "score": round(score, 4), "parameters": trial.parameters}
    if trial.curve:
        entry["curve"] = trial.curve
    return entry


def _row_names(data: Prepared) -> list[str]:
    table = data.source.table
    if ids := [column.name for column in data.columns if column.kind == "id"]:
        return [f"{ids[0]} {cell.strip()}" for cell in as_strings(table.cells[ids[0]]).to_pylist()]
    return [data.source.describe(place) for place in table.places.tolist()]


def train(
    data: Prepared,
    options: FitOptions,
    workers: Workers,
    progress: Progress,
    deadline: float | None = None,
    feeds: Feeds | None = None,
) -> Fitted:
    source, labels = data.source, list(data.source.classes)
    _check_options(options, len(labels))
    training, everything = (feeds.training, feeds.everything) if feeds else (None, None)
    with solver_settings(workers):
        task = Task(data.features, data.y, len(labels), options.seed, options.multiclass, workers, everything)
        priors = np.array(list(source.classes.values())) / source.total_rows
        is_text = is_text_data(data.columns)[0]
        bench = SharedFolds(task, data.plan, priors, options.metric, is_text, deadline, training)
        twins = Twins.of(data, bench)
        walked = _walk(data, bench, twins, options, progress)
        best = bench.trials[options.algorithm if options.algorithm in bench.trials else walked.best]
        assessment, about_the_score = assess(data, bench, twins, best)
        del twins, bench.folds[:]  # their matrices would add to the peak of the final fit

        progress.stage(f"Fitting {TITLES[best.algorithm]} on all rows")
        learner, description = ALGORITHMS[best.algorithm].refit(task, best)
        data.features.forget_views()
        progress.stage("Checking the data")
        names = [column.name for column in data.used]
        importance = rank_importance(learner, data.features, data.values, data.y, names, labels) if data.values else []
        notices = no_better_than_guessing(assessment["score"]) + _check_data(data) + source.notices + data.notices
        suspects = find_suspects(data, task, best) if options.suspects else None

    if bench.was_cut_short:
        message = f"The time limit of {options.time_limit:g} s was reached; the best model so far was kept."
        notices.append(notice("time-limit", message))
    calibration = best.outcome.calibration
    report: Report = {
        "algorithm": best.algorithm,
        "parameters": best.parameters,
        "target": source.target,
        "target_reason": source.target_reason,
        "rows": source.total_rows,
        "classes": source.classes,
        "columns": [{"name": column.name, "kind": column.kind, "reason": column.reason} for column in data.columns],
        "path": walked.path,
        "trials": [_trial_entry(trial, walked.scores[name]) for name, trial in bench.trials.items()],
        "score": assessment["score"],
        "verdict": verdict(assessment, notices),
        "notices": notices,
        "per_class": assessment["per_class"],
        "confusion": assessment["confusion"],
        "calibration": assessment["calibration"],
        "details": description.details | {"prior_power": calibration.power},
        "explanation": [*description.lines, calibration.describe(labels), *about_the_score]
        + [f"{TITLES[name]}: {note}" for name, trial in bench.trials.items() for note in trial.notes],
        "importance": importance,
        "settings": {
            "metric": options.metric,
            "good_enough": options.bar,
            "extended": options.extended,
            "algorithm": options.algorithm,
            "multiclass": options.multiclass,
            "seed": options.seed,
            "version": __version__,
        },
        "updates": [],
    }
    profile = Profile.fit(data.values, data.features) if data.values else None
    needs_sketch = best.algorithm in UPDATABLE and not data.natural_repeats
    sketch = Sketch.of(data.fingerprints, len(data.y) / source.total_rows) if needs_sketch else None
    layout = {
        "names": source.table.names,
        "header": source.about.get("header", True),
        "delimiter": source.about.get("delimiter"),
    }
    row_names = _row_names(data) if best.algorithm == "knn" else []
    model = Model(report, data.columns, data.features.encoder, learner, calibration, profile, sketch, layout, row_names)
    return Fitted(model, suspects)
