"""All of a table's encoders, and the matrices ("views") that the algorithms take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, cast

import numpy as np
from scipy import sparse

from selector.model.columns.column import Coded, Values
from selector.model.features.categories import CategoryEncoder
from selector.model.features.numbers import NumberEncoder, date_parts
from selector.model.features.text import TextEncoder

# plain: scaled numbers, one-hot categories and TF-IDF. curved: also splines. crossed: also pairs of bins.
# counts: nothing negative, for Naive Bayes. words: the same without numbers. compact: narrow, for distances.
View = Literal["plain", "curved", "crossed", "counts", "words", "compact"]
Matrix = Any  # a NumPy array or a SciPy CSR array

_MOST_WEIGHTS = 15_000_000  # features times classes
_MOST_TERMS = 300_000
_COMPACT_LEVELS = 40
_COMPACT_WORDS = 100
_COMPACT_WORDS_ALONE = 1_000


@dataclass
class Encoder:
    """`kinds` has one entry for each used column; a column's number is its position there."""

    kinds: list[str]
    numbers: NumberEncoder
    categories: list[CategoryEncoder]
    texts: list[TextEncoder]
    table_weight: float = 1.0  # of the other columns beside TF-IDF, whose single features are small
    given_scale: np.ndarray | None = None  # set when the input is a ready sparse matrix

    def columns_of(self, kind: str) -> list[int]:
        return [column for column, own in enumerate(self.kinds) if own == kind]

    @property
    def number_sources(self) -> np.ndarray:
        """The column behind each scaled number."""
        columns = np.array(self.columns_of("number") + sorted(self.columns_of("date") * 4), dtype=int)
        return np.concatenate([columns, columns[self.numbers.flagged]])

    def encode(self, values: Sequence[Values] | sparse.csr_array) -> "Features":
        if sparse.issparse(values):
            given = sparse.csr_array(values @ sparse.diags_array(self.given_scale), dtype=np.float32)
            return Features(self, np.zeros((given.shape[0], 0), dtype=np.float32), [], [], given)
        texts = [cast(Coded, values[column]) for column in self.columns_of("text")]
        counts = [encoder.count(text.keys)[text.codes] for encoder, text in zip(self.texts, texts, strict=True)]
        return self._features(values, _stack_numbers(self.kinds, values), counts)

    def _features(self, values: Sequence[Values], numbers: np.ndarray, counts: list[sparse.csr_array]) -> "Features":
        columns = zip(self.categories, self.columns_of("category"), strict=True)
        levels = [encoder.encode(cast(Coded, values[column])) for encoder, column in columns]
        return Features(self, self.numbers.scale(numbers), levels, counts)

    def state(self) -> dict[str, Any]:
        return {
            "kinds": self.kinds,
            "numbers": vars(self.numbers),
            "categories": [{"levels": one.levels, "rare": one.rare} for one in self.categories],
            "texts": [{"words": t.words, "pairs": t.pairs, "grams": t.grams, "idf": t.idf} for t in self.texts],
            "table_weight": self.table_weight,
            "given_scale": self.given_scale,
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Encoder":
        categories = [CategoryEncoder(**one) for one in state["categories"]]
        texts = [TextEncoder(**one) for one in state["texts"]]
        numbers = NumberEncoder(**state["numbers"])
        return cls(state["kinds"], numbers, categories, texts, state["table_weight"], state["given_scale"])


def _stack_numbers(kinds: Sequence[str], values: Sequence[Values]) -> np.ndarray:
    def of_kind(wanted: str) -> list[Any]:
        return [column for kind, column in zip(kinds, values, strict=True) if kind == wanted]

    columns = of_kind("number") + [part for dates in of_kind("date") for part in date_parts(dates)]
    return np.array(columns).T if columns else np.zeros((len(values[0]), 0))


def fit_features(
    kinds: list[str], values: Sequence[Values] | sparse.csr_array, classes: int, total_rows: int, is_text: bool
) -> "Features":
    """Fit the encoders on `values`, which are all `total_rows` rows or a sample, and encode them."""
    if not isinstance(values, Sequence):
        largest = abs(values).max(axis=0).toarray().ravel()
        no_numbers = NumberEncoder.fit(np.zeros((1, 0)), 1)
        return Encoder([], no_numbers, [], [], 1.0, 1 / np.maximum(largest, 1).astype(float)).encode(values)
    numbers = _stack_numbers(kinds, values)
    encoder = Encoder(kinds, NumberEncoder.fit(numbers, total_rows), [], [], 0.25 if is_text else 1.0)
    most = max(_MOST_WEIGHTS // classes, 1_500)
    counts = []
    for kind, column in zip(kinds, values, strict=True):
        if kind == "category":
            levels = max(most // kinds.count("category"), 30)
            encoder.categories.append(CategoryEncoder.fit(cast(Coded, column), levels))
        elif kind == "text":
            text = cast(Coded, column)
            fitted, by_key = TextEncoder.fit(text.keys, max(min(most, _MOST_TERMS) // kinds.count("text"), 300))
            encoder.texts.append(fitted)
            counts.append(by_key[text.codes])
    return encoder._features(values, numbers, counts)


@dataclass
class _Block:
    """Features with one entry a row: `weight` at `position`, or at each of several such pairs."""

    column: int
    width: int
    entries: list[tuple[Any, Any]]


@dataclass
class Features:
    encoder: Encoder
    scaled: np.ndarray
    levels: list[np.ndarray]
    counts: list[sparse.csr_array]
    given: sparse.csr_array | None = None
    _views: dict[str, Matrix] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.scaled)

    @property
    def entries(self) -> int:
        """Of the plain view, without building it."""
        if self.given is not None:
            return self.given.nnz
        return self.scaled.size + len(self) * len(self.levels) + sum(counts.nnz for counts in self.counts)

    def take(self, rows: np.ndarray | slice) -> "Features":
        levels, counts = [one[rows] for one in self.levels], [one[rows] for one in self.counts]
        return Features(
            self.encoder, self.scaled[rows], levels, counts, None if self.given is None else self.given[rows]
        )

    def forget_views(self) -> None:
        self._views.clear()

    def matrix(self, view: View) -> Matrix:
        if view not in self._views:
            self._views[view] = self._build(view)
        return self._views[view]

    def sources(self, view: View) -> np.ndarray:
        """The column behind each feature of a view. Texts come last, in order."""
        if self.given is not None:
            return np.zeros(self.given.shape[1], dtype=int)
        none = self.take(slice(0, 0))
        parts = [] if view in ("counts", "words") else [self.encoder.number_sources]
        parts += [np.full(block.width, block.column) for block in none._blocks(view)]
        widths = self.text_widths(view)
        parts += [np.full(width, column) for column, width in zip(self.encoder.columns_of("text"), widths, strict=True)]
        return np.concatenate([*parts, np.zeros(0, dtype=int)])

    def text_widths(self, view: View) -> list[int]:
        """How many of each text's features, from the first, a view holds."""
        if view == "compact":
            most = _COMPACT_WORDS if len(self.encoder.kinds) > 2 * len(self.counts) else _COMPACT_WORDS_ALONE
            return [min(len(text.words), most) for text in self.encoder.texts]
        return [text.first_gram if view in ("counts", "words") else text.width for text in self.encoder.texts]

    def _blocks(self, view: View) -> Iterator[_Block]:
        numbers, sources = self.encoder.numbers, self.encoder.number_sources
        if view in ("curved", "crossed", "counts"):
            positions = numbers.positions(self.scaled)
            for column, knots, position in zip(numbers.bent, numbers.knots, positions, strict=True):
                left = np.minimum(position.astype(np.int32), len(knots) - 2)
                past = position - left.astype(np.float32)
                yield _Block(sources[column], len(knots), [(left, 1 - past), (left + 1, past)])
            for first, second in numbers.pairs if view == "crossed" else []:
                across = len(numbers.knots[second])
                cell = np.rint(positions[first]) * across + np.rint(positions[second])
                yield _Block(sources[numbers.bent[first]], len(numbers.knots[first]) * across, [(cell, 1)])
        if view == "counts":
            for column in sorted(set(range(self.scaled.shape[1])) - set(numbers.bent)):
                yield _Block(sources[column], 2, [(self.scaled[:, column] > 0, 1)])
        columns = self.encoder.columns_of("category")
        for column, encoder, levels in zip(columns, self.encoder.categories, self.levels, strict=True):
            width = min(encoder.width, _COMPACT_LEVELS) if view == "compact" else encoder.width
            yield _Block(column, width, [(np.minimum(levels, width - 1), 1)])

    def _build(self, view: View) -> Matrix:
        if self.given is not None:
            return abs(self.given) if view in ("counts", "words") else self.given
        numbers = self.scaled[:, :0] if view in ("counts", "words") else self.scaled
        blocks = list(self._blocks(view))
        if not blocks and not self.counts and numbers.shape[1]:
            return numbers
        parts = [_assemble(numbers, blocks)]
        if view not in ("counts", "words"):
            parts[0].data *= self.encoder.table_weight
        for text, counts, width in zip(self.encoder.texts, self.counts, self.text_widths(view), strict=True):
            if view in ("counts", "words"):
                present = counts[:, :width]
                parts.append(
                    sparse.csr_array((np.ones_like(present.data), present.indices, present.indptr), present.shape)
                )
            else:
                parts.append(text.weigh(counts) if width == text.width else text.weigh(counts)[:, :width])
        parts = [part for part in parts if part.shape[1]] or parts[:1]
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")


def _assemble(numbers: np.ndarray, blocks: list[_Block]) -> sparse.csr_array:
    """Every row has the same number of entries, so the CSR arrays can be filled directly."""
    rows, offset = numbers.shape
    slots = offset + sum(len(block.entries) for block in blocks)
    indices, data = np.empty((slots, rows), dtype=np.int32), np.empty((slots, rows), dtype=np.float32)
    indices[:offset], data[:offset] = np.arange(offset)[:, None], numbers.T
    slot = offset
    for block in blocks:
        for position, weight in block.entries:
            indices[slot], data[slot] = position + offset, weight
            slot += 1
        offset += block.width
    starts = np.arange(rows + 1, dtype=np.int32) * slots
    matrix = sparse.csr_array((data.T.ravel(), indices.T.ravel(), starts), shape=(rows, offset))
    matrix.eliminate_zeros()
    return matrix
