"""What the linear algorithms share. Their `weights` have a column for each binary model, and end in the intercepts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from selector.algorithms.base import Description
from selector.algorithms.data import TrainingSet
from selector.model.features.base import Matrix, weights_of_rows
from selector.model.features.union import FeatureUnion
from selector.model.learners.linear import Linear, SgdSettings
from selector.model.learners.multiclass import REST, binary_problems
from selector.options import Multiclass
from selector.workers import Workers

_MIN_SQUARED_NORM = 1e-6
TINY_NORM = 1e-12


def mean_squared_norm(matrix: Matrix) -> float:
    """Of the rows. It sets the scale of step sizes and of C."""
    values = matrix.data if sparse.issparse(matrix) else matrix.ravel()
    return max(float(np.square(values).sum(dtype=np.float64)) / matrix.shape[0], _MIN_SQUARED_NORM)


def as_float64(matrix: Matrix) -> Matrix:
    """Not `astype`, which would first sort every row of a sparse matrix."""
    if sparse.issparse(matrix):
        return sparse.csr_array((matrix.data.astype(float), matrix.indices, matrix.indptr), matrix.shape)
    return matrix.astype(float, copy=False)


def weights_of(estimator: Any) -> np.ndarray:
    return np.append(estimator.coef_[0], estimator.intercept_[0])


def fit_binary_models(
    fit: Callable[[Matrix, np.ndarray, np.ndarray | None, int], np.ndarray],
    matrix: Matrix,
    y: np.ndarray,
    sample_weight: np.ndarray | None,
    n_classes: int,
    multiclass: Multiclass,
    workers: Workers,
) -> np.ndarray:
    """`fit(rows, is_positive, sample_weight, number of the model)` gives one column of the weights."""
    from sklearn import config_context

    def fit_one(number: int, problem: tuple[int, int]) -> np.ndarray:
        positive, negative = problem
        with config_context(assume_finite=True, skip_parameter_validation=True):  # for this thread
            if negative == REST:
                return fit(matrix, y == positive, sample_weight, number).astype(np.float32)
            rows = np.flatnonzero((y == positive) | (y == negative))
            return fit(matrix[rows], y[rows] == positive, weights_of_rows(sample_weight, rows), number).astype(
                np.float32
            )

    problems = binary_problems(n_classes, multiclass)
    return np.column_stack(workers.local.map(fit_one, range(len(problems)), problems))


def make_linear(
    data: TrainingSet, features: FeatureUnion, weights: np.ndarray, sgd: SgdSettings | None = None
) -> Linear:
    weights = np.ascontiguousarray(weights, dtype=np.float32)
    state = Linear.State(weights[:-1], weights[-1], data.multiclass, features.table_means(data.X), sgd)
    return Linear(state, features, data.n_classes)


def describe_binary_models(learner: Linear) -> Description:
    n_models, multiclass = len(learner.state.intercept), learner.state.multiclass
    how = "one for each pair of classes" if multiclass == "ovo" else "each class against the rest"
    line = f"{learner.n_classes:,} classes make {n_models:,} binary models: {how}."
    details = {"multiclass": multiclass, "binary_models": n_models}
    return Description(details, [line if n_models > 1 else "Two classes need one binary model."])
