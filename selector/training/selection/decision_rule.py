"""Calibrate held-out class scores, and find the decision rule that suits the metric best."""

from dataclasses import dataclass

import numpy as np

from selector.algorithms.base import CVResult
from selector.model.calibration import Calibration
from selector.model.decision import DecisionRule
from selector.options import Metric
from selector.scoring.metrics import expected_score, score, score_rows
from selector.scoring.ranking import RANKING_METRICS
from selector.scoring.scored_rows import ScoredRows
from selector.training.selection.calibration import calibrate

_PRIOR_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
_EVEN_CLASSES = 1.1  # largest over smallest


@dataclass
class HeldOutScores:
    """A candidate's class scores for held-out rows, with all that is needed to judge them."""

    class_scores: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    priors: np.ndarray
    metric: Metric

    def result(self, class_biases: bool = True) -> tuple[CVResult, list[np.ndarray]]:
        """The result under the best decision rule, and the predictions of each rule that was tried."""
        calibration, log_loss = calibrate(self.class_scores, self.y, self.priors, self.weights, class_biases)
        is_even = self.priors.max() < _EVEN_CLASSES * self.priors.min()
        powers = (0.0,) if self.metric == "accuracy" or is_even else _PRIOR_POWERS
        return self.best_of(powers, calibration, log_loss)

    def best_of(
        self, powers: tuple[float, ...], calibration: Calibration, log_loss: float
    ) -> tuple[CVResult, list[np.ndarray]]:
        """As `result`, for a given calibration. Each rule divides the probabilities by a power of the priors."""
        logits = calibration.logits(self.class_scores).astype(np.float32)
        shifts = [(power * np.log(self.priors)).astype(np.float32) for power in powers]
        predictions = [(logits - shift).argmax(axis=1).astype(np.int16) for shift in shifts]
        label_metric: Metric = "f1-macro" if self.metric in RANKING_METRICS else self.metric  # a ranking has no cut-off
        scores = [score(label_metric, self.y, predicted, len(self.priors), self.weights) for predicted in predictions]
        best = 0
        if len(powers) > 1:
            expected = self._expected_scores(label_metric, calibration, predictions)
            best = int(np.argmax(np.add(scores, expected)))
        if self.metric in RANKING_METRICS:
            probabilities = calibration.predict_proba(self.class_scores)
            rows = ScoredRows(self.y, predictions[best], probabilities, self.y, self.weights)
            scores[best] = score_rows(self.metric, rows)
        decision = DecisionRule(self.priors, powers[best])
        result = CVResult(scores[best], log_loss, self.class_scores, predictions[best], calibration, decision)
        return result, predictions

    def _expected_scores(self, metric: Metric, calibration: Calibration, predictions: list[np.ndarray]) -> list[float]:
        """A row or two near a cut-off can decide a score. The one that the probabilities promise is steadier."""
        probabilities = calibration.predict_proba(self.class_scores)
        probabilities *= np.bincount(self.y, minlength=len(self.priors)) > 0  # a class not held out counts in neither
        return [expected_score(metric, probabilities, predicted, self.weights) for predicted in predictions]
