"""The training rows whose labels the out-of-fold predictions most dispute."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from selector.algorithms.base import Trial
from selector.algorithms.data import TrainingSet
from selector.algorithms.registry import ALGORITHMS
from selector.tables.table import LINE_BITS, beside
from selector.training.cross_validation import make_fold
from selector.training.folds import Splits, stratified_splits
from selector.training.prepare import Prepared
from selector.workers import gen_batches

_BATCH_SCORES = 2_000_000


def _out_of_fold(splits: Splits, data: TrainingSet, best: Trial) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows with their class scores from a model that did not learn them."""
    if len(splits.held_out) == len(data):
        yield splits.held_out, best.result.class_scores
        return
    for train, test in stratified_splits(data.y, splits.groups, len(data), data.seed, size=None).pairs:
        fold = make_fold(0, data, train, test)
        learner, _ = ALGORITHMS[best.algorithm].refit(fold.train, best.unfitted())
        for rows in gen_batches(len(test), _BATCH_SCORES // data.n_classes):
            yield test[rows], fold.with_all_classes(learner.decision_function(fold.X_test.take(rows)), data.n_classes)


def find_suspects(data: Prepared, training_set: TrainingSet, best: Trial) -> pa.Table:
    """Rows where another class is more probable than the given one, widest gap first."""
    given, likeliest, suggested = np.zeros(len(data.y)), np.zeros(len(data.y)), data.y.copy()
    for rows, scores in _out_of_fold(data.validation.splits, training_set, best):
        probabilities = best.result.calibration.predict_proba(scores)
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
