"""Turn a new file's batches into features for a model, and note everything that did not fit."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from selector.errors import ClassifyError, listing, quote
from selector.model.columns.column import Coded, Values
from selector.model.columns.parser import Misfits, NewFileParser, match_columns
from selector.model.features.encoder import Features
from selector.model.model import Model
from selector.report import Notice
from selector.tables.dataset import Dataset
from selector.tables.table import LINE_BITS, Table, find_column


@dataclass
class Findings:
    """What was noticed in some rows. Findings add up across batches and workers."""

    misfits: Misfits = field(default_factory=Misfits)
    guesses: dict[str, Notice] = field(default_factory=dict)
    histograms: np.ndarray | float = 0.0

    def merge(self, other: "Findings") -> None:
        self.misfits.merge(other.misfits)
        self.guesses |= other.guesses
        self.histograms = self.histograms + other.histograms

    def notices(self, model: Model, describe: Callable[[int], str]) -> list[Notice]:
        notices = [*self.guesses.values(), *self.misfits.notices(model.used, describe)]
        if model.profile and isinstance(self.histograms, np.ndarray):
            notices += model.profile.notices(self.histograms, model.used)
        return notices


@dataclass
class Parsed:
    table: Table
    cells: list[pa.ChunkedArray]
    values: list[Values]
    findings: Findings

    def encode(self, model: Model) -> Features:
        """Independent of other batches, so it can run on another thread."""
        features = model.encoder.encode(self.values)
        for column, category in zip(model.encoder.columns_of("category"), model.encoder.categories, strict=True):
            values = self.values[column]
            assert isinstance(values, Coded)
            unseen = category.unseen_rows(values)
            self.findings.misfits.add(model.used[column].name, unseen, self.cells[column], self.table.places)
        if model.profile:
            self.findings.histograms = model.profile.count(self.values, features)
        return features


def parse_with(parser: NewFileParser, table: Table) -> Parsed:
    parser.misfits = Misfits()
    values = parser.parse(table)
    return Parsed(table, parser.cells(table), values, Findings(parser.misfits, dict(parser.guesses)))


class Intake:
    """Parses batches in order, since early rows settle how later ones are read."""

    def __init__(self, model: Model, dataset: Dataset) -> None:
        if model.encoder.given_scale is not None:
            raise ClassifyError(
                "This model was fitted on a sparse matrix, so it has no columns to read. Use it from Python."
            )
        self.model = model
        self.dataset = dataset
        positions = model.layout["names"]
        if not dataset.has_header and not model.layout["header"] and len(dataset.names) > len(positions):
            raise ClassifyError(
                f"{dataset.title} has no header and {len(dataset.names)} columns, but the model was fitted on "
                f"{len(positions)} with the target, so they cannot be matched. Remove the extra ones, or add a "
                f"header that names {listing(column.name for column in model.used)}."
            )
        self.part, self.parser = 0, self._new_parser(0)

    def _new_parser(self, part: int) -> NewFileParser:
        data = self.dataset
        delimiter = data.about.get("delimiter")
        return NewFileParser(self.model.columns, data.names, data.files[part], data.has_header, delimiter, data.options)

    def parse(self, table: Table, by_part: bool = True) -> Parsed:
        if by_part and (part := int(table.places[0]) >> LINE_BITS) != self.part:
            self.part, self.parser = part, self._new_parser(part)
        return parse_with(self.parser, table)

    def notices(self, findings: Findings) -> list[Notice]:
        return self.dataset.notices + findings.notices(self.model, self.dataset.describe)

    def label_column(self, asked: str | None = None) -> str:
        name, names = self.model.report["target"], self.dataset.names
        if asked is not None:
            return find_column(asked, names, "--target")
        try:
            return names[match_columns([name], names, self.dataset.title)[0]]
        except ClassifyError:
            raise ClassifyError(
                f"{self.dataset.title} has no column {quote(name)} with the true labels. "
                "Add it, or name the column that holds them with --target."
            ) from None
