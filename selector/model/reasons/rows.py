"""Each row's reasons for its prediction."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pyarrow as pa

from selector.algorithms.base import Learner
from selector.algorithms.knn import Neighbours
from selector.model.columns.column import Coded, Values
from selector.model.features.encoder import Features
from selector.model.reasons.words import is_readable, word_effects
from selector.tables.table import as_strings

_SHOWN_CHARACTERS = 40


def nearest_rows(
    learner: Neighbours, features: Features, count: int, row_names: Sequence[str], labels: Sequence[str]
) -> list[list[str]]:
    rows, classes = learner.nearest_rows(features, count)
    return [
        [f"near {row_names[row]} ({labels[own]})" for row, own in zip(found, owns, strict=True)]
        for found, owns in zip(rows.tolist(), classes.tolist(), strict=True)
    ]


def strongest_effects(
    learner: Learner,
    features: Features,
    chosen: np.ndarray,
    count: int,
    names: Sequence[str],
    cells: Sequence[pa.ChunkedArray],
    values: Sequence[Values],
    scale: float,
) -> list[list[str]]:
    """What pushed each row most towards its chosen class; `scale` turns scores into log-odds."""
    effects = learner.effects(features, chosen)
    strongest = np.argsort(-effects.columns, axis=1, kind="stable")[:, :count]
    typed = {column: as_strings(cells[column]).to_pylist() for column in np.unique(strongest).tolist()}
    candidates = [
        [(effects.columns[row, column], _cell(names[column], typed[column][row])) for column in columns]
        for row, columns in enumerate(strongest.tolist())
    ]
    for number, terms in enumerate(effects.terms):
        column = features.encoder.columns_of("text")[number]
        text = cast(Coded, values[column])
        documents = [text.keys[code] for code in text.codes]
        found = word_effects(features.encoder.texts[number], documents, features.counts[number], terms)
        for row, words in zip(candidates, found, strict=True):
            row += [(push, f"{names[column]}: {word}") for word, push in words.items() if is_readable(word)]
    return [
        [
            f"{what} ({push * scale:+.2f})"
            for push, what in sorted(row, key=lambda c: -c[0])[:count]
            if push * scale >= 0.005
        ]
        for row in candidates
    ]


def _cell(name: str, cell: str) -> str:
    cell = " ".join(cell[: 2 * _SHOWN_CHARACTERS].split())
    shown = cell if len(cell) <= _SHOWN_CHARACTERS else cell[: _SHOWN_CHARACTERS - 1] + "…"
    return f"{name} = {shown}" if cell else f"{name} is empty"
