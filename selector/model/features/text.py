"""Text as TF-IDF of three kinds of term: tokens, pairs of tokens, and character n-grams within words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from selector.model.features.tokens import Tokens, code_points, tokenise

_GRAM_SIZES = range(3, 5)
_LONGEST_CUT = 30  # characters of a word that its n-grams come from
_HASH_BASE = np.uint64(0x100000001B3)


def _word_grams(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's word and hash. Every distinct word is cut once, however often it occurs."""
    long_enough = np.flatnonzero(pc.utf8_length(words).to_numpy() > 1)
    padded = [f" {word[:_LONGEST_CUT]} " for word in words.take(long_enough).to_pylist()]
    points = code_points("".join(padded)).astype(np.uint64)
    owner = np.repeat(long_enough.astype(np.int32), [len(word) for word in padded])
    owners, hashes, rolling = [], [], points
    for size in range(2, _GRAM_SIZES.stop):
        rolling = rolling[:-1] * _HASH_BASE + points[size - 1 :]
        if size in _GRAM_SIZES:
            inside = owner[: len(rolling)] == owner[size - 1 :]
            owners.append(owner[: len(rolling)][inside])
            hashes.append(rolling[inside])
    return np.concatenate(owners), np.concatenate(hashes)


def _find(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's position in `known`, or -1."""
    return pc.fill_null(pc.index_in(keys, value_set=pa.array(known)), -1).to_numpy()


def _number(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    encoded = pc.dictionary_encode(pa.array(keys))
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()


def _count(rows: np.ndarray, terms: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    known = terms >= 0
    ones = np.ones(int(known.sum()), dtype=np.float32)
    return sparse.csr_array((ones, (rows[known], terms[known])), shape=shape)


def _commonest(frequency: np.ndarray, least: int, most: int) -> np.ndarray:
    order = np.argsort(-frequency, kind="stable")[:most]
    return order[frequency[order] >= least]


@dataclass
class Terms:
    """Where a batch's tokens fall in the vocabulary; -1 is outside it."""

    tokens: Tokens
    words: np.ndarray  # for each token
    pairs: np.ndarray  # for each token with the next one
    grams: sparse.csr_array  # distinct tokens by n-grams


@dataclass
class TextEncoder:
    """Features are the words, commonest first, then the pairs, then the n-grams."""

    words: list[str]
    pairs: np.ndarray  # first word * len(words) + second word
    grams: np.ndarray  # hashes
    idf: np.ndarray

    @classmethod
    def fit(cls, documents: list[str], most: int) -> tuple["TextEncoder", sparse.csr_array]:
        """The encoder, and the counts of `documents` that fitting has worked out anyway."""
        tokens = tokenise(documents)
        rows, size, distinct = tokens.documents, len(documents), len(tokens.words)
        by_word = _count(rows, tokens.ids, (size, distinct))
        frequency = np.bincount(by_word.indices, minlength=distinct)
        words = _commonest(frequency, 1, most // 3)
        positions = np.full(distinct, -1, dtype=np.int64)
        positions[words] = np.arange(len(words))

        keys = _pair_keys(positions[tokens.ids], rows, len(words))
        numbers, pairs = _number(keys)
        by_pair = _count(rows[:-1], np.where(keys < 0, -1, numbers), (size, len(pairs)))
        kept_pairs = _commonest(np.bincount(by_pair.indices), 2, (most - len(words)) // 2)

        owners, hashes = _word_grams(tokens.words)
        numbers, grams = _number(hashes)
        by_gram = _count(owners, numbers, (distinct, len(grams)))
        # An n-gram of only one word repeats what that word's own feature says.
        reach = (frequency @ by_gram) * (np.bincount(by_gram.indices, minlength=len(grams)) > 1)
        kept_grams = _commonest(reach, 2, most - len(words) - len(kept_pairs))

        parts = [by_word[:, words], by_pair[:, kept_pairs], by_word @ by_gram[:, kept_grams]]
        counts = sparse.hstack(parts, format="csr")
        idf = 1 + np.log((1 + size) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))
        vocabulary = tokens.words.take(words).to_pylist()
        return cls(vocabulary, pairs[kept_pairs], grams[kept_grams], idf.astype(np.float32)), counts

    @property
    def width(self) -> int:
        return len(self.idf)

    @property
    def first_gram(self) -> int:
        return len(self.words) + len(self.pairs)

    @cached_property
    def _word_set(self) -> pa.Array:
        return pa.array(self.words, pa.string())

    def locate(self, documents: list[str]) -> Terms:
        tokens = tokenise(documents)
        positions = pc.fill_null(pc.index_in(tokens.words, value_set=self._word_set), -1).to_numpy()
        words = positions[tokens.ids]
        pairs = _find(self.pairs, _pair_keys(words.astype(np.int64), tokens.documents, len(self.words)))
        owners, hashes = _word_grams(tokens.words)
        grams = _count(owners, _find(self.grams, hashes), (len(tokens.words), len(self.grams)))
        return Terms(tokens, words, pairs, grams)

    def count(self, documents: list[str]) -> sparse.csr_array:
        terms = self.locate(documents)
        rows, size = terms.tokens.documents, len(documents)
        parts = [
            _count(rows, terms.words, (size, len(self.words))),
            _count(rows[:-1], terms.pairs, (size, len(self.pairs))),
            _count(rows, terms.tokens.ids, (size, len(terms.tokens.words))) @ terms.grams,
        ]
        counts = sparse.hstack(parts, format="csr")
        counts.sort_indices()  # a row's terms then add up in one order, whatever else is in the batch
        return counts

    def weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Sublinear TF-IDF. Tokens with their pairs, and n-grams, each get a length of their own."""
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        halves = np.repeat(2 * np.arange(counts.shape[0], dtype=np.int32), np.diff(counts.indptr))
        halves += counts.indices >= self.first_gram
        lengths = np.sqrt(np.bincount(halves, weights=np.square(weights), minlength=2 * counts.shape[0]))
        lengths[1::2] /= self.gram_share
        weights /= lengths.astype(np.float32)[halves]
        return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)

    @cached_property
    def gram_share(self) -> float:
        """In Chinese, n-grams come only from stray Latin words, and must not count for half the text."""
        frequency = np.exp(-self.idf[: len(self.words)])
        is_word = np.array([len(word) > 1 for word in self.words], dtype=bool)
        return max(float(np.sqrt(frequency[is_word].sum() / frequency.sum())), 0.01) if self.words else 1.0


def _pair_keys(words: np.ndarray, rows: np.ndarray, vocabulary: int) -> np.ndarray:
    is_pair = (rows[:-1] == rows[1:]) & (words[:-1] >= 0) & (words[1:] >= 0)
    return np.where(is_pair, words[:-1] * vocabulary + words[1:], -1)
