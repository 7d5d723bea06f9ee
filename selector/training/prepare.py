"""From labelled cells to what training needs: column rules, encoded rows and the held-out ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from selector.errors import ClassifyError, plural, quote
from selector.model.columns.column import Column
from selector.model.columns.parser import Parser
from selector.model.columns.values import Values
from selector.model.features.base import Encoded
from selector.model.features.registry import fit_encoders
from selector.model.schema import Weighting
from selector.options import FitOptions, Kind, ReadOptions
from selector.report import Notice
from selector.tables.table import Table, find_column, find_columns
from selector.training.folds import stratified_splits
from selector.training.kinds.decide import decide_kinds
from selector.training.labels import encode_labels
from selector.training.validation import Scheme, Validation, group_hashes, heed_subjects, plan_validation, read_times
from selector.training.weights import fit_weighting, read_weights
from selector.workers import Workers

_OPTION_OF_KIND = {"ignored": "--ignore"}
_LEARNED_AS_IS = ("category", "number")
_MIN_THREADED_ROWS = 20_000
_FEW_DISTINCT = 10  # rows or features of a matrix, whose repeats are then natural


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
    declared: Mapping[str, Kind] = field(default_factory=dict)  # kinds that the file or frame states itself

    @property
    def total_rows(self) -> int:
        return sum(self.classes.values())


@dataclass
class Prepared:
    source: Labelled
    columns: list[Column]
    values: list[Values]  # of the used columns; none for a sparse matrix
    X: Encoded
    y: np.ndarray
    validation: Validation
    notices: list[Notice]
    weighting: Weighting | None = None

    @property
    def priors(self) -> np.ndarray:
        """Each class's share of all rows, or of all weight."""
        totals = np.array(list(self.source.classes.values()), dtype=float)
        if self.X.sample_weight is not None:
            totals *= np.bincount(self.y, self.X.sample_weight) / np.bincount(self.y)
        return totals / totals.sum()


def resolve_kinds(names: list[str], kinds: Mapping[str, Kind]) -> dict[str, Kind]:
    return {
        name: kind
        for asked, kind in kinds.items()
        for name in find_columns(asked, names, _OPTION_OF_KIND.get(kind, f"--{kind}"))
    }


def claimed_columns(names: list[str], options: FitOptions) -> list[str]:
    """Columns that an option has given a part, so that they are not taken for the target."""
    asked = [("--group", options.group), ("--time", options.time), ("--weight", options.weight)]
    ignored = [name for name, kind in resolve_kinds(names, options.kinds).items() if kind != "category"]
    return ignored + [find_column(name, names, option) for option, name in asked if name is not None]


def _group_column(source: Labelled, options: FitOptions) -> str | None:
    return None if options.group is None else find_column(options.group, source.table.names, "--group")


def _weight_column(source: Labelled, options: FitOptions) -> str | None:
    return None if options.weight is None else find_column(options.weight, source.table.names, "--weight")


def _weighting(source: Labelled, options: FitOptions) -> Weighting | None:
    if (name := _weight_column(source, options)) is None:
        return None
    return fit_weighting(source.table, name, source.reading, source.about.get("delimiter"), source.describe)


def decide_columns(source: Labelled, options: FitOptions) -> tuple[list[Column], list[Notice]]:
    table, group = source.table, _group_column(source, options)
    if source.target in claimed_columns(table.names, options):
        raise ClassifyError(f"Column {quote(source.target)} is the target, so no other option can name it.")
    forced = resolve_kinds(table.names, options.kinds)
    parts = {group: "it names the groups for --group", _weight_column(source, options): "it holds the weights"}
    forced |= dict.fromkeys(filter(None, parts), "ignored")
    others = Table(table.cells.drop_columns([source.target]), table.places)
    columns, notices = decide_kinds(
        others, forced, source.reading, source.about.get("delimiter"), source.total_rows, source.declared
    )
    return [replace(column, reason=parts.get(column.name, column.reason)) for column in columns], notices


def _time_column(source: Labelled, asked: str, columns: list[Column]) -> Column:
    name = find_column(asked, source.table.names, "--time")
    column = next(column for column in columns if column.name == name)
    if not column.is_used:
        alone = source.table.select([source.table.names.index(name)])
        (column,), _ = decide_kinds(alone, {}, source.reading, source.about.get("delimiter"))
    if column.kind == "id":
        column = Column(name, "number", "")
    if column.kind not in ("date", "number") or np.isnan(read_times(source.table, column)).all():
        raise ClassifyError(f"--time: column {quote(name)} must hold dates or numbers that differ between rows.")
    return column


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
    table = source.table
    columns, notices = decide_columns(source, options)
    parser = Parser(columns)
    if not parser.columns:
        raise _no_usable_column(source, columns)
    weighting = _weighting(source, options)
    time = None if options.time is None else _time_column(source, options.time, columns)
    values, unused = parser.parse(table, workers.local.map if len(table) > _MIN_THREADED_ROWS else map)
    X = fit_encoders(parser.columns, values, len(source.classes))
    X.sample_weight = read_weights(table, weighting, source.describe)
    y = encode_labels(table.cells[source.target], list(source.classes))
    scheme = Scheme(source.total_rows, options.seed, _group_column(source, options), time)
    validation = plan_validation(table, values, X, y, scheme)
    # A kind that was asked for says that the column's values will come again.
    stated = {
        name
        for name, kind in {**source.declared, **resolve_kinds(table.names, options.kinds)}.items()
        if kind in _LEARNED_AS_IS
    }
    validation = heed_subjects(validation, [one for one in columns if one.name not in stated], table, values, X, y)
    notices += unused.notices(columns, source.describe) + validation.notices
    return Prepared(source, columns, values, X, y, validation, notices, weighting)


def prepare_matrix(source: Labelled, matrix: sparse.csr_array, options: FitOptions) -> Prepared:
    """For a sparse matrix, whose features are used as they come; `source` holds only its labels."""
    columns = [Column("X", "matrix", f"a sparse matrix of {plural(matrix.shape[1], 'feature')}")]
    X, weighting = fit_encoders(columns, [matrix], len(source.classes)), _weighting(source, options)
    X.sample_weight = read_weights(source.table, weighting, source.describe)
    y = encode_labels(source.table.cells[source.target], list(source.classes))
    hashes = (matrix @ np.random.default_rng(0).random(matrix.shape[1])).view(np.uint64)
    distinct, groups = np.unique(hashes, return_inverse=True)
    natural = min(len(distinct), matrix.shape[1]) < _FEW_DISTINCT
    if options.group:
        groups = np.unique(group_hashes(source.table, options.group), return_inverse=True)[1]
    elif natural:
        groups = np.arange(len(y))
    splits = stratified_splits(y, groups, len(y), options.seed, matrix.nnz)
    validation = Validation(Scheme(len(y), options.seed, options.group), splits, hashes, natural)
    return Prepared(source, columns, [], X, y, validation, [], weighting)
