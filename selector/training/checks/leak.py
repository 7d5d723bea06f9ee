"""`leak`: one column alone all but gives the label, or its being empty marks a class."""

import shlex
from collections.abc import Sequence

import numpy as np

from selector.errors import listing, quote
from selector.model.columns.column import Column
from selector.model.columns.numbers import LARGEST
from selector.model.columns.values import Categorical, Values
from selector.report import LEAK, Notice, notice

_MIN_ROWS = 30
_MIN_GUESS_ERRORS, _MIN_MARKED_ROWS = 5, 10
_MAX_ROWS, _ROWS_A_CLASS = 8_000, 20
_FIRST_LOOK_ROWS = 1_000
_MAX_COLUMNS = 100
_MAX_NOTICES = 5
# Skill is the share of a guess's mistakes that a column removes.
_CERTAIN = 0.98
_SUSPICIOUS = 0.88  # but only where no other column comes near: easy data has several strong ones
_ORDINARY = 0.6


def _keys(values: Values, rows: np.ndarray) -> np.ndarray:
    return values.codes[rows] if isinstance(values, Categorical) else np.nan_to_num(values[rows], nan=-10 * LARGEST)


def _accuracy_alone(keys: np.ndarray, y: np.ndarray, is_ordered: bool) -> float:
    """Look each row's label up from the rows of the other half that have its value, or the nearest."""
    classes, right = int(y.max()) + 1, 0
    for half in (0, 1):
        known, numbers = np.unique(keys[half::2], return_inverse=True)
        pairs, counts = np.unique(numbers * classes + y[half::2], return_counts=True)
        pairs = pairs[np.argsort(counts, kind="stable")]
        labels = np.empty(len(known), dtype=int)
        labels[pairs // classes] = pairs % classes  # the commonest is written last
        asked = keys[1 - half :: 2]
        nearest = np.searchsorted((known[1:] + known[:-1]) / 2, asked)
        guesses = labels[nearest]
        if not is_ordered:
            guesses[known[nearest] != asked] = np.bincount(y).argmax()
        right += int((guesses == y[1 - half :: 2]).sum())
    return right / len(y)


def _worth_testing(values: Sequence[Values], rows: np.ndarray, y: np.ndarray) -> list[int]:
    """In a wide table, the columns where rows with neighbouring values most often share a label."""
    if len(values) <= _MAX_COLUMNS:
        return list(range(len(values)))
    rows, y = rows[:_FIRST_LOOK_ROWS], y[:_FIRST_LOOK_ROWS]
    agreement = []
    for column in values:
        labels = y[np.argsort(column.codes[rows] if isinstance(column, Categorical) else column[rows])]
        agreement.append(np.count_nonzero(labels[1:] == labels[:-1]))
    return np.argsort(agreement)[-_MAX_COLUMNS:].tolist()


def _marked_by_emptiness(values: Values, y: np.ndarray, labels: Sequence[str]) -> str | None:
    empty = values.is_empty() if isinstance(values, Categorical) else np.isnan(values)
    smaller = min(int(empty.sum()), int((~empty).sum()))
    if smaller < _MIN_MARKED_ROWS:
        return None
    blanks, filled = (np.bincount(y[rows], minlength=len(labels)) for rows in (empty, ~empty))
    if np.minimum(blanks, filled).sum() > (1 - _CERTAIN) * smaller:
        return None
    state, marked = min(("empty", blanks > filled), ("filled", filled > blanks), key=lambda side: side[1].sum())
    return f"it is {state} just when the label is {listing(np.array(labels)[marked], 3)}"


def find_leaks(
    columns: Sequence[Column], values: Sequence[Values], y: np.ndarray, rows: np.ndarray, labels: Sequence[str]
) -> list[Notice]:
    """`rows` leaves out copies, among which any column would look up its own duplicate."""
    if len(values) < 2 or len(rows) < _MIN_ROWS:
        return []
    rows = np.random.default_rng(0).permutation(rows)[: max(_MAX_ROWS, _ROWS_A_CLASS * len(labels))]
    guess_error = 1 - np.bincount(y[rows]).max() / len(rows)
    accuracies = {
        i: _accuracy_alone(_keys(values[i], rows), y[rows], not isinstance(values[i], Categorical))
        for i in (_worth_testing(values, rows, y[rows]) if guess_error * len(rows) >= _MIN_GUESS_ERRORS else [])
    }
    skills = {i: 1 - (1 - accuracy) / guess_error for i, accuracy in accuracies.items()}
    ranked = sorted(skills, key=lambda i: -skills[i])
    evidence = {
        i: f"it alone gives the label in {accuracies[i]:.1%} of rows"
        for i in ranked
        if skills[i] >= _CERTAIN or (i == ranked[0] and skills[i] >= _SUSPICIOUS and skills[ranked[1]] < _ORDINARY)
    }
    for i, column in enumerate(values):
        if i not in evidence and (marked := _marked_by_emptiness(column, y, labels)):
            evidence[i] = marked
    return [
        notice(
            LEAK,
            f"Column {quote(columns[i].name, 200)} may leak the answer: {why}. If it is only known once the label is, "
            f"the score is too good to be true: fit again with --ignore {shlex.quote(columns[i].name)}",
        )
        for i, why in list(evidence.items())[:_MAX_NOTICES]
    ]
