"""One text column's terms: words, pairs of words, and character n-grams within words.

`CountVectorizer` counts the same terms, but can take longer than the whole fit, and a model answers without it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from selector.model.columns.characters import code_points
from selector.model.features.counting import KeyIndex, count_cells, stack_rows
from selector.model.features.tokens import Tokens, tokenize
from selector.model.saved import Saved, check_floats, check_hashes, check_indices, require
from selector.util.workers import gen_batches

_NGRAM_SIZES = range(3, 5)
_MAX_WORD_CHARACTERS = 30  # that a word's n-grams come from
_HASH_BASE = np.uint64(0x100000001B3)
_KINDS_OF_TERM = 3  # each gets an even share of the terms that those before it left
_MANY_DIGITS = r"(\d\D*){5}"
_COMMON_CODE_TEXTS = 5  # a word of many digits in so many texts is a shared code, and nobody's id
_BATCH_DOCUMENTS = 500  # that are counted together, in the processor's cache
_MAX_IDF = 50
_MIN_NGRAM_WEIGHT = 0.01


def _hash_ngrams(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's word and hash. Every distinct word is cut once, however often it occurs."""
    long_enough = np.flatnonzero(pc.utf8_length(words).to_numpy() > 1)
    cut = pc.utf8_slice_codeunits(words.take(long_enough), 0, _MAX_WORD_CHARACTERS)
    padded = f" {'  '.join(cut.to_pylist())} " if len(cut) else ""  # a space on either side of each word
    points = code_points(padded).astype(np.uint64)
    owner = np.repeat(long_enough.astype(np.int32), pc.utf8_length(cut).to_numpy() + 2)
    owners = []
    hashes = []
    rolling = points
    for size in range(2, _NGRAM_SIZES.stop):
        rolling = rolling[:-1] * _HASH_BASE + points[size - 1 :]
        if size in _NGRAM_SIZES:
            inside = owner[: len(rolling)] == owner[size - 1 :]
            owners.append(owner[: len(rolling)][inside])
            hashes.append(rolling[inside])
    return np.concatenate(owners), np.concatenate(hashes)


def _pair_keys(words: np.ndarray, documents: np.ndarray, n_words: int) -> np.ndarray:
    """For each token with the next: one number for the two, or -1 unless both are known and in one document."""
    is_pair = (documents[:-1] == documents[1:]) & (words[:-1] >= 0) & (words[1:] >= 0)
    return np.where(is_pair, words[:-1] * n_words + words[1:], -1)


