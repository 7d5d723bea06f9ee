"""The space in which KNN and the kernel models measure distance."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from selector.algorithms.base import Effects, Learner, Task
from selector.algorithms.linear import grouping, linear_effects, table_means
from selector.model.features.encoder import Features

_FOREST_ROWS = 3_000
_MOST_CELLS = 25_000_000  # rows times dimensions
_MOST_DIMENSIONS = 400


def weigh_features(task: Task) -> tuple[np.ndarray, np.ndarray]:
    """The features that matter, and a scale for each: the root of its importance in a small forest."""
    from sklearn.ensemble import ExtraTreesClassifier

    sample = task.sample(_FOREST_ROWS)
    matrix = sample.features.matrix("compact")
    if sparse.issparse(matrix) and np.prod(matrix.shape) <= _MOST_CELLS:
        matrix = matrix.toarray()
    forest = ExtraTreesClassifier(
        n_estimators=20,
        max_features=int(np.clip(matrix.shape[1] // 2, 1, 30 + np.sqrt(matrix.shape[1]))),
        min_samples_leaf=max(3 if len(sample.y) > 100 else 1, task.classes // 100),
        random_state=task.seed,
    )
    importance = forest.fit(matrix, sample.y).feature_importances_ + 1e-9
    order = np.argsort(-importance, kind="stable")
    enough = np.searchsorted(np.cumsum(importance[order]), 0.99 * importance.sum()) + 1
    kept = np.sort(order[: min(enough, _MOST_DIMENSIONS, max(_MOST_CELLS // len(task.y), 30))])
    weights = np.sqrt(importance[kept])
    return kept, (weights / np.linalg.norm(weights)).astype(np.float32)


def project(features: Features, kept: np.ndarray, scale: np.ndarray) -> np.ndarray:
    matrix = features.matrix("compact")[:, kept]
    return (matrix.toarray() if sparse.issparse(matrix) else matrix) * scale


@dataclass
class Spatial(Learner):
    kept: np.ndarray
    scale: np.ndarray
    middle: np.ndarray  # the average training row

    @abstractmethod
    def decide_points(self, points: np.ndarray) -> np.ndarray: ...

    def points(self, features: Features) -> np.ndarray:
        return project(features, self.kept, self.scale)

    def decide(self, features: Features) -> np.ndarray:
        return self.decide_points(self.points(features))

    def effects(self, features: Features, classes: np.ndarray) -> Effects:
        """What each class's lead loses when one column is replaced by its training average."""

        def lead(points: np.ndarray) -> np.ndarray:
            scores = self.decide_points(points)
            return scores[np.arange(len(classes)), classes] - scores.mean(axis=1)

        points, sources = self.points(features), features.sources("compact")[self.kept]
        whole = lead(points)
        columns = np.zeros((len(points), max(len(features.encoder.kinds), 1)))
        for column in np.unique(sources):
            columns[:, column] = whole - lead(np.where(sources == column, self.middle, points))
        return Effects(columns)

    def influence(self, features: Features, y: np.ndarray) -> Effects:
        """How far each class lies from the middle along a feature, and the feature's weight in any distance."""
        points, width = self.points(features), len(features.sources("compact"))
        directions = np.zeros((width, y.max() + 1))
        for own in np.unique(y):
            directions[self.kept, own] = (points[y == own].mean(axis=0) - self.middle) * self.scale
        effects = linear_effects(features, "compact", directions, y, np.ones(len(y)), table_means(features, "compact"))
        effects.columns += 0.25 * points.var(axis=0) @ grouping(features, "compact")[self.kept]
        return effects
