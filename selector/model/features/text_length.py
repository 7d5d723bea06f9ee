"""How long each text is, which TF-IDF hides by scaling every text to one length."""

from typing import Self

import numpy as np
from scipy import sparse

from selector.model.features.base import Block, Blocks, Encoded, Encoders
from selector.model.features.terms import TermCounter
from selector.model.features.vocabulary import Vocabulary
from selector.model.saved import Saved, check_floats, require

_N_KNOTS = 5
_FITTED_TEXTS = 5_000


def _log_lengths(counts: sparse.csr_array, vocabulary: Vocabulary) -> np.ndarray:
    """In known words."""
    is_word = np.arange(vocabulary.width) < len(vocabulary.words)
    return np.log1p(counts @ is_word.astype(np.float32))


class TextLength(Block):
    """Piecewise-linear splines of each text's length. They are flat beyond the shortest and longest training texts."""

    class State(Saved, frozen=True, tag="text-length"):
        knots: list[np.ndarray]  # for each text column

    state: State

    def __init__(self, state: State, encoders: Encoders) -> None:
        self.state = state
        texts = encoders[TermCounter].sources
        require(len(state.knots) == len(texts), "knots")
        for knots in state.knots:
            check_floats(knots, None)
            require(1 <= len(knots) <= _N_KNOTS and bool((np.diff(knots) > 0).all()), "knots")
        self.sources = np.repeat(np.array(texts, dtype=int), [len(knots) for knots in state.knots])

    @classmethod
    def fit(cls, X: Encoded, total_rows: int, earlier: Blocks) -> Self:
        step = len(X) // _FITTED_TEXTS + 1
        knots = []
        for counts, vocabulary in zip(X[TermCounter], X.encoders[TermCounter].vocabularies, strict=True):
            lengths = _log_lengths(counts[::step], vocabulary)
            knots.append(np.unique(np.quantile(lengths, np.linspace(0, 1, _N_KNOTS), method="nearest")))
        return cls(cls.State(knots), X.encoders)

    def transform(self, X: Encoded) -> np.ndarray:
        splines = []
        texts = zip(X[TermCounter], X.encoders[TermCounter].vocabularies, self.state.knots, strict=True)
        for counts, vocabulary, knots in texts:
            lengths = _log_lengths(counts, vocabulary)
            splines += [np.interp(lengths, knots, heights) for heights in np.eye(len(knots))]
        return np.column_stack(splines).astype(np.float32)