def _factorize(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    encoded = pc.dictionary_encode(pa.array(keys))
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()


def _count(rows: np.ndarray, terms: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Rows by terms: how often each occurs. A term of -1 is left out."""
    known = np.flatnonzero(terms >= 0)
    return count_cells(rows.take(known), terms.take(known), shape)


def _once_each(counts: sparse.csr_array) -> sparse.csr_array:
    """The same matrix, with an entry of 1 for each occurrence."""
    repeats = counts.data.astype(np.int32)
    starts = np.append(0, repeats.cumsum()).astype(np.int32).take(counts.indptr)
    columns = counts.indices.repeat(repeats)
    return sparse.csr_array((np.ones(len(columns), dtype=np.int8), columns, starts), shape=counts.shape)


def _commonest(frequency: np.ndarray, min_df: int, max_features: int) -> np.ndarray:
    order = np.argsort(-frequency, kind="stable")[:max_features]
    return order[frequency[order] >= min_df]


def _may_be_ids(words: pa.Array, frequency: np.ndarray) -> np.ndarray:
    """A rare word of many digits is somebody's number. The model must not keep it, and could hardly learn from it."""
    has_many_digits = pc.match_substring_regex(words, _MANY_DIGITS).to_numpy(zero_copy_only=False)
    return has_many_digits & (frequency < _COMMON_CODE_TEXTS)


def _idf(counts: sparse.csr_array) -> np.ndarray:
    from sklearn.feature_extraction.text import TfidfTransformer

    return TfidfTransformer().fit(counts).idf_ if counts.shape[1] else np.zeros(0, dtype=np.float32)


@dataclass
class Occurrences:
    """Where a batch's tokens fall in the vocabulary; -1 is outside it."""

    tokens: Tokens
    words: np.ndarray  # for each token
    pairs: np.ndarray  # for each token with the next one
    ngrams: sparse.csr_array  # distinct tokens by n-grams


class Vocabulary:
    """Terms are numbered: the words, commonest first, then the pairs, then the n-grams."""

    class State(Saved, frozen=True):
        words: list[str]
        pairs: np.ndarray  # first word * len(words) + second word
        ngrams: np.ndarray  # hashes
        idf: np.ndarray

    def __init__(self, state: State) -> None:
        self.state = state
        self.words = state.words
        require(all(state.words), "words")
        check_indices(state.pairs, None, below=len(state.words) ** 2)
        check_hashes(state.ngrams)
        self.first_ngram = len(state.words) + len(state.pairs)
        self.width = self.first_ngram + len(state.ngrams)
        check_floats(state.idf, self.width, low=1, high=_MAX_IDF)

    @classmethod
    def fit_transform(
        cls, documents: list[str], max_features: int, min_df: int = 2
    ) -> tuple["Vocabulary", sparse.csr_array]:
        """`min_df` is for pairs and n-grams."""
        tokens = tokenize(documents)
        rows = tokens.documents
        n_documents = len(documents)
        n_distinct = len(tokens.words)
        by_word = _count(rows, tokens.ids, (n_documents, n_distinct))
        frequency = np.bincount(by_word.indices, minlength=n_distinct)
        frequency_without_ids = np.where(_may_be_ids(tokens.words, frequency), 0, frequency)
        words = _commonest(frequency_without_ids, 1, max_features // _KINDS_OF_TERM)
        positions = np.full(n_distinct, -1, dtype=np.int64)
        positions[words] = np.arange(len(words))

        keys = _pair_keys(positions[tokens.ids], rows, len(words))
        codes, pairs = _factorize(keys)
        by_pair = _count(rows[:-1], np.where(keys < 0, -1, codes), (n_documents, len(pairs)))
        kept_pairs = _commonest(np.bincount(by_pair.indices), min_df, (max_features - len(words)) // 2)

        owners, hashes = _hash_ngrams(tokens.words)
        codes, ngrams = _factorize(hashes)
        by_ngram = _count(owners, codes, (n_distinct, len(ngrams)))
        # An n-gram of only one word repeats what that word's own feature says.
        is_shared = np.bincount(by_ngram.indices, minlength=len(ngrams)) >= min_df
        reach = np.where(is_shared, frequency @ by_ngram, 0)
        kept_ngrams = _commonest(reach, min_df, max_features - len(words) - len(kept_pairs))

        parts = [by_word[:, words], by_pair[:, kept_pairs], by_word @ by_ngram[:, kept_ngrams]]
        counts = sparse.hstack(parts, format="csr")
        spelled = tokens.words.take(words).to_pylist()
        return cls(cls.State(spelled, pairs[kept_pairs], ngrams[kept_ngrams], _idf(counts))), counts

    @cached_property
    def _lookups(self) -> tuple[dict[str, int], KeyIndex, KeyIndex]:
        words = {word: position for position, word in enumerate(self.words)}
        return words, KeyIndex(self.state.pairs), KeyIndex(self.state.ngrams)

    @cached_property
    def ngram_weight(self) -> float:
        """In Chinese, n-grams come only from stray Latin words, and must not count for half the text."""
        if not self.words:
            return 1.0
        frequency = np.exp(-self.state.idf[: len(self.words)])
        is_long = np.array([len(word) > 1 for word in self.words], dtype=bool)
        return max(float(np.sqrt(frequency[is_long].sum() / frequency.sum())), _MIN_NGRAM_WEIGHT)

    def locate(self, documents: list[str]) -> Occurrences:
        """Which terms each token is part of."""
        tokens = tokenize(documents)
        known_words, known_pairs, known_ngrams = self._lookups
        spelled = tokens.words.to_pylist()
        positions = np.fromiter(map(known_words.get, spelled, repeat(-1)), np.int32, len(spelled))
        words = positions.take(tokens.ids)
        pairs = known_pairs.find(_pair_keys(words.astype(np.int64), tokens.documents, len(self.words)))
        owners, hashes = _hash_ngrams(tokens.words)
        ngrams = _count(owners, known_ngrams.find(hashes), (len(tokens.words), len(self.state.ngrams)))
        return Occurrences(tokens, words, pairs, ngrams)

    def transform(self, documents: list[str]) -> sparse.csr_array:
        """Documents by terms: how often each occurs. A row's terms are in order, so they add up alike in any batch."""
        terms = self.locate(documents)
        ngrams = _once_each(terms.ngrams)
        if len(documents) <= _BATCH_DOCUMENTS:
            return self._count_terms(terms, ngrams, slice(0, len(documents)))
        parts = (self._count_terms(terms, ngrams, batch) for batch in gen_batches(len(documents), _BATCH_DOCUMENTS))
        most_terms = np.diff(ngrams.indptr) + 2  # of each distinct token: its n-grams, itself, and a pair
        max_entries = int(most_terms.take(terms.tokens.ids).sum(dtype=np.int64))
        return stack_rows(parts, (len(documents), self.width), max_entries)

    def _count_terms(self, terms: Occurrences, ngrams: sparse.csr_array, documents: slice) -> sparse.csr_array:
        """Some of the documents by terms. `ngrams` has an entry for each n-gram of each distinct token."""
        starts = terms.tokens.starts[documents.start : documents.stop + 1]
        tokens = slice(starts[0], starts[-1])
        all_rows = np.arange(len(starts) - 1, dtype=np.int32)
        token_rows = all_rows.repeat(np.diff(starts))
        by_token = ngrams[terms.tokens.ids[tokens]]
        rows = [all_rows.repeat(np.diff(by_token.indptr[starts - starts[0]]))]
        columns = [by_token.indices + self.first_ngram]
        for positions, first_term in ((terms.words[tokens], 0), (terms.pairs[tokens], len(self.words))):
            known = np.flatnonzero(positions >= 0)
            rows.append(token_rows.take(known))
            columns.append(positions.take(known) + first_term)
        return count_cells(np.concatenate(rows), np.concatenate(columns), (len(all_rows), self.width))
