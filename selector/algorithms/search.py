"""Try an algorithm's candidates on the shared folds, and keep the best."""

from collections.abc import Callable
from typing import Any

import numpy as np

from selector.algorithms.base import Bench, Fold, Outcome, Parameters, SingleAlgorithm, Trial
from selector.report import Curve

_LOSS_WEIGHT = 0.25


def merit(outcome: Outcome) -> float:
    """The user's metric jumps with single rows, so the smoother log loss has a say too."""
    return outcome.score - _LOSS_WEIGHT * outcome.loss


class Search:
    """With `sample_rows`, candidates are compared on that many rows of the first fold, and only the best
    goes through every fold."""

    def __init__(
        self, algorithm: SingleAlgorithm, bench: Bench, sample_rows: int | None = None, inside: bool = False
    ) -> None:
        self.algorithm = algorithm
        self.bench = bench
        self.sample_rows = sample_rows
        self.inside = inside
        self.tried: list[tuple[Parameters, Outcome]] = []
        self.first_fold: dict[int, np.ndarray] = {}
        self.sample = bench.folds[0].train.sample(sample_rows) if sample_rows else None

    def _scores(self, parameters: Parameters) -> Callable[[Fold], np.ndarray]:
        algorithm = self.algorithm
        return lambda fold: algorithm.fit(fold.train, parameters).decide(fold.test)

    def attempt(self, *candidates: Parameters) -> None:
        fresh = [one for one in candidates if all(one != earlier for earlier, _ in self.tried)]
        for parameters in fresh:
            if self.tried and self.bench.out_of_time():
                return
            if self.sample is None:
                scores = self.bench.each_fold(self._scores(parameters), inside=self.inside)
            else:
                scores = [self.algorithm.fit(self.sample, parameters).decide(self.bench.folds[0].test)]
                self.first_fold[len(self.tried)] = scores[0]
            self.tried.append((parameters, self.bench.judge(scores)))

    @property
    def _best_position(self) -> int:
        return max(range(len(self.tried)), key=lambda position: merit(self.tried[position][1]))

    @property
    def best(self) -> Parameters:
        return self.tried[self._best_position][0]

    def shortfall(self, parameters: Parameters) -> float:
        """How far a candidate is behind the best; infinite if there was no time to try it."""
        own = next((merit(outcome) for one, outcome in self.tried if one == parameters), -np.inf)
        return merit(self.tried[self._best_position][1]) - own

    def climb(self, name: str, factor: float, steps: int) -> None:
        """Multiply one parameter while that clearly helps; if the first step hurts, divide it instead."""
        start = self.best
        for direction in (factor, 1 / factor):
            for _ in range(steps):
                before, outcome = self.tried[self._best_position]
                self.attempt(before | {name: float(f"{before[name] * direction:.3g}")})
                if merit(self.tried[self._best_position][1]) < merit(outcome) + 0.002:
                    break
            if self.best is not start:
                return

    def finish(self, along: str) -> Trial:
        parameters, outcome = self.tried[self._best_position]
        curve = self._curve(along, parameters)
        notes = []
        if max(curve["y"]) > round(outcome.score, 4):
            notes.append(f"Another {along} scored a little higher, but its probabilities were further from the truth.")
        if self.sample is not None:
            first, scores = self.bench.folds[0], self._scores(parameters)
            known = self.first_fold[self._best_position] if len(self.sample.y) == len(first.train.y) else None

            def once(fold: Fold) -> Any:
                return known if known is not None and fold.number == 0 else scores(fold)

            outcome = self.bench.judge(self.bench.each_fold(once, inside=self.inside))
            notes.append(f"To save time, its settings were compared on one fold, with {len(self.sample.y):,} rows.")
        return Trial(self.algorithm.name, parameters, outcome, curve, notes)

    def _curve(self, along: str, best: Parameters) -> Curve:
        points = sorted(
            (one[along], outcome.score) for one, outcome in self.tried if one | {along: best[along]} == best
        )
        x, y = [point[0] for point in points], [round(point[1], 4) for point in points]
        return {"x_name": along, "y_name": self.bench.metric_title, "x": x, "y": y, "chosen": best[along]}
