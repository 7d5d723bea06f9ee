"""k nearest neighbours, with every k scored from one neighbour query a fold."""

import numpy as np

from selector.algorithms.base import Algorithm, CrossValidation, Description, Trial
from selector.algorithms.data import TrainingSet
from selector.algorithms.distance import fit_space
from selector.algorithms.feature_sets import NARROW
from selector.model.learners.neighbors import KNeighbors, Weights

K_VALUES = (1, 3, 5, 7, 9, 11, 15, 21, 31, 45, 65)
WEIGHTS: tuple[Weights, ...] = ("uniform", "distance")


def _fit(data: TrainingSet, k: int, weights: Weights) -> KNeighbors:
    space, points = fit_space(data)
    rows = np.random.default_rng(data.seed).permutation(len(data)).astype(np.int32)
    state = KNeighbors.State(space, k, weights, points[rows], data.y[rows], rows)
    return KNeighbors(state, data.features(NARROW), data.n_classes)


class Knn(Algorithm):
    name = "knn"
    remembers_rows = True

    def tune(self, cv: CrossValidation) -> Trial:
        ks = [k for k in K_VALUES if k <= max(min(len(fold.train) for fold in cv.folds) // 2, 1)]
        learners = cv.each_fold(lambda fold: _fit(fold.train, ks[-1], "uniform"))
        # The query has threads of its own, so folds take turns.
        found = [one.kneighbors(one.points(fold.X_test), ks[-1]) for one, fold in zip(learners, cv.folds, strict=True)]

        errors: dict[str, list[float]] = {}
        best: Trial | None = None
        # New data will repeat training rows as they repeat each other, and only weighted votes heed a duplicate.
        for weights in WEIGHTS[-1:] if cv.has_duplicates else WEIGHTS:
            by_fold = [one.scores_by_k(*nearest, weights, ks) for one, nearest in zip(learners, found, strict=True)]
            for k, class_scores in zip(ks, zip(*by_fold, strict=True), strict=True):
                result = cv.score(class_scores)
                errors.setdefault(weights, []).append(round(1 - result.score, 4))
                if best is None or result.score > best.result.score:
                    best = Trial(self.name, {"k": k, "weights": weights}, result)
        assert best is not None
        y = errors[best.parameters["weights"]]
        best.curve = {"x_name": "k", "y_name": "error", "x": list(ks), "y": y, "chosen": best.parameters["k"]}
        return best

    def refit(self, data: TrainingSet, trial: Trial) -> tuple[KNeighbors, Description]:
        k, weights, curve = trial.parameters["k"], trial.parameters["weights"], trial.curve
        assert curve is not None
        votes = "Nearer ones count for more" if weights == "distance" else "Each has one vote"
        rule = "the nearest training row decides" if k == 1 else f"the {k} nearest training rows decide. {votes}"
        lines = [
            f"k = {k} had the lowest error (1 minus the score) of the values tried, so {rule}.",
            "Distance is Euclidean, with each feature scaled by its importance in a small forest.",
        ]
        by_k = {str(size): error for size, error in zip(curve["x"], curve["y"], strict=True)}
        return _fit(data, k, weights), Description({"k": k, "error_by_k": by_k}, lines)
