"""What the linear algorithms share: the fitted model, and its exact contributions."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from selector.algorithms import multiclass as decomposition
from selector.algorithms.base import Description, Effects, Learner, Task
from selector.model.features.encoder import Features, Matrix, View
from selector.options import Multiclass
from selector.workers import Workers


def mean_square_length(matrix: Matrix) -> float:
    """The mean squared length of a row, which sets the scale of step sizes and of C."""
    values = matrix.data if sparse.issparse(matrix) else matrix.ravel()
    return max(float(np.square(values).sum(dtype=np.float64)) / matrix.shape[0], 1e-6)


def as_double(matrix: Matrix) -> Matrix:
    """Not `astype`, which would first sort every row of a sparse matrix."""
    if sparse.issparse(matrix):
        return sparse.csr_array((matrix.data.astype(float), matrix.indices, matrix.indptr), matrix.shape)
    return matrix.astype(float, copy=False)


def entries(matrix: Matrix) -> int:
    return int(matrix.nnz if sparse.issparse(matrix) else matrix.size)


def table_means(features: Features, view: View) -> np.ndarray:
    """The average row's features, texts aside. Contributions are measured from it."""
    matrix = features.matrix(view)
    width = matrix.shape[1] - sum(features.text_widths(view))
    if not width:
        return np.zeros(0, dtype=np.float32)
    sums = (
        np.bincount(matrix.indices, matrix.data, width) if sparse.issparse(matrix) else matrix.sum(axis=0, dtype=float)
    )
    return (sums[:width] / len(features)).astype(np.float32)


def against_the_others(weights: np.ndarray) -> np.ndarray:
    """Each class's column less the mean of the other classes' columns."""
    classes = weights.shape[1]
    return (weights - weights.mean(axis=1, keepdims=True)) * (classes / (classes - 1))


def linear_effects(
    features: Features, view: View, directions: np.ndarray, picks: np.ndarray, signs: np.ndarray, means: np.ndarray
) -> Effects:
    """Split row i's product with `signs[i] * directions[:, picks[i]]` between its columns and terms."""
    matrix = sparse.csr_array(features.matrix(view))
    rows = np.repeat(np.arange(len(features)), np.diff(matrix.indptr))
    products = matrix.data * directions[matrix.indices, picks[rows]] * signs[rows]
    parts = sparse.csr_array((products, matrix.indices, matrix.indptr), shape=matrix.shape, copy=True)
    table = len(means)
    by_column = grouping(features, view)[:table]
    usual = (by_column.T @ (directions[:table] * means[:, None])).T[picks] * signs[:, None]
    bounds = np.cumsum([table, *features.text_widths(view)])
    terms = [parts[:, start:stop] for start, stop in itertools.pairwise(bounds)]
    return Effects((parts[:, :table] @ by_column).toarray() - usual, terms)


def grouping(features: Features, view: View) -> sparse.csr_array:
    """Features by columns: multiplying by it adds up each column's features."""
    sources = features.sources(view)
    shape = len(sources), max(len(features.encoder.kinds), 1)
    return sparse.csr_array((np.ones(len(sources)), (np.arange(len(sources)), sources)), shape=shape)


@dataclass
class Linear(Learner):
    kind = "linear"
    view: View
    weights: np.ndarray  # a column for each binary model; the last row holds the intercepts
    classes: int
    multiclass: Multiclass
    means: np.ndarray

    @classmethod
    def of(cls, task: Task, view: View, weights: np.ndarray) -> "Linear":
        weights = np.ascontiguousarray(weights, dtype=np.float32)
        return cls(view, weights, task.classes, task.multiclass, table_means(task.features, view))

    def margins(self, features: Features) -> np.ndarray:
        matrix = features.matrix(self.view)
        # Dense products round differently with the batch's shape; in float64 that never shows.
        return (matrix if sparse.issparse(matrix) else matrix.astype(float)) @ self.weights[:-1] + self.weights[-1]

    def decide(self, features: Features) -> np.ndarray:
        return decomposition.class_scores(self.margins(features), self.classes, self.multiclass)

    def effects(self, features: Features, classes: np.ndarray) -> Effects:
        directions, picks, signs = self.weights[:-1], classes.copy(), np.ones(len(classes))
        if self.classes == 2:
            picks, signs = np.zeros_like(classes), 2.0 * classes - 1
        elif self.multiclass == "ovr":
            directions = against_the_others(directions)
        else:  # the narrowest duel is the class's score
            margins = self.margins(features)
            for own in np.unique(classes):
                models, sides = decomposition.duels(self.classes, own)
                narrowest = (margins[classes == own][:, models] * sides).argmin(axis=1)
                picks[classes == own], signs[classes == own] = models[narrowest], sides[narrowest]
        return linear_effects(features, self.view, directions, picks, signs, self.means)

    def description(self) -> Description:
        details = {"multiclass": self.multiclass, "binary_models": self.weights.shape[1]}
        return Description(details, [decomposition.describe(self.classes, self.multiclass)])


def fit_binaries(
    matrix: Matrix,
    y: np.ndarray,
    problems: list[tuple[int, int]],
    workers: Workers,
    fit: Callable[[Matrix, np.ndarray, int], np.ndarray],
) -> np.ndarray:
    """Stack `fit(rows, is_positive, model number)`, which returns weights ending in the intercept."""

    def fit_one(number: int, problem: tuple[int, int]) -> np.ndarray:
        rows = decomposition.rows_of(problem, y)
        if rows is None:
            return fit(matrix, y == problem[0], number).astype(np.float32)
        return fit(matrix[rows], y[rows] == problem[0], number).astype(np.float32)

    return np.column_stack(workers.local.map(fit_one, range(len(problems)), problems))


def weights_of(estimator: Any) -> np.ndarray:
    return np.append(estimator.coef_[0], estimator.intercept_[0])
