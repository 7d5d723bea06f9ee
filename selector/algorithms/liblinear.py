"""One fit of scikit-learn's `LinearSVC`: its solver, the scales of its terms, and a short cut for many classes."""

import threading
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
from scipy import sparse

from selector.algorithms.base import Parameters
from selector.algorithms.data import TrainingSet
from selector.algorithms.feature_sets import PLAIN, WITH_SPLINES
from selector.algorithms.linear import as_float64, fit_binary_models, make_linear, weights_of
from selector.model.features.base import Matrix, weights_of_rows
from selector.model.learners.linear import Linear

_NEARLY_ALL_TERMS = 0.99
_WIDE_FEATURES_A_ROW = 5
_SMALL_ROWS = 1_000
# The two solvers measure their tolerance differently. TF-IDF is well conditioned, so a rough fit does.
_DUAL_TOL, _DUAL_TOL_FOR_TEXT, _DUAL_MAX_ITER = 0.1, 0.6, 200
_PRIMAL_TOL, _PRIMAL_TOL_IF_SMALL, _PRIMAL_MAX_ITER = 1e-2, 1e-3, 50
_MIN_LOG_RATIO = 0.1  # so that no term drops out
_TINY = 1e-9

_WORKING_SET_CLASSES, _WORKING_SET_ROWS = 20, 3_000
_NEAR_ROWS_A_POSITIVE, _MIN_NEAR_ROWS = 4, 300
_SMALL_VIOLATION = 0.2
_ROWS_AN_ADDED_ONE = 3

# The dual solver draws on one random generator for the whole process, which any other fit would seed again.
# So dual fits take turns, and all of a candidate's fits use the same solver. The primal one draws nothing.
_ONE_DUAL_SOLVER = threading.Lock()


def suits_dual(data: TrainingSet) -> bool:
    """The dual solver is several times as fast where features are nearly all terms, or far outnumber the rows."""
    features = data.features(PLAIN)
    if features.term_widths:
        return sum(features.term_widths) > _NEARLY_ALL_TERMS * features.width
    return features.width > _WIDE_FEATURES_A_ROW * len(data)


def fit_linear_svc(data: TrainingSet, parameters: Parameters) -> Linear:
    features = data.features(WITH_SPLINES if parameters["splines"] else PLAIN)
    matrix, first_term = as_float64(features.transform(data.X)), features.first_term
    if parameters.get("text_weight") == 0:
        matrix = matrix[:, :first_term]
    settings = {"C": parameters["C"]} | _solver(parameters["dual"], len(data), bool(features.term_widths))
    uses_all_rows = data.n_classes == 2 or data.multiclass == "ovr"
    totals = _document_counts(matrix) if parameters["term_weights"] and uses_all_rows else None

    def fit_one(rows: Matrix, positive: np.ndarray, sample_weight: np.ndarray | None, number: int) -> np.ndarray:
        scale = None
        if "text_weight" in parameters:
            scale = np.where(np.arange(rows.shape[1]) < first_term, 1, parameters["text_weight"])
        elif parameters["term_weights"]:
            scale = _log_count_ratios(rows, positive, _document_counts(rows) if totals is None else totals, first_term)

        def solve(some: np.ndarray | None = None) -> np.ndarray:
            if some is None:
                return _solve(settings, scale, rows, positive, sample_weight)
            return _solve(settings, scale, rows[some], positive[some], weights_of_rows(sample_weight, some))

        if uses_all_rows and data.n_classes >= _WORKING_SET_CLASSES and len(data) >= _WORKING_SET_ROWS:
            return _solve_on_working_set(solve, rows, positive, np.random.default_rng([data.seed, number]))
        return solve()

    weights = fit_binary_models(
        fit_one, matrix, data.y, data.X.sample_weight, data.n_classes, data.multiclass, data.workers
    )
    if left_out := features.width - matrix.shape[1]:
        weights = np.insert(weights, [-1] * left_out, 0, axis=0)
    return make_linear(data, features, weights)


def _solver(dual: bool, n_rows: int, has_text: bool) -> Parameters:
    is_small = n_rows < _SMALL_ROWS
    if dual:
        tol = _DUAL_TOL_FOR_TEXT if has_text and not is_small else _DUAL_TOL
        return {"dual": True, "tol": tol, "max_iter": _DUAL_MAX_ITER}
    return {"dual": False, "tol": _PRIMAL_TOL_IF_SMALL if is_small else _PRIMAL_TOL, "max_iter": _PRIMAL_MAX_ITER}


def _solve(
    settings: Parameters, scale: np.ndarray | None, rows: Matrix, positive: np.ndarray, sample_weight: np.ndarray | None
) -> np.ndarray:
    """Fit on scaled features, and give weights for the unscaled ones."""
    from sklearn.svm import LinearSVC

    if scale is not None:
        rows = sparse.csr_array((rows.data * scale[rows.indices], rows.indices, rows.indptr), rows.shape)
    with _ONE_DUAL_SOLVER if settings["dual"] else nullcontext():
        weights = weights_of(LinearSVC(**settings, random_state=0).fit(rows, positive, sample_weight))
    return weights if scale is None else weights * np.append(scale, 1)


def _document_counts(matrix: sparse.csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _log_count_ratios(
    matrix: sparse.csr_array, positive: np.ndarray, totals: np.ndarray, first_term: int
) -> np.ndarray:
    """As in NBSVM: a term's scale is the root of its Naive Bayes log-count ratio. Other features keep theirs."""
    inside = _document_counts(matrix[positive])
    ratio = (inside + 1) / (totals - inside + 1)
    ratio *= (totals.sum() - inside.sum() + len(totals)) / (inside.sum() + len(totals))
    scale = np.abs(np.log(ratio)) + _MIN_LOG_RATIO
    scale /= max(np.average(scale[first_term:], weights=totals[first_term:] + _TINY), _TINY)
    scale[:first_term] = 1
    return np.sqrt(scale)


def _solve_on_working_set(
    solve: Callable[[np.ndarray], np.ndarray], rows: Matrix, positive: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Only rows inside the margin shape an SVM, and with many classes those are few.

    Start from the class, its nearest others and some at random. Then add the rows that violate the margin most.
    """
    nearness = rows @ (np.ones(positive.sum()) @ rows[positive])
    count = min(max(_NEAR_ROWS_A_POSITIVE * int(positive.sum()), _MIN_NEAR_ROWS), len(positive) - 1)
    working = positive.copy()
    working[np.argpartition(-nearness, count)[:count]] = True
    working[random.integers(len(positive), size=count)] = True
    weights = solve(working)
    violation = np.where(working, 0, rows @ weights[:-1] + weights[-1] + 1)
    if violation.max() < _SMALL_VIOLATION:
        return weights
    count = working.sum() // _ROWS_AN_ADDED_ONE
    worst = np.argpartition(-violation, count)[:count]
    working[worst[violation[worst] > 0]] = True
    return solve(working)
