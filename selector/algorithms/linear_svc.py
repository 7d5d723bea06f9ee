"""LinearSVC, with C by cross-validation."""

import threading
from contextlib import nullcontext

import numpy as np
from scipy import sparse

from selector.algorithms import multiclass
from selector.algorithms.base import Bench, Description, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.linear import Linear, as_double, entries, fit_binaries, mean_square_length, weights_of
from selector.algorithms.search import Search
from selector.model.features.encoder import Features, Matrix, View

_SPLINE_ROWS = 1_000  # on fewer rows, splines cost more in noise than they gain in fit
_FULL_SEARCH_WORK = 1_500_000  # matrix entries times binary models
_CHEAP_WORK = 300_000
_SAMPLE_WORK = 12_000_000
_MANY_CLASSES = 20
# The dual solver draws on one random generator for the whole process, which any other fit would seed again.
# So dual fits take turns, and all of a candidate's fits use the same solver. The primal one draws nothing.
_ONE_DUAL_SOLVER = threading.Lock()


def _view(parameters: Parameters) -> View:
    return "curved" if parameters["splines"] else "plain"


def _suits_dual(features: Features, width: int) -> bool:
    """The dual solver is several times as fast where features are nearly all terms, or far outnumber the rows."""
    if features.counts:
        return sum(features.text_widths("plain")) > 0.99 * width
    return width > 5 * len(features)


def _stress_telling_terms(matrix: sparse.csr_array, positive: np.ndarray, totals: np.ndarray, first: int) -> np.ndarray:
    """A scale for each feature: the root of a term's Naive Bayes log-count ratio, and 1 before `first`."""
    inside = np.bincount(matrix[positive].indices, minlength=matrix.shape[1])
    ratio = (inside + 1) / (totals - inside + 1)
    ratio *= (totals.sum() - inside.sum() + len(totals)) / (inside.sum() + len(totals))
    scale = np.abs(np.log(ratio)) + 0.1
    scale /= max(np.average(scale[first:], weights=totals[first:] + 1e-9), 1e-9)
    scale[:first] = 1
    return np.sqrt(scale)


