"""How much a text is like the training texts: its novelty, and whether it has a known word at all."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from selector.model.columns.column import free_texts
from selector.model.columns.values import Values
from selector.model.features.base import Encoded, Encoders, Matrix
from selector.model.features.embeddings import TextEmbedder
from selector.model.features.terms import TermCounter
from selector.model.features.tokens import is_readable, tokenize
from selector.model.features.vocabulary import Vocabulary
from selector.model.saved import Saved, check_floats, check_indices, require

N_SIGNS = 4  # nearness to a class by words and by embeddings, the share of known words, and the best class's lead
_KEPT_CERTAINTY = 0.1  # of the way from an even guess, for a text with no known word
_SINGLE_WORD_CELLS = 2  # words in an average cell, under which its spelling is what tells
_TINY = 1e-12


def _word_weights(vocabulary: Vocabulary, counts: sparse.csr_array, texts: list[str]) -> sparse.csr_array:
    """TF-IDF of unit length, in which an unknown word counts as a rare one, as a held-out text's own words did."""
    words, idf = counts[:, : len(vocabulary.words)], vocabulary.state.idf
    n_unknown = np.diff(tokenize(texts).starts) - words.sum(axis=1)
    words.data = (1 + np.log(words.data)) * idf[words.indices]
    squares = words.power(2).sum(axis=1) + n_unknown * idf[: len(vocabulary.words)].max(initial=1) ** 2
    return sparse.diags_array(1 / np.sqrt(squares + _TINY)) @ words


def text_vectors(X: Encoded, texts: Sequence[list[str]]) -> tuple[sparse.csr_array, np.ndarray]:
    """Of words and of embeddings. `texts` has the rows of each column of `TermCounter`."""
    counter = X.encoders[TermCounter]
    words = sparse.hstack(list(map(_word_weights, counter.vocabularies, X[TermCounter], texts)), format="csr")
    return words, np.hstack([np.zeros((len(X), 0), dtype=np.float32), *X[TextEmbedder]])


def measure_signs(vectors: Sequence[Matrix], centroids: Sequence[Matrix], class_scores: np.ndarray) -> np.ndarray:
    products = (own @ centre.T for own, centre in zip(vectors, centroids, strict=True))
    nearness = [(one.toarray() if sparse.issparse(one) else one).max(axis=1) for one in products]
    known = vectors[0].power(2) @ (centroids[0].sum(axis=0) > 0)
    return np.column_stack([*nearness, known, class_scores.max(axis=1) - class_scores.mean(axis=1)])


def doubt(probabilities: np.ndarray) -> np.ndarray:
    """Nearly even, and in the same order."""
    return _KEPT_CERTAINTY * probabilities + (1 - _KEPT_CERTAINTY) / probabilities.shape[1]


class Familiarity:
    class State(Saved, frozen=True):
        # Each class's centroid of words, as the entries of a sparse matrix, and of embeddings.
        word_classes: np.ndarray
        word_positions: np.ndarray
        word_weights: np.ndarray
        embedding_centroids: np.ndarray
        sign_weights: np.ndarray
        held_out: np.ndarray  # the weighted signs of held-out texts, rising
        needs_a_known_word: bool  # not where other columns tell more than the text
        learned_empty_texts: bool

    def __init__(self, state: State, encoders: Encoders, n_classes: int) -> None:
        self.state, self._encoders = state, encoders
        embedder, self._counter = encoders[TextEmbedder], encoders[TermCounter]
        self._shape = n_classes, sum(len(vocabulary.words) for vocabulary in self._counter.vocabularies)
        check_floats(state.word_weights, None, low=0, high=2)
        check_indices(state.word_classes, len(state.word_weights), below=n_classes)
        check_indices(state.word_positions, len(state.word_weights), below=self._shape[1])
        check_floats(state.embedding_centroids, n_classes, embedder.width * len(embedder.sources), low=-2, high=2)
        check_floats(state.sign_weights, N_SIGNS)
        check_floats(state.held_out, None)
        is_sound = len(state.held_out) and (np.diff(state.held_out) >= 0).all() and free_texts(encoders.columns)
        require(is_sound, "its held-out texts are out of order")

    @cached_property
    def _centroids(self) -> tuple[sparse.csr_array, np.ndarray]:
        state = self.state
        words = sparse.csr_array((state.word_weights, (state.word_classes, state.word_positions)), shape=self._shape)
        return words, state.embedding_centroids

    def novelty(self, X: Encoded, texts: Sequence[list[str]], class_scores: np.ndarray) -> np.ndarray:
        """The share of held-out texts that looked more familiar."""
        own = measure_signs(text_vectors(X, texts), self._centroids, class_scores) @ self.state.sign_weights
        return 1 - np.searchsorted(self.state.held_out, own, side="right") / len(self.state.held_out)

    @cached_property
    def _telling_terms(self) -> list[np.ndarray]:
        """For each text column, 1 for the terms that make a text known. A comma does not."""
        found = []
        for source, vocabulary in zip(self._counter.sources, self._counter.vocabularies, strict=True):
            found.append(np.zeros(vocabulary.width, dtype=np.float32))
            found[-1][: len(vocabulary.words)] = list(map(is_readable, vocabulary.words))
            found[-1][vocabulary.first_ngram :] = self._encoders.columns[source].words < _SINGLE_WORD_CELLS
        return found

    def unknown_rows(self, X: Encoded, values: Sequence[Values]) -> np.ndarray:
        """The rows whose texts hold no word that the model knows."""
        if not self.state.needs_a_known_word:
            return np.zeros(0, dtype=int)
        rows = np.flatnonzero(sum(map(sparse.csr_array.dot, X[TermCounter], self._telling_terms)) == 0)
        if self.state.learned_empty_texts and len(rows):
            return rows[~np.all([values[source].is_empty()[rows] for source in self._counter.sources], axis=0)]
        return rows
