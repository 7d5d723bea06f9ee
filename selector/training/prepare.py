"""From labelled cells to what training needs: column rules, values, features and the plan of folds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from selector.errors import ClassifyError, plural, quote
from selector.model.columns.categories import category_key, code
from selector.model.columns.column import Coded, Column, Values, fingerprint_rows
from selector.model.columns.parser import Parser
from selector.model.features.encoder import Features, fit_features
from selector.options import FitOptions, Kind, ReadOptions
from selector.report import Notice, notice
from selector.tables.table import Table, find_column
from selector.training.folds import Plan, plan_by_time, plan_folds, repeats_are_natural
from selector.training.kinds import decide_kinds, is_text_data
from selector.training.target import class_numbers, read_labels
from selector.workers import Workers

_OPTION_OF_KIND = {"ignored": "--ignore"}


@dataclass
class Labelled:
    """Rows that have a label: all of them, or a sample that holds every class."""

    table: Table
    target: str
    target_reason: str
    classes: dict[str, int]  # rows in all of the data, largest first
    notices: list[Notice] = field(default_factory=list)
    reading: ReadOptions = field(default_factory=ReadOptions)
    about: dict[str, Any] = field(default_factory=dict)
    describe: Callable[[int], str] = "row {}".format

    @property
    def total_rows(self) -> int:
        return sum(self.classes.values())


@dataclass
class Prepared:
    source: Labelled
    columns: list[Column]
    values: list[Values]  # of the used columns
    features: Features
    y: np.ndarray
    fingerprints: np.ndarray
    natural_repeats: bool
    plan: Plan
    notices: list[Notice]
    group: str | None = None
    time: Column | None = None

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.is_used]


def resolve_kinds(names: list[str], kinds: Mapping[str, Kind]) -> dict[str, Kind]:
    return {find_column(name, names, _OPTION_OF_KIND.get(kind, f"--{kind}")): kind for name, kind in kinds.items()}


def claimed_columns(names: list[str], options: FitOptions) -> list[str]:
    """Columns that an option has given a part, so that they are not taken for the target."""
    asked = [("--group", options.group), ("--time", options.time)]
    ignored = [name for name, kind in resolve_kinds(names, options.kinds).items() if kind != "category"]
    return ignored + [find_column(name, names, option) for option, name in asked if name is not None]


def decide_columns(source: Labelled, options: FitOptions) -> tuple[list[Column], list[Notice]]:
    table = source.table
    if source.target in claimed_columns(table.names, options):
        raise ClassifyError(f"Column {quote(source.target)} is the target, so no other option can name it.")
    forced = resolve_kinds(table.names, options.kinds)
    group = None if options.group is None else find_column(options.group, table.names, "--group")
    if group:
        forced[group] = "ignored"
    others = Table(table.cells.drop_columns([source.target]), table.places)
    typing = decide_kinds(others, forced, source.reading, source.about.get("delimiter"), source.total_rows)
    for column in typing.columns:
        if column.name == group:
            column.reason = "it names the groups for --group"
    return typing.columns, typing.notices


def group_keys(cells: pa.ChunkedArray, places: np.ndarray) -> np.ndarray:
    """A hash for each row's group; a row with no group is a group of its own."""
    groups = code(cells, category_key)
    is_empty = np.array([not key for key in groups.keys], dtype=bool)[groups.codes]
    return np.where(is_empty, places.astype(np.uint64), groups.fingerprints())


def read_times(table: Table, rule: Column) -> np.ndarray:
    times = Parser([rule], table.names, "the data").parse(table)[0]
    assert not isinstance(times, Coded)
    return times


def _time_rule(source: Labelled, name: str, columns: list[Column]) -> Column:
    name = find_column(name, source.table.names, "--time")
    rule = next(column for column in columns if column.name == name)
    if not rule.is_used:
        alone = Table(source.table.cells.select([name]), source.table.places)
        rule = decide_kinds(alone, {}, source.reading, source.about.get("delimiter")).columns[0]
    if rule.kind == "id":
        rule = Column(name, "number", "")
    if rule.kind not in ("date", "number") or np.isnan(read_times(source.table, rule)).all():
        raise ClassifyError(f"--time: column {quote(name)} must hold dates or numbers that differ between rows.")
    return rule


def _no_usable_column(source: Labelled, columns: list[Column]) -> ClassifyError:
    if not columns:
        return ClassifyError(
            f"There is no column to learn from besides the target {quote(source.target)}. "
            "If the file has more, name its separator with --delimiter."
        )
    why = "; ".join(f"{quote(column.name)}: {column.reason}" for column in columns[:5])
    return ClassifyError(
        f"There is no usable column to learn from ({why}). "
        "Add columns that vary, or force one in with --number, --category or --text."
    )


def prepare(source: Labelled, options: FitOptions, workers: Workers) -> Prepared:
    table, total = source.table, source.total_rows
    columns, notices = decide_columns(source, options)
    parser = Parser(columns, table.names, "the data")
    if not parser.columns:
        raise _no_usable_column(source, columns)
    values = parser.parse(table, workers.local.map if len(table) > 20_000 else map)
    notices += parser.misfits.notices(columns, source.describe)
    kinds: list[str] = [column.kind for column in parser.columns]
    y = class_numbers(read_labels(table.cells[source.target]), list(source.classes))

    fingerprints = fingerprint_rows(values)
    _, firsts, units = np.unique(fingerprints, return_index=True, return_inverse=True)
    units = np.argsort(np.argsort(firsts))[units]  # by first appearance, so that the columns' order has no say
    natural = repeats_are_natural(values, kinds, np.sort(firsts), total)
    group = None if options.group is None else find_column(options.group, table.names, "--group")
    if group:
        units = np.unique(group_keys(table.cells[group], table.places), return_inverse=True)[1]
        if not units.max():
            raise ClassifyError(f"--group: column {quote(group)} has one value, so no group can be held out.")
    elif natural:
        units = np.arange(len(y))

    features = fit_features(kinds, values, len(source.classes), total, is_text_data(columns)[0])
    time = None if options.time is None else _time_rule(source, options.time, columns)
    if time:
        times = read_times(table, time)
        plan = plan_by_time(times, units if group else None, total, time.name)
        if undated := int(np.isnan(times).sum()):
            message = f"{plural(undated, 'row')} with no time in {quote(time.name)} took no part in validation."
            notices.append(notice("undated-rows", message))
    else:
        plan = plan_folds(y, units, total, options.seed, features.entries)
    if group:
        plan.method += f", each {quote(group)} kept in one fold"
    return Prepared(source, columns, values, features, y, fingerprints, natural, plan, notices, group, time)


def prepare_matrix(source: Labelled, matrix: sparse.csr_array, options: FitOptions) -> Prepared:
    """For a sparse matrix, whose features are used as they come; `source` holds only its labels."""
    y = class_numbers(read_labels(source.table.cells[source.target]), list(source.classes))
    fingerprints = (matrix @ np.random.default_rng(0).random(matrix.shape[1])).view(np.uint64)
    different, units = np.unique(fingerprints, return_inverse=True)
    natural = len(different) < 10 or matrix.shape[1] < 10
    plan = plan_folds(y, np.arange(len(y)) if natural else units, len(y), options.seed, matrix.nnz)
    features = fit_features([], matrix, len(source.classes), len(y), False)
    columns = [Column("X", "number", f"a sparse matrix of {plural(matrix.shape[1], 'feature')}")]
    return Prepared(source, columns, [], features, y, fingerprints, natural, plan, [])
