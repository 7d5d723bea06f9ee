"""Choose the target column, and turn its cells into classes. Labels are never parsed."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from selector.errors import ClassifyError, listing, plural, quote
from selector.limits import MAX_CLASSES
from selector.model.columns.categories import category_key, parse_categories
from selector.model.columns.numbers import read_number
from selector.model.columns.values import Categorical
from selector.report import Notice, notice
from selector.spelling import fold, tidy
from selector.tables.cells import TARGET_NAMES
from selector.tables.table import Table, find_column

_JUDGED_ROWS, _JUDGED_LABELS, _JUDGED_COLUMNS = 20_000, 500, 2_000
# What makes a target look continuous, or like an id.
_NUMERIC_SHARE, _FEW_NUMBERS, _MANY_FRACTIONS = 0.9, 20, 100
_MANY_SINGLES, _MIN_ROWS_A_NUMBER = 0.3, 4
_NEARLY_ALL, _MIN_JUDGED_ROWS = 0.8, 10
# What a column needs to be taken for the target unasked.
_MIN_ROWS_A_CLASS, _MAX_NUMERIC_CLASSES, _MAX_NAMED_CLASSES = 3, 30, 1_000


def read_labels(cells: pa.ChunkedArray) -> Categorical:
    return parse_categories(cells, tidy)


def count_labels(cells: pa.ChunkedArray) -> Counter[str]:
    """Rows by label, where "" counts the rows that have none."""
    labels = read_labels(cells)
    return Counter(dict(zip(labels.categories, np.bincount(labels.codes).tolist(), strict=True)))


def encode_labels(cells: pa.ChunkedArray, classes: Sequence[str]) -> np.ndarray:
    """Each row's position in `classes`, or -1."""
    labels, positions = read_labels(cells), {label: position for position, label in enumerate(classes)}
    return np.array([positions.get(key, -1) for key in labels.categories], dtype=np.int32)[labels.codes]


def labelled_rows(table: Table, target: str, classes: Sequence[str]) -> tuple[Table, np.ndarray]:
    """The rows that have one of `classes`, and its position for each."""
    y = encode_labels(table.cells[target], classes)
    return table.take(y >= 0), y[y >= 0]


def unlabelled_rows(count: int, target: str) -> list[Notice]:
    message = f"Left out {plural(count, 'row')} with no label in {quote(target)}."
    return [notice("unlabelled-rows", message)] if count else []


def _why_not_classes(counts: Mapping[str, int]) -> str | None:
    rows, different = sum(counts.values()), len(counts)
    if different > 2:
        readings = [read_number(label, ".") for label in list(counts)[:_JUDGED_LABELS]]
        numbers = [found[0] for found in readings if found and found[1] in ("", "%")]
        singles = sum(count == 1 for count in counts.values())
        if len(numbers) >= _NUMERIC_SHARE * len(readings):
            fractional = sum(value % 1 > 0 for value in numbers) > len(numbers) / 2
            sparse = different > _FEW_NUMBERS and (
                singles > _MANY_SINGLES * different or rows < _MIN_ROWS_A_NUMBER * different
            )
            if sparse or (fractional and (different > _MANY_FRACTIONS or 2 * different > rows)):
                return (
                    f"looks continuous: {different:,} different numbers in {rows:,} rows, such as "
                    f"{listing(list(counts)[:3])}. A classifier needs classes: group the values into ranges"
                )
        if singles > _NEARLY_ALL * rows and rows >= _MIN_JUDGED_ROWS:
            return f"has a different value in nearly every row, such as {listing(list(counts)[:3])}. Group them"
    return None


def _holds_classes(cells: pa.ChunkedArray) -> bool:
    counts = count_labels(cells if len(cells) <= _JUDGED_ROWS else cells[:: len(cells) // _JUDGED_ROWS])
    empty = counts.pop("", 0)
    if len(counts) < 2 or empty > counts.total() or _why_not_classes(counts):
        return False
    is_numeric = all(re.fullmatch(r"[-+]?[\d.,]+", label) for label in counts)
    return len(counts) <= max(
        min(counts.total() / _MIN_ROWS_A_CLASS, _MAX_NUMERIC_CLASSES if is_numeric else _MAX_NAMED_CLASSES), 2
    )


def named_target(names: Sequence[str], asked: str | None, taken: Sequence[str] = ()) -> tuple[str, str] | None:
    """The target and why, where the column names alone settle it."""
    if asked is not None:
        return find_column(asked, names, "--target"), "named by --target"
    folded = {fold(name): name for name in names if name not in taken}
    # Beside an x, a y is as likely to be a coordinate, so its cells have to decide.
    usual = [folded[name] for name in TARGET_NAMES if name in folded and (name != "y" or "x" not in folded)]
    return (usual[0], "it has a usual name for one") if usual else None


def choose_target(table: Table, asked: str | None, taken: Sequence[str] = ()) -> tuple[str, str]:
    """The target and why. `taken` are columns that an option has given another part."""
    if named := named_target(table.names, asked, taken):
        return named
    free = [name for name in table.names if name not in taken]
    if free and _holds_classes(table.cells[free[-1]]):
        return free[-1], "it is the last column and holds classes"
    candidates = [name for name in free[:_JUDGED_COLUMNS] if _holds_classes(table.cells[name])]
    if len(candidates) == 1:
        return candidates[0], "it is the only column that holds classes"
    found = f"These hold classes: {listing(candidates, 12)}" if candidates else f"None of {listing(free)} holds classes"
    raise ClassifyError(f"Cannot tell which column to predict. {found}. Name one with --target.")


def check_class_count(labels: Mapping[str, int], target: str) -> None:
    counts = {label: count for label, count in labels.items() if label}
    if len(counts) > MAX_CLASSES:
        why = _why_not_classes(counts) or "has too many. Merge the rare ones"
        raise ClassifyError(
            f"The limit is {MAX_CLASSES:,} classes, and the target {quote(target)} {why}, or choose another --target."
        )


def settle_classes(labels: Mapping[str, int], target: str) -> tuple[dict[str, int], list[Notice]]:
    """The classes with their row counts, largest first, or a refusal."""
    check_class_count(labels, target)
    counts = dict(sorted(((label, count) for label, count in labels.items() if label), key=lambda c: (-c[1], c[0])))
    if len(counts) < 2:
        found = f"only one class, {quote(next(iter(counts)))}" if counts else "no labels: every cell is empty"
        raise ClassifyError(
            f"The target {quote(target)} has {found}. A classifier needs two classes or more: "
            "add rows of another, or choose another --target."
        )
    if why := _why_not_classes(counts):
        raise ClassifyError(f"The target {quote(target)} {why}, or choose another --target.")

    notices, spellings = unlabelled_rows(labels.get("", 0), target), defaultdict(list)
    for label in counts:
        spellings[category_key(label).rstrip(".")].append(label)
    if alike := [group for group in spellings.values() if len(group) > 1]:
        message = (
            f"The labels {listing(alike[0])} differ only in letter case or spelling, and are kept as separate "
            f"classes{f' (as are {len(alike) - 1} more such sets)' if len(alike) > 1 else ''}. "
            "If they mean the same, spell them alike."
        )
        notices.append(notice("similar-labels", message))
    return counts, notices
