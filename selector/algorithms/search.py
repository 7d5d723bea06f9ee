"""Try an algorithm's candidates on the shared folds, and keep the best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selector.algorithms.base import CrossValidation, CVResult, Parameters, Trial
from selector.algorithms.data import Fold, TrainingSet
from selector.messages import algorithms
from selector.messages.common import MetricName, Verbatim
from selector.model.learners.base import Learner
from selector.report import Curve

_LOG_LOSS_WEIGHT = 0.25
_CLEAR_GAIN = 0.002


def selection_score(result: CVResult) -> float:
    """The user's metric jumps with single rows, so the smoother log loss has a say too."""
    return result.score - _LOG_LOSS_WEIGHT * result.log_loss


def _smooth_score(result: CVResult) -> float:
    return -result.log_loss


def _is_clear_gain(result: CVResult, before: CVResult) -> bool:
    return selection_score(result) >= selection_score(before) + _CLEAR_GAIN


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


@dataclass
class _Candidate:
    parameters: Parameters
    result: CVResult
    sample_scores: np.ndarray | None


class Search:
    """The candidates of one algorithm, as they are tried.

    With `sample_rows`, they are compared on that many rows of the first fold, and only the best goes through every
    fold. With `has_few_rows`, the metric is too noisy to have any say.
    """

    def __init__(
        self,
        fit: Callable[[TrainingSet, Parameters], Learner],
        cv: CrossValidation,
        sample_rows: int | None = None,
        in_turn: bool = False,
        has_few_rows: bool = False,
    ) -> None:
        self.fit = fit
        self.cv = cv
        self.in_turn = in_turn
        self._rank_by = _smooth_score if has_few_rows else selection_score
        self.sample = cv.folds[0].train.sample(sample_rows) if sample_rows else None
        self.tried: list[_Candidate] = []

    def _cross_validate(self, parameters: Parameters, first_fold: np.ndarray | None = None) -> CVResult:
        fit = self.fit  # a cluster is sent this, and not the whole search

        def class_scores(fold: Fold) -> np.ndarray:
            if fold.number == 0 and first_fold is not None:
                return first_fold
            return fit(fold.train, parameters).decision_function(fold.X_test)

        return self.cv.score(self.cv.each_fold(class_scores, self.in_turn))

    def attempt(self, *candidates: Parameters) -> None:
        for parameters in candidates:
            if any(parameters == earlier.parameters for earlier in self.tried):
                continue
            if self.tried and self.cv.out_of_time():
                return
            if self.sample is None:
                self.tried.append(_Candidate(parameters, self._cross_validate(parameters), None))
            else:
                scores = self.fit(self.sample, parameters).decision_function(self.cv.folds[0].X_test)
                self.tried.append(_Candidate(parameters, self.cv.score([scores]), scores))

    def attempt_if_promising(self, parameters: Parameters) -> None:
        """For a costly candidate: it meets the other folds only if it beats the best so far on the first."""
        if self.sample or len(self.cv.folds) == 1:
            return self.attempt(parameters)
        first = self.cv.folds[0]
        scores = self.fit(first.train, parameters).decision_function(first.X_test)
        to_beat = self.best.result.class_scores[: len(scores), first.classes]
        if self._rank_by(self.cv.score([scores])) > self._rank_by(self.cv.score([to_beat])):
            self.tried.append(_Candidate(parameters, self._cross_validate(parameters, scores), None))

    def keep_if_clear_gain(self, name: str) -> None:
        """Candidates with this parameter make a larger model, so they are dropped unless the best clearly gains."""
        best = self.best
        everything = self.tried
        self.tried = [candidate for candidate in everything if name not in candidate.parameters]
        if _is_clear_gain(best.result, self.best.result):
            self.tried = everything

    def prefer(self, name: str, unless: Callable[[CVResult, CVResult], bool]) -> None:
        """Keep only the candidates with this parameter, `unless` the best of all clearly beats the best of those."""
        preferred = [candidate for candidate in self.tried if name in candidate.parameters]
        if not preferred:
            return
        best_preferred = max(preferred, key=lambda candidate: self._rank_by(candidate.result))
        if not unless(self.best.result, best_preferred.result):
            self.tried = preferred

    @property
    def best(self) -> _Candidate:
        return max(self.tried, key=lambda candidate: self._rank_by(candidate.result))

    @property
    def has_room_to_gain(self) -> bool:
        """Whether a flawless candidate would be a clear gain."""
        return selection_score(self.best.result) + _CLEAR_GAIN <= 1

    def shortfall(self, parameters: Parameters) -> float:
        """How far a candidate is behind the best; infinite if there was no time to try it."""
        for candidate in self.tried:
            if candidate.parameters == parameters:
                return selection_score(self.best.result) - selection_score(candidate.result)
        return np.inf

    def climb(self, name: str, factor: float, steps: int, down_first: bool = False) -> None:
        """Multiply one parameter while that clearly helps; if the first step hurts, divide it instead."""
        start = self.best
        for direction in (1 / factor, factor) if down_first else (factor, 1 / factor):
            for _ in range(steps):
                before = self.best
                self.attempt(before.parameters | {name: significant(before.parameters[name] * direction, 3)})
                if not _is_clear_gain(self.best.result, before.result):
                    break
            if self.best is not start:
                return

    def finish(self, algorithm: str, along: str) -> Trial:
        """`along` is the parameter that the trial's curve shows."""
        best = self.best
        curve = self._curve(along, best.parameters)
        trial = Trial(algorithm, best.parameters, best.result, curve)
        if max(curve["y"]) > round(best.result.score, 4):
            trial.notes.append(algorithms.HigherScoreButWorseProbabilities(parameter=along))
        if self.sample is not None:
            is_whole_fold = len(self.sample) == len(self.cv.folds[0].train)
            trial.result = self._cross_validate(best.parameters, best.sample_scores if is_whole_fold else None)
            trial.notes.append(algorithms.ComparedOnOneFold(n_rows=len(self.sample)))
        return trial

    def _curve(self, along: str, best: Parameters) -> Curve:
        alike = [candidate for candidate in self.tried if candidate.parameters | {along: best[along]} == best]
        points = sorted((candidate.parameters[along], round(candidate.result.score, 4)) for candidate in alike)
        x = [point[0] for point in points]
        y = [point[1] for point in points]
        x_name = (
            algorithms.EpochsAxis() if along == "epochs" else Verbatim(text=along)
        )  # the others are symbols, such as C
        return {"x_name": x_name, "y_name": MetricName(metric=self.cv.metric), "x": x, "y": y, "chosen": best[along]}
