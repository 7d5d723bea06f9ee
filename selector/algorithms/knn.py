"""k nearest neighbours, with every k scored from one neighbour query a fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from selector.algorithms.base import Bench, Description, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.space import Spatial, project, weigh_features
from selector.model.features.encoder import Features

K_VALUES = (1, 3, 5, 7, 9, 11, 15, 21, 31, 45, 65)
WEIGHTINGS = ("uniform", "distance")


def tally_votes(
    distances: np.ndarray, labels: np.ndarray, classes: int, weighting: str, ks: Sequence[int]
) -> Iterator[np.ndarray]:
    """Each class's share of the votes among the nearest k, for each of the rising `ks`."""
    weights = 1 / np.maximum(distances, 1e-3) if weighting == "distance" else np.ones_like(distances)
    votes, rows = np.zeros((len(labels), classes), dtype=np.float32), np.arange(len(labels))
    for k in range(1, ks[-1] + 1):
        votes[rows, labels[:, k - 1]] += weights[:, k - 1]
        if k in ks:
            yield votes / votes.sum(axis=1, keepdims=True)


@dataclass
class Neighbours(Spatial):
    kind = "knn"
    k: int
    weighting: str
    rows: np.ndarray  # the training row behind each point; they are stored shuffled
    stored: np.ndarray
    labels: np.ndarray

    @cached_property
    def priors(self) -> np.ndarray:
        return (np.bincount(self.labels) / len(self.labels)).astype(np.float32)

    @cached_property
    def _index(self) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        # Rounding would settle ties in distance differently for a row alone and in a batch. A tiny extra
        # coordinate, far below any real difference, puts tied points in their stored order instead.
        tie_breaker = np.sqrt(np.arange(len(self.labels))) * 2.0**-20
        points = np.column_stack([self.stored, tie_breaker])
        return KNeighborsClassifier(algorithm="brute").fit(points, self.labels)

    def nearest(self, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        padded = np.column_stack([points, np.zeros(len(points))])
        return self._index.kneighbors(padded, min(count, len(self.labels)))

    def scores(self, shares: np.ndarray, k: int) -> np.ndarray:
        """Log shares, as if a quarter of a further vote were spread over the classes."""
        return np.log((shares * k + self.priors / 4) / (k + 0.25))

    def decide_points(self, points: np.ndarray) -> np.ndarray:
        distances, found = self.nearest(points, self.k)
        k = found.shape[1]
        return self.scores(next(tally_votes(distances, self.labels[found], len(self.priors), self.weighting, [k])), k)

    def nearest_rows(self, features: Features, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The nearest training rows, and their classes."""
        found = self.nearest(self.points(features), count)[1]
        return self.rows[found], self.labels[found]


class Knn(SingleAlgorithm):
    name = "knn"

    def tune(self, bench: Bench) -> Trial:
        smallest = min(len(fold.train.y) for fold in bench.folds)
        ks = [k for k in K_VALUES if k <= max(smallest // 2, 1)]
        spare = {"k": ks[-1], "weights": "uniform"}
        learners = bench.each_fold(lambda fold: self.fit(fold.train, spare))
        # The query has threads of its own, so folds take turns.
        queries = [one.nearest(one.points(fold.test), ks[-1]) for one, fold in zip(learners, bench.folds, strict=True)]

        errors: dict[str, list[float]] = {}
        best: Trial | None = None
        # New data will repeat training rows as they repeat each other, and only weighted votes heed a twin.
        for weighting in ("distance",) if bench.has_copies else WEIGHTINGS:
            sweeps = [
                tally_votes(distances, one.labels[found], len(one.priors), weighting, ks)
                for one, (distances, found) in zip(learners, queries, strict=True)
            ]
            for k, shares in zip(ks, zip(*sweeps, strict=True), strict=True):
                scores = [one.scores(share, k) for one, share in zip(learners, shares, strict=True)]
                outcome = bench.judge(scores)
                errors.setdefault(weighting, []).append(round(1 - outcome.score, 4))
                if best is None or outcome.score > best.outcome.score:
                    best = Trial(self.name, {"k": k, "weights": weighting}, outcome)
        assert best is not None
        y = errors[best.parameters["weights"]]
        best.curve = {"x_name": "k", "y_name": "error", "x": list(ks), "y": y, "chosen": best.parameters["k"]}
        return best

    def fit(self, task: Task, parameters: Parameters) -> Neighbours:
        kept, scale = weigh_features(task)
        rows = np.random.default_rng(task.seed).permutation(len(task.y)).astype(np.int32)
        points = project(task.features, kept, scale)[rows]
        k, weighting = parameters["k"], parameters["weights"]
        return Neighbours(kept, scale, points.mean(axis=0), k, weighting, rows, points, task.y[rows])

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        k, curve = trial.parameters["k"], trial.curve
        assert curve is not None
        votes = "Nearer ones count for more" if trial.parameters["weights"] == "distance" else "Each has one vote"
        rule = "the nearest training row decides" if k == 1 else f"the {k} nearest training rows decide. {votes}"
        lines = [
            f"k = {k} had the lowest error (1 minus the score) of the values tried, so {rule}.",
            "Distance is Euclidean, with each feature scaled by its importance in a small forest.",
        ]
        by_k = {str(size): error for size, error in zip(curve["x"], curve["y"], strict=True)}
        return self.fit(task, trial.parameters), Description({"k": k, "error_by_k": by_k}, lines)
