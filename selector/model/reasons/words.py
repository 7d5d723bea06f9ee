"""Give the contributions of terms (tokens, pairs, n-grams) to the whole words that they came from."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
from scipy import sparse

from selector.model.features.vocabulary import Occurrences, Vocabulary
from selector.spelling import HAN, UNSPACED

_HAN = re.compile(f"[{HAN}]")
_UNSPACED = re.compile(UNSPACED)


@lru_cache(maxsize=1 << 16)
def _script(token: str) -> str:
    """Empty for a token that is a word already; else its script, since a change of script ends a word."""
    if not _UNSPACED.match(token):
        return ""
    return "HAN" if _HAN.match(token) else unicodedata.name(token[0], "?").split()[0].split("-")[0]


def _cut_chinese(text: str) -> list[str]:
    """rjieba is installed only where it has a wheel. Elsewhere, a reason is a single character."""
    try:
        import rjieba
    except ImportError:
        return list(text)
    return rjieba.cut(text)


def _whole_words(tokens: list[str]) -> Iterator[tuple[str, int]]:
    """Each word, and how many tokens it takes."""
    for script, run in groupby(tokens, _script):
        if not script:
            yield from ((token, 1) for token in run)
        elif script == "HAN":
            yield from ((word, len(word)) for word in _cut_chinese("".join(run)))
        else:
            word = "".join(run)
            yield word, len(word)


@lru_cache(maxsize=1 << 16)
def is_readable(word: str) -> bool:
    """Words, numbers, emoji and currency signs are worth showing; a comma is not."""
    return unicodedata.category(word[0]) in ("So", "Sc") or any(character.isalnum() for character in word)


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
    """For each document, its words with their contributions, which add up to the row of `contributions`."""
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
    found = []
    for position, stop in pairwise(starts):
        words: dict[str, float] = {}
        for word, length in _whole_words(tokens[position:stop]):
            words[word] = words.get(word, 0) + running[position + length] - running[position]
            position += length
        found.append(words)
    return found
