"""Naive Bayes: multinomial on words and categories, and Gaussian on a table's continuous columns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from selector.algorithms.base import Bench, Description, Effects, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.linear import against_the_others, grouping, linear_effects, table_means
from selector.algorithms.search import Search
from selector.model.features.encoder import Features, View

_VARIANCE_FLOOR = 0.01  # of a standardised column; keeps a class with one value from ruling out all others
_WIDEST_GAP = 60.0


@dataclass
class Bayes(Learner):
    """Holds counts and moments, not probabilities, so that `update` can add rows exactly."""

    kind = "naive-bayes"
    alpha: float
    gaussian: bool
    class_rows: np.ndarray
    counts: np.ndarray  # features by classes
    centres: np.ndarray  # classes by numbers
    variances: np.ndarray
    means: np.ndarray

    @property
    def view(self) -> View:
        return "words" if self.gaussian else "counts"

    @cached_property
    def log_chances(self) -> np.ndarray:
        smoothed = self.counts + np.float32(self.alpha)
        return np.log(smoothed / smoothed.sum(axis=0, dtype=np.float64).astype(np.float32))

    def _densities(self, scaled: np.ndarray, own: int) -> np.ndarray:
        variance = self.variances[own] + _VARIANCE_FLOOR
        return -0.5 * (np.log(variance) + np.square(scaled - self.centres[own]) / variance)

    def _damping(self, features: Features) -> np.ndarray:
        """Words are not independent, so a long text overstates its evidence; this shrinks every class alike."""
        return 1 / np.sqrt(1 + np.diff(features.matrix(self.view).indptr))[:, None]

    def decide(self, features: Features) -> np.ndarray:
        scores = features.matrix(self.view) @ self.log_chances + np.log(self.class_rows)
        for own in range(len(self.class_rows) * self.gaussian):
            scores[:, own] += self._densities(features.scaled, own).sum(axis=1)
        return np.maximum((scores - scores.max(axis=1, keepdims=True)) * self._damping(features), -_WIDEST_GAP)

    def effects(self, features: Features, classes: np.ndarray) -> Effects:
        damping = self._damping(features)
        directions = against_the_others(self.log_chances)
        effects = linear_effects(features, self.view, directions, classes, damping[:, 0], self.means)
        if self.gaussian and features.scaled.shape[1]:
            count = len(self.class_rows)
            shares = np.where(np.arange(count) == classes[:, None], 1, -1 / (count - 1)) * damping
            parts = sum(shares[:, [own]] * self._densities(features.scaled, own) for own in range(count))
            effects.columns += parts @ grouping(features, "plain")[: features.scaled.shape[1]]
        return effects

    def continued(self, features: Features, y: np.ndarray) -> "Bayes":
        """This model with more rows learned."""
        from sklearn.naive_bayes import GaussianNB, MultinomialNB

        classes = np.arange(len(self.class_rows))
        learned: dict[str, Any] = {"class_rows": self.class_rows + np.bincount(y, minlength=len(classes))}
        matrix = features.matrix(self.view)
        if matrix.shape[1]:
            counts = self.counts.copy()
            step = max(5_000_000 // len(classes), 1)  # it makes a dense table of rows by classes
            for start in range(0, len(y), step):
                rows = slice(start, start + step)
                with np.errstate(divide="ignore"):
                    counts += MultinomialNB().partial_fit(matrix[rows], y[rows], classes).feature_count_.T
            learned["counts"] = counts
        if self.gaussian and features.scaled.shape[1]:
            added = GaussianNB(var_smoothing=0).partial_fit(features.scaled.astype(float), y, classes)
            share = (added.class_count_ / np.maximum(learned["class_rows"], 1))[:, None]
            shift = added.theta_ - self.centres
            learned["centres"] = self.centres + share * shift
            learned["variances"] = (1 - share) * (self.variances + share * shift**2) + share * added.var_
        return replace(self, **learned)


class NaiveBayes(SingleAlgorithm):
    name = "naive-bayes"

    def tune(self, bench: Bench) -> Trial:
        start = {"alpha": 1.0, "gaussian": not bench.is_text}
        search = Search(_Resmoothed(), bench, inside=True)
        search.attempt(start)
        search.climb("alpha", 0.25, 3)
        return search.finish("alpha")

    def fit(self, task: Task, parameters: Parameters) -> Bayes:
        gaussian = parameters["gaussian"]
        view: View = "words" if gaussian else "counts"
        moments = np.zeros((task.classes, task.features.scaled.shape[1] * gaussian))
        counts = np.zeros((task.features.matrix(view).shape[1], task.classes), dtype=np.float32)
        means = table_means(task.features, view)
        blank = Bayes(parameters["alpha"], gaussian, np.zeros(task.classes), counts, moments, moments, means)
        return blank.continued(task.features, task.y)

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        learner, alpha = self.fit(task, trial.parameters), trial.parameters["alpha"]
        lines = []
        if len(learner.counts):
            kind = "Laplace smoothing" if alpha == 1 else "Smoothing (Laplace's 1 was tried too)"
            lines.append(f"Multinomial on words and categories. {kind} adds alpha = {alpha:g} to every count.")
        if learner.centres.size:
            lines.append("Continuous columns are taken as Gaussian within each class.")
        return learner, Description({"smoothing": alpha, "gaussian": bool(learner.centres.size)}, lines)


class _Resmoothed(NaiveBayes):
    """Counts each fold once, since smoothing does not change the counts."""

    def __init__(self) -> None:
        self.counted: dict[int, Bayes] = {}

    def fit(self, task: Task, parameters: Parameters) -> Bayes:
        if id(task.y) not in self.counted:
            self.counted[id(task.y)] = super().fit(task, parameters)
        return replace(self.counted[id(task.y)], alpha=parameters["alpha"])
