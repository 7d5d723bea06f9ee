"""Many classes from binary models: one against the rest, or one against one."""

from itertools import combinations

import numpy as np

from selector.options import Multiclass

REST = -1


def binary_problems(classes: int, multiclass: Multiclass) -> list[tuple[int, int]]:
    """Each binary model's positive and negative class."""
    if classes == 2:
        return [(1, REST)]
    if multiclass == "ovo":
        return list(combinations(range(classes), 2))
    return [(positive, REST) for positive in range(classes)]


def rows_of(problem: tuple[int, int], y: np.ndarray) -> np.ndarray | None:
    """The rows that a binary model learns from; None for all."""
    return None if problem[1] == REST else np.flatnonzero((y == problem[0]) | (y == problem[1]))


def duels(classes: int, own: int) -> tuple[np.ndarray, np.ndarray]:
    """The one-against-one models that a class takes part in, and the sign that favours it in each."""
    first, second = np.triu_indices(classes, 1)
    models = np.flatnonzero((first == own) | (second == own))
    return models, np.where(first[models] == own, 1, -1)


def class_scores(margins: np.ndarray, classes: int, multiclass: Multiclass) -> np.ndarray:
    """One against one, a class scores its narrowest margin, which is positive only if it wins every duel."""
    if classes == 2:
        return np.hstack([-margins, margins]) / 2
    if multiclass == "ovr":
        return margins
    contests = (duels(classes, own) for own in range(classes))
    return np.column_stack([(margins[:, models] * signs).min(axis=1) for models, signs in contests])


def describe(classes: int, multiclass: Multiclass) -> str:
    if classes == 2:
        return "Two classes need one binary model."
    how = "one for each pair of classes" if multiclass == "ovo" else "each class against the rest"
    return f"{classes:,} classes make {len(binary_problems(classes, multiclass)):,} binary models: {how}."
