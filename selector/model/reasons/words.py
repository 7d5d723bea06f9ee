"""Give the contributions of terms (tokens, pairs, n-grams) to the whole words that they came from."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from selector.model.features.vocabulary import Occurrences, Vocabulary
from selector.model.reasons.segmentation import known_words


def _token_contributions(vocabulary: Vocabulary, terms: Occurrences, each: sparse.csr_array) -> np.ndarray:
    """`each` is the contribution of one occurrence of a term in a document."""

    def look_up(rows: np.ndarray, features: np.ndarray) -> np.ndarray:
        return each[rows, features] if len(rows) else np.zeros(0)

    rows, contributions = terms.tokens.documents, np.zeros(len(terms.words))
    known = np.flatnonzero(terms.words >= 0)
    contributions[known] += look_up(rows[known], terms.words[known])
    known = np.flatnonzero(terms.pairs >= 0)
    halves = look_up(rows[known], len(vocabulary.words) + terms.pairs[known]) / 2
    contributions[known] += halves
    contributions[known + 1] += halves
    grams = terms.ngrams[terms.tokens.ids].tocoo()
    shares = grams.data * look_up(rows[grams.row], vocabulary.first_ngram + grams.col)
    return contributions + np.bincount(grams.row, shares, len(contributions))


def word_contributions(
    vocabulary: Vocabulary, documents: list[str], counts: sparse.csr_array, contributions: sparse.csr_array
) -> list[dict[str, float]]:
    """For each document, the words that the model knows, with their parts of its row of `contributions`."""
    contributions = sparse.csr_array(
        (contributions.data, contributions.indices, contributions.indptr), shape=counts.shape
    )
    each = sparse.csr_array(
        contributions * sparse.csr_array((1 / counts.data, counts.indices, counts.indptr), counts.shape)
    )
    each.sum_duplicates()
    terms = vocabulary.locate(documents)
    running = np.append(0, np.cumsum(_token_contributions(vocabulary, terms, each))).tolist()
    tokens, starts = terms.tokens.words.take(terms.tokens.ids).to_pylist(), terms.tokens.starts.tolist()
    is_known, is_known_pair, found = (terms.words >= 0).tolist(), (terms.pairs >= 0).tolist(), []
    for start, stop in pairwise(starts):
        words: dict[str, float] = {}
        for own in known_words(tokens[start:stop], is_known[start:stop], is_known_pair[start:stop]):
            word = "".join(tokens[start + own.start : start + own.stop])
            words[word] = words.get(word, 0) + running[start + own.stop] - running[start + own.start]
        found.append(words)
    return found
