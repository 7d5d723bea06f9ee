"""The training rows whose labels the out-of-fold predictions most dispute."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from selector.algorithms.base import Task, Trial
from selector.algorithms.registry import ALGORITHMS
from selector.tables.table import LINE_BITS, beside
from selector.training.bench import make_fold
from selector.training.folds import plan_folds
from selector.training.prepare import Prepared

_BATCH_CELLS = 2_000_000


def _out_of_fold(data: Prepared, task: Task, best: Trial) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows with their scores from a model that did not learn them."""
    if len(data.plan.held_out) == len(data.y):
        yield data.plan.held_out, best.outcome.scores
        return
    task, step = replace(task, feed=None), max(_BATCH_CELLS // task.classes, 1)
    for train, test in plan_folds(data.y, data.plan.units, len(data.y), task.seed, entries=None).splits:
        fold = make_fold(0, task, train, test)
        learner, _ = ALGORITHMS[best.algorithm].refit(fold.train, best.afresh())
        for start in range(0, len(test), step):
            rows = slice(start, start + step)
            yield test[rows], fold.widen(learner.decide(fold.test.take(rows)), task.classes)


def find_suspects(data: Prepared, task: Task, best: Trial) -> pa.Table:
    """Rows where another class is more probable than the given one, widest gap first."""
    given, likeliest, suggested = np.zeros(len(data.y)), np.zeros(len(data.y)), data.y.copy()
    for rows, scores in _out_of_fold(data, task, best):
        probabilities = best.outcome.calibration.probabilities(scores)
        given[rows] = probabilities[np.arange(len(rows)), data.y[rows]]
        likeliest[rows], suggested[rows] = probabilities.max(axis=1), probabilities.argmax(axis=1)
    rows = np.argsort(given - likeliest, kind="stable")[: int((likeliest > given).sum())]

    table, labels = data.source.table.take(rows), pa.array(list(data.source.classes))
    own = {
        "line": pa.array(table.places & ((1 << LINE_BITS) - 1)),
        "suggested": labels.take(suggested[rows]),
        "confidence": pa.array(likeliest[rows].round(4)),
        "label_probability": pa.array(given[rows].round(4)),
    }
    if data.source.about.get("files", 1) > 1:
        own = {"place": pa.array([data.source.describe(place) for place in table.places.tolist()], pa.string())} | own
    return pa.table(own | beside(dict(zip(table.names, table.as_strings().cells.columns, strict=True)), own))