class LinearSvc(SingleAlgorithm):
    name = "linear-svc"

    def tune(self, bench: Bench) -> Trial:
        task = bench.whole
        plain = bench.folds[0].train.features.matrix("plain")
        may_bend = len(task.y) >= _SPLINE_ROWS and bool(task.features.encoder.numbers.bent)
        work = (
            entries(plain)
            * (1 + 2 * (may_bend and not bench.is_text))
            * (1 if task.classes == 2 else min(task.classes, 30))
        )
        sample = (
            max(plain.shape[0] * _SAMPLE_WORK // work, 2_000, 10 * task.classes) if work > _FULL_SEARCH_WORK else None
        )
        search = Search(self, bench, sample if len(task.y) >= 2_000 else None, inside=task.classes > 4)

        start = {"C": float(f"{1 / mean_square_length(plain):.1g}"), "splines": may_bend, "term_weights": False}
        start["dual"] = _suits_dual(task.features, plain.shape[1])
        search.attempt(start)
        if work < _CHEAP_WORK:  # a narrow gap between classes shows only at a much larger C
            search.attempt(start | {"C": 16 * start["C"]})
        if 0 < len(task.features.counts) < len(task.features.encoder.kinds):
            # A text that says little must not drown the columns beside it. Damping it is slow to fit,
            # so first see whether those columns come close without it.
            without_text = start | {"C": 32 * start["C"], "text_weight": 0, "dual": False}
            search.attempt(without_text)
            if search.shortfall(without_text) < 0.1:
                search.attempt(without_text | {"text_weight": 0.1})
        if bench.is_text:
            search.attempt(start | {"term_weights": True})
        elif may_bend:
            search.attempt(start | {"splines": False})
        search.climb("C", 3 if bench.is_text else 4, 4)
        return search.finish("C")

    def fit(self, task: Task, parameters: Parameters) -> Linear:
        from sklearn import config_context
        from sklearn.svm import LinearSVC

        view = _view(parameters)
        matrix = as_double(task.features.matrix(view))
        first_term = matrix.shape[1] - sum(task.features.text_widths(view))
        unused = 0
        if parameters.get("text_weight") == 0:
            matrix, unused = matrix[:, :first_term], matrix.shape[1] - first_term
        is_shared = task.classes == 2 or task.multiclass == "ovr"
        totals = np.bincount(matrix.indices, minlength=matrix.shape[1]) if parameters["term_weights"] else None
        dual, is_small = parameters.get("dual", False), len(task.y) < 1_000
        # TF-IDF is well conditioned, so a rough fit does. The two solvers measure their tolerance differently.
        tolerance = (0.1 if is_small or not task.features.counts else 0.6) if dual else 1e-3 if is_small else 1e-2

        def solve(rows: Matrix, positive: np.ndarray, scale: np.ndarray | None) -> np.ndarray:
            if scale is not None:
                rows = sparse.csr_array((rows.data * scale[rows.indices], rows.indices, rows.indptr), rows.shape)
            model = LinearSVC(C=parameters["C"], dual=dual, tol=tolerance, max_iter=200 if dual else 50, random_state=0)
            with (
                _ONE_DUAL_SOLVER if dual else nullcontext(),
                config_context(assume_finite=True, skip_parameter_validation=True),
            ):
                weights = weights_of(model.fit(rows, positive))
            return weights if scale is None else weights * np.append(scale, 1)

        def fit_one(rows: Matrix, positive: np.ndarray, number: int) -> np.ndarray:
            scale = None
            if totals is not None:
                own = totals if is_shared else np.bincount(rows.indices, minlength=rows.shape[1])
                scale = _stress_telling_terms(rows, positive, own, first_term)
            if "text_weight" in parameters:
                scale = np.where(np.arange(rows.shape[1]) < first_term, 1, parameters["text_weight"])
            if task.classes < _MANY_CLASSES or not is_shared or len(positive) < 3_000:
                return solve(rows, positive, scale)
            chosen = _likely_support(rows, positive, np.random.default_rng([task.seed, number]))
            weights = solve(rows[chosen], positive[chosen], scale)
            shortfall = np.where(chosen, 0, rows @ weights[:-1] + weights[-1] + 1)
            if shortfall.max() < 0.2:
                return weights
            worst = np.argpartition(-shortfall, chosen.sum() // 3)[: chosen.sum() // 3]
            chosen[worst[shortfall[worst] > 0]] = True
            return solve(rows[chosen], positive[chosen], scale)

        weights = fit_binaries(matrix, task.y, task.problems, task.workers, fit_one)
        return Linear.of(task, view, np.insert(weights, [-1] * unused, 0, axis=0) if unused else weights)

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        learner = self.fit(task, trial.parameters)
        width = float(np.median(2 / np.maximum(np.linalg.norm(learner.weights[:-1], axis=0), 1e-12)))
        support = _count_support(learner, task.features, task.y)
        description = learner.description()
        description.details |= {"margin_width": float(f"{width:.4g}"), "support_vectors": support}
        description.lines.append(
            f"The margin width is {width:.3g} in scaled features{' (the median model)' * (task.classes > 2)}. "
            f"{support:,} of {len(task.y):,} rows are support vectors: on or inside a margin."
        )
        return learner, description


def _likely_support(rows: Matrix, positive: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Only rows inside the margin shape an SVM, and with many classes those are few. Start from the class,
    its nearest others and some at random; the caller adds the rows that a fit on these gets most wrong."""
    nearness = rows @ (np.ones(positive.sum()) @ rows[positive])
    count = min(max(4 * int(positive.sum()), 300), len(positive) - 1)
    chosen = positive.copy()
    chosen[np.argpartition(-nearness, count)[:count]] = True
    chosen[random.integers(len(positive), size=count)] = True
    return chosen


def _count_support(learner: Linear, features: Features, y: np.ndarray) -> int:
    positive, negative = np.array(multiclass.binary_problems(learner.classes, learner.multiclass)).T
    step = max(5_000_000 // len(positive), 1)
    count = 0
    for start in range(0, len(y), step):
        own = y[start : start + step, None]
        margins = learner.margins(features if step >= len(y) else features.take(slice(start, start + step)))
        is_negative = (own == negative) | ((negative == multiclass.REST) & (own != positive))
        count += int((((own == positive) & (margins <= 1)) | (is_negative & (margins >= -1))).any(axis=1).sum())
    return count
