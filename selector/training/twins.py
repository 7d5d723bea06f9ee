"""What a model gains when new rows repeat training rows, which folds that keep copies together cannot show."""

from typing import Self

import numpy as np

from selector.algorithms.base import Trial
from selector.algorithms.registry import ALGORITHMS
from selector.training.bench import SharedFolds, make_fold
from selector.training.checks.rows import MANY_REPEATS
from selector.training.metrics import score
from selector.training.prepare import Prepared

REMEMBER_ROWS = ("knn", "svc", "boosted-trees", "blend")


class Twins:
    """One more fold: it learns the first of each set of identical rows, and is judged on a later copy."""

    def __init__(self, data: Prepared, bench: SharedFolds) -> None:
        units, held_out = data.plan.units, data.plan.held_out
        firsts = np.unique(units, return_index=True)[1]
        later = np.setdiff1d(np.arange(len(units)), firsts)
        copy_of_unit = np.full(len(firsts), -1)
        copy_of_unit[units[later]] = later
        copies = copy_of_unit[units[held_out]]
        self.bench = bench
        self.share = float((copy_of_unit[units] >= 0).mean())
        self.has_twin = copies >= 0
        self.truth = data.y[np.where(self.has_twin, copies, held_out)]
        self._fold = make_fold(0, bench.whole, firsts, copies[self.has_twin])
        self._scores: dict[str, np.ndarray] = {}

    @classmethod
    def of(cls, data: Prepared, bench: SharedFolds) -> Self | None:
        """None where new rows may well have no twins: many repeats are likelier a mistake than a habit."""
        units = data.plan.units
        if data.group or data.time or bench.is_text or bench.whole.feed or not bench.has_copies:
            return None
        if units.max() + 1 <= (1 - MANY_REPEATS) * len(units):
            return None
        twins = cls(data, bench)
        return twins if twins.has_twin.any() else None

    def _class_scores(self, trial: Trial) -> np.ndarray:
        if trial.members:
            return np.tensordot(trial.factors, [self._class_scores(member) for member in trial.members], axes=1)
        if trial.algorithm not in self._scores:
            fold = self._fold
            learner, _ = ALGORITHMS[trial.algorithm].refit(fold.train, trial.afresh())
            self._scores[trial.algorithm] = fold.widen(learner.decide(fold.test), self.bench.whole.classes)
            fold.train.features.forget_views()
        return self._scores[trial.algorithm]

    def predicted(self, trial: Trial) -> np.ndarray:
        """To set against `truth`: the held-out predictions, with each twin answered by a model that knew it."""
        calibration, predicted = trial.outcome.calibration, trial.outcome.predicted.copy()
        predicted[self.has_twin] = calibration.choose(calibration.probabilities(self._class_scores(trial)))
        return predicted

    def score(self, trial: Trial) -> float:
        if trial.algorithm not in REMEMBER_ROWS:
            return trial.outcome.score
        return score(self.bench.metric, self.truth, self.predicted(trial), self.bench.whole.classes)
