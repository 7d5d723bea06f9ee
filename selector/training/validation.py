"""Which rows `fit` and `update` hold out, so that no duplicate, group mate or later row gives a label away."""

from dataclasses import dataclass, field, replace

import numpy as np

from selector.errors import ClassifyError, plural, quote
from selector.model.columns.categories import parse_categories
from selector.model.columns.column import Column
from selector.model.columns.parser import Parser
from selector.model.columns.values import Categorical, Values, hash_rows
from selector.model.features.base import Encoded
from selector.report import Notice, notice
from selector.tables.table import Table
from selector.training.folds import Splits, stratified_splits, time_splits
from selector.training.subjects import find_subject

_JUDGED_ROWS = 20_000
_MEASURED_VALUES, _MEASURED_VARIETY = 20, 0.9
_LOW_BITS = 2**20 - 1
_MIN_CHANCE_DUPLICATES = 0.1  # that a row expects


@dataclass(frozen=True)
class Scheme:
    total_rows: int
    seed: int
    group: str | None = None
    time: Column | None = None


@dataclass
class Validation:
    scheme: Scheme
    splits: Splits
    row_hashes: np.ndarray
    natural_repeats: bool
    notices: list[Notice] = field(default_factory=list)
    known_subjects: "Validation | None" = None  # where the groups were found, not asked for: folds that ignore them

    @property
    def held_out_groups(self) -> int | None:
        return len(np.unique(self.splits.groups[self.splits.held_out])) if self.scheme.group else None

    def holdouts(self, table: Table) -> list["Holdout"]:
        return [Holdout(self, table, test) for _, test in self.splits.pairs]


def group_hashes(table: Table, column: str) -> np.ndarray:
    """A row with no group is a group of its own."""
    groups = parse_categories(table.cells[column])
    return np.where(groups.is_empty(), table.places.astype(np.uint64), groups.hashes())


def named_groups(table: Table, column: str) -> np.ndarray:
    """The hashes of the rows that have a group."""
    groups = parse_categories(table.cells[column])
    return groups.hashes()[~groups.is_empty()]


def read_times(table: Table, column: Column) -> np.ndarray:
    return Parser([column]).parse(table)[0][0]


def _repeats_are_natural(X: Encoded, values: list[Values], distinct_rows: np.ndarray, total_rows: int) -> bool:
    """Whether so few different rows are possible that new data will repeat the training rows too.

    Then holding repeats out together would understate the score. The test: were the columns independent,
    would a row expect a duplicate by chance?
    """
    chance, rows = 1.0, distinct_rows[:_JUDGED_ROWS]
    for column, own in zip(X.encoders.columns, values, strict=True):
        distinct, counts = np.unique((own.codes if isinstance(own, Categorical) else own)[rows], return_counts=True)
        varies = len(distinct) > max(_MEASURED_VALUES, _MEASURED_VARIETY * len(rows))
        chance *= float(np.square(counts / len(rows)).sum())
        is_measured = column.kind == "number" and varies and (distinct % 1 > 0).any()
        if column.kind == "text" or is_measured or chance * total_rows < _MIN_CHANCE_DUPLICATES:
            return False
    return True


def plan_validation(table: Table, values: list[Values], X: Encoded, y: np.ndarray, scheme: Scheme) -> Validation:
    """`table` is all the scheme's rows, or a random sample of them."""
    hashes, notices = hash_rows(values), []
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    groups = np.argsort(np.argsort(firsts))[groups]  # by first appearance, so that the columns' order has no say
    natural = _repeats_are_natural(X, values, np.sort(firsts), scheme.total_rows)
    if scheme.group:
        groups = np.unique(group_hashes(table, scheme.group), return_inverse=True)[1]
        if not groups.max():
            raise ClassifyError(f"--group: column {quote(scheme.group)} has one value, so no group can be held out.")
    elif natural:
        groups = np.arange(len(y))

    if scheme.time:
        times = read_times(table, scheme.time)
        splits = time_splits(times, groups if scheme.group else None, scheme.total_rows, scheme.time.name)
        if undated := int(np.isnan(times).sum()):
            message = f"{plural(undated, 'row')} with no time in {quote(scheme.time.name)} took no part in validation."
            notices.append(notice("undated-rows", message))
    else:
        splits = stratified_splits(y, groups, scheme.total_rows, scheme.seed, X.size)
    if scheme.group:
        splits.method += f", each {quote(scheme.group)} kept in one fold"
    return Validation(scheme, splits, hashes, natural, notices)


def heed_subjects(
    plain: Validation, columns: list[Column], table: Table, values: list[Values], X: Encoded, y: np.ndarray
) -> Validation:
    """Where no option says which rows belong together and one of `columns` does, hold its subjects out whole."""
    scheme = plain.scheme
    if scheme.group or scheme.time:
        return plain
    if (subject := find_subject(table, columns, X, y, plain.row_hashes, scheme.total_rows)) is None:
        return plain
    return replace(plan_validation(table, values, X, y, replace(scheme, group=subject)), known_subjects=plain)


def check_splits(splits: Splits) -> None:
    if not all(len(train) and len(test) for train, test in splits.pairs):
        raise ClassifyError("The rows are all alike, so none can be held out to test on. Add different rows.")


class Holdout:
    """One fold's held-out rows and all that would give them away, for finding them among rows not in memory."""

    def __init__(self, validation: Validation, table: Table, rows: np.ndarray) -> None:
        self.scheme = validation.scheme
        table, group, time = table.take(rows), self.scheme.group, self.scheme.time
        self.places = np.sort(table.places)
        self.groups = np.unique(group_hashes(table, group)) if group else np.zeros(0)
        self.start = read_times(table, time).min() if time else np.inf
        by_values = not (group or time or validation.natural_repeats)
        self.row_hashes = np.unique(validation.row_hashes[rows]) if by_values else None

    def training_rows(self, table: Table, values: list[Values]) -> np.ndarray:
        if self.row_hashes is not None:
            return np.flatnonzero(~_is_in(hash_rows(values), self.row_hashes))
        allowed = ~_is_in(table.places, self.places)
        if self.scheme.group:
            allowed &= ~_is_in(group_hashes(table, self.scheme.group), self.groups)
        if self.scheme.time:
            allowed &= read_times(table, self.scheme.time) < self.start
        return np.flatnonzero(allowed)


def _is_in(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """A search is slow in random order, so a table of the low bits first rules out most keys."""
    low_bits = np.zeros(_LOW_BITS + 1, dtype=bool)
    low_bits[ordered.astype(np.uint64) & _LOW_BITS] = True
    found = low_bits[keys.astype(np.uint64) & _LOW_BITS]
    found[found] = ordered[np.minimum(np.searchsorted(ordered, keys[found]), len(ordered) - 1)] == keys[found]
    return found
