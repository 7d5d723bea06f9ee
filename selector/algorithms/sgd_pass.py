"""One pass of scikit-learn's `SGDClassifier` over some rows, from given weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selector.algorithms import hard_negatives, stacking
from selector.algorithms.data import Targets
from selector.algorithms.linear import as_float64, fit_binary_models, fit_in_batches
from selector.algorithms.stacking import Problem, Task
from selector.model.features.base import Encoded, Matrix
from selector.model.features.union import FeatureUnion
from selector.model.learners.linear import SgdSettings
from selector.model.learners.multiclass import REST, Strategy, count_binary_models
from selector.util.workers import Workers

_MIN_STEPS = 10_000  # few rows are gone over several times, so that the average settles
_MAX_REPEATS = 5
_LABELS_A_PRODUCT = 32  # that rows are scored for at once, which is several times as quick as one by one
_EPOCHS_TO_HALVE_THE_RATE = 3  # shorter steps settle closer to the best weights


@dataclass(frozen=True)
class SgdPass:
    """It holds no rows, so it can be sent to a worker."""

    settings: SgdSettings
    features: FeatureUnion
    n_classes: int
    multiclass: Strategy
    workers: Workers
    epoch: int = 0
    rows_come_shuffled: bool = False

    def zeros(self, n_features: int) -> np.ndarray:
        """The weights to start from. Under the hinge loss, every label starts as a plain no."""
        weights = np.zeros((n_features + 1, count_binary_models(self.n_classes, self.multiclass)), np.float32)
        if self._mines_negatives:
            weights[-1] = -1
        return weights

    @property
    def _mines_negatives(self) -> bool:
        is_hinge = self.settings.loss == "modified_huber"
        return is_hinge and self.multiclass == "multilabel" and self.n_classes >= hard_negatives.MIN_LABELS

    def __call__(self, weights: np.ndarray, X: Encoded, y: Targets, seed: int) -> np.ndarray:
        return self.on_matrix(weights, self.features.transform(X), y, X.sample_weight, seed)

    def on_matrix(
        self, weights: np.ndarray, matrix: Matrix, y: Targets, row_weights: np.ndarray | None, seed: int
    ) -> np.ndarray:
        from sklearn.linear_model import SGDClassifier

        def solve(task: Task, number: int) -> np.ndarray:
            assert task.start is not None
            rows = task.X if task.X.dtype == np.float64 else as_float64(task.X)
            positive = task.y
            sample_weight = task.sample_weight
            start = task.start.astype(float)
            if not len(positive):
                return start
            if positive.all() or not positive.any():  # fit wants both classes: add the other with no weight
                rows = rows[np.append(np.arange(len(positive)), 0)]
                sample_weight = np.append(np.ones(len(positive)) if sample_weight is None else sample_weight, 0)
                positive = np.append(positive, not positive[0])
            rows_a_model = max(len(task.y) // task.n_problems, 1) if self._mines_negatives else matrix.shape[0]
            n_repeats = int(np.clip(_MIN_STEPS // rows_a_model, 1, _MAX_REPEATS))
            # Rows are read twice as fast in the order in which they lie in memory.
            keeps_order = self.rows_come_shuffled and n_repeats == 1 and task.n_problems == 1
            model = SGDClassifier(
                loss=self.settings.loss,
                alpha=self.settings.alpha / task.n_problems,  # each step shrinks the weights of all of them
                fit_intercept=task.fit_intercept,
                learning_rate="constant",
                eta0=self.settings.rate / (1 + self.epoch / _EPOCHS_TO_HALVE_THE_RATE),
                average=True,
                max_iter=n_repeats,
                shuffle=not keeps_order,
                tol=None,
                random_state=(seed + number) % 2**32,
            )
            starts = (start[:-1], start[-1:]) if task.fit_intercept else (start, None)
            return task.weights_of(model.fit(rows, positive, *starts, sample_weight))

        if self._mines_negatives:
            return self._on_working_sets(solve, weights, matrix, y, row_weights, seed)
        matrix = as_float64(matrix)
        return fit_binary_models(solve, matrix, y, row_weights, self.n_classes, self.multiclass, self.workers, weights)

    def _on_working_sets(
        self,
        solve: Callable[[Task, int], np.ndarray],
        weights: np.ndarray,
        matrix: Matrix,
        Y: Targets,
        row_weights: np.ndarray | None,
        seed: int,
    ) -> np.ndarray:
        def fit_some(labels: slice) -> np.ndarray:
            problems = [Problem.of(Y, label, REST) for label in range(labels.start, labels.stop)]
            for label, problem in enumerate(problems, labels.start):
                problem.start = weights[:, label]
            random = np.random.default_rng([seed, labels.start])
            hard_negatives.narrow(problems, matrix @ weights[:-1, labels], random)
            by_label = [
                stacking.solve(lambda task: solve(task, labels.start), matrix, row_weights, [problem])
                for problem in problems
            ]
            return np.vstack(by_label)

        return fit_in_batches(fit_some, matrix.shape[1], self.n_classes, _LABELS_A_PRODUCT, self.workers)
