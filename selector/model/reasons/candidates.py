"""What may be named as a reason: a row's cells, words and combinations of columns, each with its push.

There are several for each row, so each distinct phrase is worded only once. The forms `column = cell` and
`column: word` are notation, and the same in every language.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from selector.messages import reasons as phrases
from selector.messages.wording import shorten
from selector.model.answers import Inputs
from selector.model.columns.cells import LONGEST_VALUE, as_strings
from selector.model.columns.column import Column
from selector.model.features.base import Encoded
from selector.model.features.embeddings import TextEmbedder
from selector.model.features.interactions import Interactions
from selector.model.features.terms import TermCounter
from selector.model.features.text_length import TextLength
from selector.model.features.tokens import is_readable
from selector.model.learners.base import Contributions
from selector.model.model import Model
from selector.model.reasons.interactions import describe_cell
from selector.model.reasons.quoting import TypedText
from selector.model.reasons.rounding import round_cell
from selector.model.reasons.words import word_contributions

_SHOWN_CHARACTERS = 40
_SMALLEST_SHOWN = 0.005  # in log-odds; a smaller one would print as +0.00

Candidate = tuple[float, str]  # how far something pushes a row towards its class, and what that is


def strongest(candidates: list[Candidate], count: int, scale: float) -> list[Candidate]:
    """Those worth showing, in order, with their pushes in log-odds."""
    candidates.sort(key=lambda candidate: -candidate[0])
    return [(push * scale, phrase) for push, phrase in candidates[:count] if push * scale >= _SMALLEST_SHOWN]


def _as_typed(model: Model, inputs: Inputs, column: int) -> list[str]:
    """A column's cells. A place in a vector has only its own number."""
    if model.columns[column].length:
        return ["" if np.isnan(number) else str(number).removesuffix(".0") for number in inputs.values[column].tolist()]
    assert inputs.rows is not None
    return as_strings(inputs.rows.column(column)).to_pylist()


def _whole_text_phrases(model: Model) -> dict[int, str]:
    """By column: what a text adds beside its words."""
    names = [column.name for column in model.columns]
    blocks = [block for learner, _ in model.learner.members for block, _ in learner.features.weighted]
    if any(isinstance(block, TextLength) for block in blocks):
        return {column: str(phrases.LengthOf(column=names[column])) for column in model.encoders[TermCounter].sources}
    return {column: str(phrases.MeaningOf(column=names[column])) for column in model.encoders[TextEmbedder].sources}


class _Cells:
    """The cells of some columns, as they were typed and as a reason names them."""

    def __init__(self, model: Model, inputs: Inputs, columns: set[int]) -> None:
        self.typed = {column: _as_typed(model, inputs, column) for column in columns}
        self._names = [column.name for column in model.columns]
        self._numbers = {column: inputs.values[column] for column in columns if model.columns[column].kind == "number"}
        self._whole_texts = _whole_text_phrases(model)
        self._when_empty: dict[int, str] = {}

    def describe(self, column: int, row: int) -> str:
        cell = self.typed[column][row]
        if column in self._whole_texts and cell.strip():
            return self._whole_texts[column]
        if column in self._numbers:
            cell = round_cell(cell[:LONGEST_VALUE], self._numbers[column][row])
        cell = " ".join(cell[: 2 * _SHOWN_CHARACTERS].split())
        if cell:
            return f"{self._names[column]} = {shorten(cell, _SHOWN_CHARACTERS)}"
        if column not in self._when_empty:
            self._when_empty[column] = str(phrases.EmptyCell(column=self._names[column]))
        return self._when_empty[column]


def find_candidates(
    model: Model, inputs: Inputs, classes: np.ndarray, count: int, rows: np.ndarray | None = None, against: bool = False
) -> Iterator[list[Candidate]]:
    """For all rows or the given `rows`: what pushes each towards its entry in `classes`, or else `against` it."""
    X = inputs.X if rows is None else inputs.X.take(rows)
    if rows is None:
        rows = np.arange(len(X))
    contributions = model.learner.contributions(X, classes)
    if against:
        contributions = _reversed(contributions)
    _add_codes_to_their_columns(contributions)
    combinations = _combinations(model, contributions)
    words = _words(model, inputs, rows, X, contributions)
    leading = np.argsort(-contributions.columns, axis=1, kind="stable")[:, :count]
    cells = _Cells(model, inputs, {*np.unique(leading).tolist(), *words})
    for position, (row, columns) in enumerate(zip(rows.tolist(), leading.tolist(), strict=True)):
        candidates = [(contributions.columns[position, column], cells.describe(column, row)) for column in columns]
        for column, pushes_by_row in words.items():
            quoted = _quoted_words(pushes_by_row[position], cells.typed[column][row], model.columns[column])
            candidates += islice(quoted, count)
        yield candidates + combinations[position]


def _reversed(contributions: Contributions) -> Contributions:
    terms = [-pushes for pushes in contributions.terms]
    interactions = [(block, -pushes) for block, pushes in contributions.interactions]
    return Contributions(-contributions.columns, terms, interactions)


def _words(
    model: Model, inputs: Inputs, rows: np.ndarray, X: Encoded, contributions: Contributions
) -> dict[int, list[dict[str, float]]]:
    """By text column and row of `X`: each known word with its push. It is empty if the learner takes texts whole."""
    counter = model.encoders[TermCounter]
    texts = zip(contributions.terms, counter.sources, counter.vocabularies, X[TermCounter], strict=False)
    return {
        column: word_contributions(vocabulary, inputs.values[column].strings(rows), counts, terms)
        for terms, column, vocabulary, counts in texts
    }


def _quoted_words(pushes: dict[str, float], cell: str, column: Column) -> Iterator[Candidate]:
    """The strongest first."""
    text = TypedText(cell, column)
    for word in sorted(filter(is_readable, pushes), key=lambda word: -pushes[word]):
        typed = text.quote(word)
        if typed:
            yield pushes[word], f"{column.name}: {typed}"


def _is_a_code(block: Interactions) -> np.ndarray:
    """For each feature, whether its grid has one axis: a number that acts as a code, which is no combination."""
    by_grid = np.array([len(grid.axes) == 1 for grid in block.state.grids], dtype=bool)
    return by_grid[block.grid_of]


def _add_codes_to_their_columns(contributions: Contributions) -> None:
    for block, pushes in contributions.interactions:
        entries = pushes.tocoo()
        is_a_code = _is_a_code(block)[entries.col]
        rows = entries.row[is_a_code]
        columns = block.sources[entries.col[is_a_code]]
        np.add.at(contributions.columns, (rows, columns), entries.data[is_a_code].astype(contributions.columns.dtype))


def _combinations(model: Model, contributions: Contributions) -> dict[int, list[Candidate]]:
    """By row: the combinations of columns that push it towards its class."""
    by_row = defaultdict(list)
    for block, pushes in contributions.interactions:
        entries = pushes.tocoo()
        is_shown = ~_is_a_code(block)[entries.col] & (entries.data > 0)
        rows = entries.row[is_shown].tolist()
        features = entries.col[is_shown].tolist()
        described = {
            feature: str(describe_cell(block, feature, model.encoders, model.state.choices))
            for feature in set(features)
        }
        for row, feature, push in zip(rows, features, entries.data[is_shown].tolist(), strict=True):
            by_row[row].append((push, described[feature]))
    return by_row
