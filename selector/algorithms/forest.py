"""A small forest of extremely randomized trees, which is safe to fit in a thread.

`ExtraTreesClassifier` gives the same trees. But for each it empties the process's warning filters and fills them again,
so a forest in another thread finds them empty, and prints warnings about that.
"""

from typing import Any

import numpy as np

from selector.model.features.base import Matrix
from selector.util.workers import Workers

_MAX_SEED = np.iinfo(np.int32).max


def fit_forest(
    matrix: Matrix,
    y: np.ndarray,
    sample_weight: np.ndarray | None,
    n_trees: int,
    seed: int,
    workers: Workers,
    **settings: Any,
) -> list[Any]:
    """The fitted trees. `settings` are those of `ExtraTreeClassifier`."""
    from sklearn.tree import ExtraTreeClassifier
    from sklearn.utils import check_array

    matrix = check_array(matrix, accept_sparse="csc", dtype=np.float32)  # once, and not for each tree
    random = np.random.RandomState(seed)
    trees = [ExtraTreeClassifier(random_state=random.randint(_MAX_SEED), **settings) for _ in range(n_trees)]
    return workers.local.map(lambda tree: tree.fit(matrix, y, sample_weight), trees)


def feature_importances(trees: list[Any]) -> np.ndarray:
    """They add up to 1, unless no tree has a split."""
    with_splits = [tree.feature_importances_ for tree in trees if tree.tree_.node_count > 1]
    if not with_splits:
        return np.zeros(trees[0].n_features_in_)
    means = np.mean(with_splits, axis=0)
    return means / means.sum()
