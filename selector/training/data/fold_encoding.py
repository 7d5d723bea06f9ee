"""Encode a fold as if its held-out rows had never been seen.

Terms and categories are counted once, in all rows. But a held-out text would then find each of its words in the
vocabulary, which tomorrow's text will not. So each fold masks what its training rows lack, and weighs terms anew.
"""

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from selector.model.features.base import Encoded, Encoders
from selector.model.features.categories import FEW_CATEGORIES, OrdinalEncoder
from selector.model.features.counting import document_frequency
from selector.model.features.terms import MIN_DF, TermCounter
from selector.model.features.vocabulary import Vocabulary


def _known_terms(vocabulary: Vocabulary, in_training: np.ndarray, in_all_rows: np.ndarray) -> np.ndarray:
    """A word needs one training text. A pair or an n-gram needs two, unless the vocabulary took in rarer ones."""
    n_words = len(vocabulary.words)
    is_known = in_training >= in_all_rows[n_words : vocabulary.first_ngram].min(initial=MIN_DF)
    is_known[:n_words] = in_training[:n_words] > 0
    return is_known


def _drop_unknown_terms(counts: sparse.csr_array, is_known: np.ndarray) -> None:
    counts.data *= is_known[counts.indices]
    counts.eliminate_zeros()


def _mask_terms(X: Encoded, training: Encoded, held_out: Encoded) -> TermCounter:
    """Changes the counts of both parts, and returns the counter with the training rows' weights."""
    counter = X.encoders[TermCounter]
    states = []
    for column, vocabulary in enumerate(counter.vocabularies):
        frequency = document_frequency(training[TermCounter][column])
        is_known = _known_terms(vocabulary, frequency, document_frequency(X[TermCounter][column]))
        for part in (training, held_out):
            _drop_unknown_terms(part[TermCounter][column], is_known)
        # As `TfidfTransformer` has it. A term that is masked keeps a weight, which nothing uses.
        idf = np.log((1 + len(training)) / (1 + frequency)) + 1
        states.append(replace(vocabulary.state, idf=idf.astype(np.float32)))
    return TermCounter(TermCounter.State(states), X.encoders.columns)


def _merge_rare_categories(training: Encoded, held_out: Encoded) -> None:
    """Among many categories, one needs two training rows to have a feature of its own."""
    encoder = training.encoders[OrdinalEncoder]
    for column, known in enumerate(encoder.state.columns):
        if len(known.frequent) + len(known.infrequent) <= FEW_CATEGORIES:
            continue
        infrequent_code = len(known.frequent)
        n_rows = np.bincount(training[OrdinalEncoder][:, column], minlength=infrequent_code + 2)
        for part in (training, held_out):
            codes = part[OrdinalEncoder][:, column]
            codes[n_rows[codes] < 2] = infrequent_code


def encode_fold(X: Encoded, train: np.ndarray, test: np.ndarray) -> tuple[Encoded, Encoded]:
    """The fold's training rows and its held-out rows. Each feature keeps its position."""
    training = X.take(train)
    held_out = X.take(test)
    _merge_rare_categories(training, held_out)
    if X[TermCounter]:
        counter = _mask_terms(X, training, held_out)
        encoders = Encoders(X.encoders.columns, {**X.encoders.fitted, TermCounter: counter})
        training.encoders = encoders
        held_out.encoders = encoders
    return training, held_out
