"""One fit of scikit-learn's `LinearSVC`: its features, its solver, and a short cut for many classes."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import numpy as np
from scipy import sparse

from selector.algorithms import nbsvm, stacking
from selector.algorithms.base import Parameters
from selector.algorithms.data import TrainingSet
from selector.algorithms.embeddings import with_label_names, with_share
from selector.algorithms.feature_sets import PLAIN, WITH_SPLINES, FeatureSet
from selector.algorithms.interactions.trial import with_pairs
from selector.algorithms.linear import as_float64, fit_in_batches, make_linear
from selector.algorithms.stacking import Problem, Task
from selector.model.features.base import Matrix
from selector.model.features.counting import document_frequency
from selector.model.features.text_length import TextLength
from selector.model.learners.linear import Linear
from selector.model.learners.multiclass import binary_problems

_NEARLY_ALL_TERMS = 0.99
_WIDE_FEATURES_A_ROW = 5
# Under both, an exact fit costs little.
_SMALL_ROWS = 1_000
_SMALL_CLASSES = 100
# The two solvers measure their tolerance differently. TF-IDF is well conditioned, so a rough fit does.
_DUAL_TOL = 0.1
_DUAL_TOL_FOR_TEXT = 0.6
_DUAL_MAX_ITER = 200
_PRIMAL_TOL = 1e-2
_PRIMAL_TOL_IF_SMALL = 1e-3
_PRIMAL_MAX_ITER = 50

_WORKING_SET_CLASSES = 20
_WORKING_SET_ROWS = 3_000
_NEAR_ROWS_A_POSITIVE = 4
_NEAR_ROWS = (30, 300)
_NEAR_ROWS_IN_ALL = 100_000
_NEAR_ROWS_WITH_EMBEDDINGS = 60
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


def _feature_set(parameters: Parameters) -> FeatureSet:
    usual = WITH_SPLINES if parameters["splines"] else PLAIN
    return (TextLength, *usual) if parameters.get("text_length") else usual


def fit_linear_svc(data: TrainingSet, parameters: Parameters) -> Linear:
    data = with_label_names(with_share(with_pairs(data, parameters), parameters))
    features = data.features(_feature_set(parameters))
    matrix = as_float64(features.transform(data.X))
    first_term = features.first_term
    if parameters.get("text_weight") == 0:
        matrix = matrix[:, :first_term]
    settings = {"C": parameters["C"]} | _solver(parameters["dual"], data, bool(features.term_widths))
    solve = partial(stacking.solve, partial(_solve, settings), matrix, data.X.sample_weight)
    sides = binary_problems(data.n_classes, data.multiclass)
    uses_all_rows = data.n_classes == 2 or data.multiclass != "ovo"
    totals = document_frequency(matrix) if parameters["term_weights"] and uses_all_rows else None
    near_rows = _near_rows(data) if uses_all_rows else None

    def pose(positive: int, negative: int) -> Problem:
        problem = Problem.of(data.targets, positive, negative)
        if parameters.get("text_weight"):
            problem.scale = np.where(np.arange(matrix.shape[1]) < first_term, 1, parameters["text_weight"])
        elif parameters["term_weights"] and "text_weight" not in parameters:
            pair_totals = document_frequency(matrix[problem.rows]) if totals is None else totals
            inside = document_frequency(matrix[problem.is_positive])
            problem.scale = nbsvm.log_count_ratios(inside, pair_totals, first_term)
        return problem

    def fit_some(models: slice) -> np.ndarray:
        problems = [pose(positive, negative) for positive, negative in sides[models]]
        if near_rows is None:
            return solve(problems)
        return _solve_on_working_sets(
            solve, matrix, problems, near_rows, np.random.default_rng([data.seed, models.start])
        )

    rows_a_model = len(data) if uses_all_rows else 2 * len(data) // data.n_classes
    if near_rows:
        rows_a_model = 2 * near_rows
    size = stacking.batch_size(matrix, len(sides), rows_a_model)
    weights = fit_in_batches(fit_some, matrix.shape[1], len(sides), size, data.workers)
    if "naive_bayes_share" in parameters:
        weights = nbsvm.interpolate(weights, matrix, data, first_term, parameters["naive_bayes_share"])
    left_out = features.width - matrix.shape[1]
    if left_out:
        weights = np.insert(weights, [-1] * left_out, 0, axis=0)
    return make_linear(data, features, weights)


def _near_rows(data: TrainingSet) -> int | None:
    """The least that a working set starts with; None where a model learns from all rows."""
    if data.n_classes < _WORKING_SET_CLASSES:
        return None
    if data.embedding_share:  # each row then costs ten times as much
        return _NEAR_ROWS_WITH_EMBEDDINGS
    if len(data) < _WORKING_SET_ROWS:
        return None
    return int(np.clip(_NEAR_ROWS_IN_ALL // data.n_classes, *_NEAR_ROWS))


def _solver(dual: bool, data: TrainingSet, has_text: bool) -> Parameters:
    is_small = len(data) < _SMALL_ROWS and data.n_classes < _SMALL_CLASSES
    if dual:
        tol = _DUAL_TOL_FOR_TEXT if has_text and not is_small else _DUAL_TOL
        return {"dual": True, "tol": tol, "max_iter": _DUAL_MAX_ITER}
    return {"dual": False, "tol": _PRIMAL_TOL_IF_SMALL if is_small else _PRIMAL_TOL, "max_iter": _PRIMAL_MAX_ITER}


def _solve(settings: Parameters, task: Task) -> np.ndarray:
    from sklearn.svm import LinearSVC

    model = LinearSVC(**settings, fit_intercept=task.fit_intercept, random_state=0)
    with _ONE_DUAL_SOLVER if settings["dual"] else nullcontext():
        return task.weights_of(model.fit(task.X, task.y, task.sample_weight))


def _solve_on_working_sets(
    solve: Callable[[list[Problem]], np.ndarray],
    matrix: Matrix,
    problems: list[Problem],
    near_rows: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Only rows inside the margin shape an SVM, and with many classes those are few.

    Start from the class, its nearest others and some at random. Then add the rows that violate the margin most.
    """
    n_rows = matrix.shape[0]
    members = sparse.csr_array(np.array([problem.is_positive for problem in problems]))
    centres = members @ matrix
    for problem, nearness in zip(problems, _scores(matrix, centres), strict=True):
        count = min(max(_NEAR_ROWS_A_POSITIVE * int(problem.is_positive.sum()), near_rows), n_rows - 1)
        working = problem.is_positive.copy()
        working[np.argpartition(-nearness, count)[:count]] = True
        working[random.integers(n_rows, size=count)] = True
        problem.rows = np.flatnonzero(working)
    weights = solve(problems)
    again = []
    for number, (problem, score) in enumerate(zip(problems, _scores(matrix, weights[:, :-1]), strict=True)):
        assert problem.rows is not None
        violation = score + weights[number, -1] + 1
        count = len(problem.rows) // _ROWS_AN_ADDED_ONE
        violation[problem.rows] = 0
        if violation.max() >= _SMALL_VIOLATION:
            worst = np.argpartition(-violation, count)[:count]
            problem.rows = np.union1d(problem.rows, worst[violation[worst] > 0])
            again.append(number)
    if again:
        weights[again] = solve([problems[number] for number in again])
    return weights


def _scores(matrix: Matrix, weights: Matrix) -> np.ndarray:
    """Models by rows."""
    return np.ascontiguousarray((matrix @ (weights.toarray() if sparse.issparse(weights) else weights).T).T)
