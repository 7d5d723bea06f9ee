"""Checks on the rows: too few, classes too small, many repeats, and repeats that disagree.

Each gives a list of one notice, or an empty list. `describe` names the place of a row.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from selector.messages import findings, label_findings
from selector.messages.base import Message
from selector.messages.common import listing
from selector.report import Notice, notice
from selector.training.data.units import Copies
from selector.util.arrays import distinct_integers

FEW_ROWS = 50
SMALL_CLASS = 10  # rows
MANY_REPEATS = 0.2  # of the rows
_MANY_CONFLICTS = 0.02  # of the rows


def too_few_rows(n_rows: int) -> list[Notice]:
    if n_rows >= FEW_ROWS:
        return []
    return [notice(findings.FewRows(n_rows=n_rows, minimum=FEW_ROWS))]


def small_classes(classes: Mapping[str, int]) -> list[Notice]:
    small = [label for label, n_rows in classes.items() if n_rows < SMALL_CLASS]
    if not small:
        return []
    small.sort(key=lambda label: classes[label])
    return [notice(findings.SmallClasses(n_classes=len(small), minimum=SMALL_CLASS, labels=listing(small)))]


def unscored_classes(classes: Sequence[str], y_held_out: np.ndarray, are_labels: bool = False) -> list[Notice]:
    unscored = [classes[position] for position in np.setdiff1d(np.arange(len(classes)), y_held_out)]
    if not unscored:
        return []
    wording = label_findings.UnscoredLabels if are_labels else findings.UnscoredClasses
    return [notice(wording(n_classes=len(unscored), labels=listing(unscored)))]


def repeated_rows(row_hashes: np.ndarray) -> list[Notice]:
    n_rows = len(row_hashes)
    n_repeats = n_rows - len(distinct_integers(row_hashes))
    if n_repeats < MANY_REPEATS * n_rows:
        return []
    return [notice(findings.RepeatedRows(n_repeats=n_repeats, n_rows=n_rows))]


def near_copies(copies: Copies, places: np.ndarray, describe: Callable[[int], Message]) -> list[Notice]:
    if copies.has_near_copy is None or copies.near_share < MANY_REPEATS:
        return []
    n_rows = len(copies.families)
    n_families = int(copies.families.max()) + 1
    first = int(copies.has_near_copy.argmax())
    second = np.flatnonzero(copies.families == copies.families[first])[1]
    message = findings.NearlyRepeatedRows(
        n_repeats=n_rows - n_families,
        n_rows=n_rows,
        first=describe(int(places[first])),
        second=describe(int(places[second])),
    )
    return [notice(message)]


def conflicting_labels(
    row_hashes: np.ndarray, y: np.ndarray, places: np.ndarray, describe: Callable[[int], Message]
) -> list[Notice]:
    order = np.lexsort((y, row_hashes))
    sorted_hashes = row_hashes[order]
    sorted_labels = y[order]
    repeats_previous = sorted_hashes[1:] == sorted_hashes[:-1]
    clashes = np.flatnonzero(repeats_previous & (sorted_labels[1:] != sorted_labels[:-1]))
    n_affected = int(np.isin(row_hashes, sorted_hashes[clashes]).sum())
    if n_affected < _MANY_CONFLICTS * len(y):
        return []
    example_rows = np.sort(order[clashes[0] : clashes[0] + 2])
    first, second = places[example_rows].tolist()
    return [notice(findings.ConflictingLabels(n_rows=n_affected, first=describe(first), second=describe(second)))]
