"""Texts as counts of terms, and from those as TF-IDF or as the presence of words."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from selector.model.columns.column import Column, positions_of
from selector.model.columns.values import Values
from selector.model.features.base import Block, Blocks, ColumnEncoder, Encoded, Encoders, feature_budget
from selector.model.features.vocabulary import Vocabulary
from selector.model.saved import Count, Saved, require
from selector.util.workers import gen_batches

_MAX_TERMS = 300_000  # of all texts together
_MIN_TERMS = 300  # of each
MIN_DF = 2  # texts that a pair of words or an n-gram must occur in
# Among fewer texts than both of these, even a term that occurs once is worth keeping.
_FEW_TEXTS = 2_000
_FEW_TEXTS_A_CLASS = 100
_COMMON_WORDS_BESIDE_A_TABLE = 100
_COMMON_WORDS_ALONE = 1_000
_BATCH_TEXTS = 500  # weighing takes several times the memory of the result, which then fits in the processor's cache


class TermCounter(ColumnEncoder):
    """For each text column, a matrix of rows by terms. A text that repeats is counted once."""

    class State(Saved, frozen=True, tag="term-counter"):
        columns: list[Vocabulary.State]

    def __init__(self, state: State, columns: Sequence[Column]) -> None:
        self.state = state
        self.sources = positions_of(columns, "text")
        require(len(state.columns) == len(self.sources), "vocabularies")
        self.vocabularies = [Vocabulary(saved) for saved in state.columns]

    @classmethod
    def fit_transform(cls, columns: Sequence[Column], values: Sequence[Values], n_classes: int) -> tuple[Self, list]:
        texts = [values[column] for column in positions_of(columns, "text")]
        max_terms = max(min(feature_budget(n_classes), _MAX_TERMS) // max(len(texts), 1), _MIN_TERMS)
        states = []
        counts = []
        for text in texts:
            min_df = 1 if len(text.categories) < min(_FEW_TEXTS_A_CLASS * n_classes, _FEW_TEXTS) else MIN_DF
            vocabulary, distinct_counts = Vocabulary.fit_transform(text.categories, max_terms, min_df)
            states.append(vocabulary.state)
            counts.append(_by_row(distinct_counts, text.codes))
        return cls(cls.State(states), columns), counts

    def transform(self, values: Sequence[Values]) -> list[sparse.csr_array]:
        texts = zip(self.vocabularies, self.sources, strict=True)
        return [
            _by_row(vocabulary.transform(values[column].categories), values[column].codes)
            for vocabulary, column in texts
        ]


def _by_row(distinct_counts: sparse.csr_array, codes: np.ndarray) -> sparse.csr_array:
    """The counts of each row's text. Where no text repeats, they need no copy."""
    is_in_order = np.array_equal(codes, np.arange(distinct_counts.shape[0]))
    return distinct_counts if is_in_order else distinct_counts[codes]


def _side_by_side(matrices: list[sparse.csr_array]) -> sparse.csr_array:
    return matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")


def _row_sums(entries: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(lengths))
    filled = np.flatnonzero(lengths)
    sums[filled] = np.add.reduceat(entries, (lengths.cumsum() - lengths)[filled], dtype=float)
    return sums


def _tf_idf_weights(counts: np.ndarray, terms: np.ndarray, lengths: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """The entries of some rows, which have `lengths` of them each."""
    weights = (1 + np.log(counts)) * vocabulary.state.idf.take(terms)
    # A row has two halves, its words with their pairs and its n-grams, and each is normalised by itself.
    is_ngram = terms >= vocabulary.first_ngram
    squares = np.square(weights)
    word_norms = np.sqrt(_row_sums(squares * ~is_ngram, lengths))
    ngram_norms = np.sqrt(_row_sums(squares * is_ngram, lengths)) / vocabulary.ngram_weight
    norms = np.array([word_norms, ngram_norms], dtype=np.float32)
    weights /= np.where(is_ngram, norms[1].repeat(lengths), norms[0].repeat(lengths))
    return weights


def _tf_idf(counts: sparse.csr_array, vocabulary: Vocabulary) -> sparse.csr_array:
    """`TfidfTransformer(sublinear_tf=True)`, which a model must answer without, once for words and once for n-grams."""
    weights = np.empty(counts.nnz, dtype=np.result_type(counts.data, vocabulary.state.idf))
    for rows in gen_batches(counts.shape[0], _BATCH_TEXTS):
        starts = counts.indptr[rows.start : rows.stop + 1]
        entries = slice(starts[0], starts[-1])
        weights[entries] = _tf_idf_weights(counts.data[entries], counts.indices[entries], np.diff(starts), vocabulary)
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


class TfIdf(Block):
    """Each text's terms, weighted by their rarity and scaled to unit length."""

    class State(Saved, frozen=True, tag="tf-idf"):
        max_words: Count | None = None  # None for all terms

    def __init__(self, state: State, encoders: Encoders) -> None:
        self.state = state
        counter = encoders[TermCounter]
        self.term_widths = [
            vocabulary.width if state.max_words is None else min(len(vocabulary.words), state.max_words)
            for vocabulary in counter.vocabularies
        ]
        self.sources = np.repeat(np.array(counter.sources, dtype=int), self.term_widths)

    def transform(self, X: Encoded) -> sparse.csr_array:
        matrices = []
        vocabularies = X.encoders[TermCounter].vocabularies  # a fold's rows bring the weights of that fold
        for counts, vocabulary, width in zip(X[TermCounter], vocabularies, self.term_widths, strict=True):
            weighted = _tf_idf(counts, vocabulary)
            matrices.append(weighted if width == vocabulary.width else weighted[:, :width])
        return _side_by_side(matrices)


class CommonWords(TfIdf):
    """Few enough features for distances and trees."""

    @classmethod
    def fit(cls, X: Encoded, total_rows: int, earlier: Blocks) -> Self:
        is_mostly_table = len(X.encoders.columns) > 2 * len(X[TermCounter])
        max_words = _COMMON_WORDS_BESIDE_A_TABLE if is_mostly_table else _COMMON_WORDS_ALONE
        return cls(cls.State(max_words), X.encoders)


class WordPresence(Block):
    """1 for each word or pair that a text holds. Naive Bayes would count a word again in each of its n-grams."""

    class State(Saved, frozen=True, tag="word-presence"):
        pass

    def __init__(self, state: State, encoders: Encoders) -> None:
        self.state = state
        counter = encoders[TermCounter]
        self.term_widths = [vocabulary.first_ngram for vocabulary in counter.vocabularies]
        self.sources = np.repeat(np.array(counter.sources, dtype=int), self.term_widths)

    def transform(self, X: Encoded) -> sparse.csr_array:
        present = [counts[:, :width] for counts, width in zip(X[TermCounter], self.term_widths, strict=True)]
        for counts in present:
            counts.data = np.ones_like(counts.data)
        return _side_by_side(present)
