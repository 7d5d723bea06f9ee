"""`drift`: a column whose values have moved far from those seen in training. Dates are expected to move on."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from selector.errors import listing, quote
from selector.model.columns.column import Column
from selector.model.columns.values import Categorical, Values
from selector.model.features.base import Encoded, Matrix
from selector.model.features.categories import OrdinalEncoder
from selector.model.features.numbers import NumberScaler
from selector.model.features.terms import TermCounter
from selector.model.features.vocabulary import Vocabulary
from selector.model.schema import N_BINS, N_EDGES, Histograms
from selector.report import Notice, notice

_MAX_CELLS, _MIN_ROWS = 300_000, 200  # looked at in each batch
_MAX_TEXTS = 2_000
_FAR_LOW, _FAR_HIGH, _EMPTY = 0, N_EDGES, N_BINS - 1
_COMMON_WORDS_ONE_IN, _MIN_COMMON_WORDS = 5, 50
_RELATIVE_MARGIN, _MIN_MARGIN = 1e-9, 1e-30  # around a column of one value
_MOVED = 0.5  # share of rows that would have to change bins to match training
_MIN_JUDGED_ROWS = 10
_MAX_NOTICES = 5


def _sample(X: Encoded) -> np.ndarray | slice:
    n_rows = max(_MAX_CELLS // len(X.encoders.columns), _MIN_ROWS)
    return slice(None) if len(X) <= n_rows else np.sort(np.random.default_rng(0).permutation(len(X))[:n_rows])


def _numbers(values: Sequence[Values], X: Encoded, rows: np.ndarray | slice) -> np.ndarray:
    columns = [values[column][rows] for column in X.encoders[NumberScaler].numbers]
    return np.array(columns) if columns else np.zeros((0, len(X[NumberScaler][rows])))


def fit_histograms(values: Sequence[Values], X: Encoded) -> Histograms:
    ordered = np.sort(_numbers(values, X, _sample(X)), axis=1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True) - 1, 0)
    edges = np.nan_to_num(np.take_along_axis(ordered, (last * np.linspace(0, 1, N_EDGES)).astype(int), axis=1))
    span = edges[:, -1] - edges[:, 0] + _RELATIVE_MARGIN * np.abs(edges[:, 0]) + _MIN_MARGIN
    edges[:, 0] -= span
    edges[:, -1] += span
    return Histograms(edges, count_bins(edges, values, X))


def count_bins(edges: np.ndarray, values: Sequence[Values], X: Encoded) -> np.ndarray:
    """Columns by bins, scaled to the batch's size, so that batches add up."""
    rows, ordinal, counter = _sample(X), X.encoders[OrdinalEncoder], X.encoders[TermCounter]
    numbers, codes = _numbers(values, X, rows), X[OrdinalEncoder][rows].T
    number_bins = np.where(np.isnan(numbers), _EMPTY, (numbers > edges.T[:, :, None]).sum(axis=0))
    category_bins = np.where(codes >= ordinal.n_frequent[:, None], _EMPTY, np.minimum(codes + 1, _FAR_HIGH - 1))
    columns = np.array(X.encoders[NumberScaler].numbers + ordinal.sources, dtype=int)
    cells = np.concatenate([number_bins, category_bins]) + N_BINS * columns[:, None]
    counts = np.bincount(cells.ravel(), minlength=N_BINS * len(values)).reshape(-1, N_BINS) * (len(X) / cells.shape[1])
    for column, vocabulary, terms in zip(counter.sources, counter.vocabularies, X[TermCounter], strict=True):
        bins = _text_bins(values[column], vocabulary, terms, np.arange(len(X))[rows][:_MAX_TEXTS])
        counts[column] = np.bincount(bins, minlength=N_BINS) * (len(X) / len(bins))
    return counts


@lru_cache(maxsize=8)
def _common_words(vocabulary: Vocabulary) -> np.ndarray:
    common = vocabulary.words[: max(len(vocabulary.words) // _COMMON_WORDS_ONE_IN, _MIN_COMMON_WORDS)]
    return np.pad(np.array([word.isalnum() for word in common], np.float32), (0, vocabulary.width - len(common)))


def _text_bins(texts: Categorical, vocabulary: Vocabulary, terms: Matrix, rows: np.ndarray) -> np.ndarray:
    """By whether a text holds any of the common words of training."""
    familiar = terms[rows] @ _common_words(vocabulary)
    return np.where(texts.is_empty()[rows], _EMPTY, 1 + (familiar > 0))


def find_drift(trained: Histograms, counts: np.ndarray, columns: Sequence[Column]) -> list[Notice]:
    rows = np.maximum(counts.sum(axis=1), 1)
    far = (counts[:, _FAR_LOW] + counts[:, _FAR_HIGH]) / rows
    if rows.max() < _MIN_JUDGED_ROWS and far.max() < _MOVED:
        return []
    trained_rows = np.maximum(trained.counts.sum(axis=1), 1)
    now, then = counts / rows[:, None], trained.counts / trained_rows[:, None]
    moved = np.abs(now - then).sum(axis=1) / 2
    chance = np.sqrt(then * (1 - then)).sum(axis=1) * np.sqrt(1 / rows + 1 / trained_rows) / 2
    flagged = np.flatnonzero(((moved > _MOVED + chance) & (rows >= _MIN_JUDGED_ROWS)) | (far >= _MOVED))
    flagged = flagged[np.argsort(-moved[flagged], kind="stable")]
    advice = "Predictions may be unreliable: check the column, or fit again on data like this."
    notices = []
    for i in flagged[:_MAX_NOTICES]:
        if far[i] >= _MOVED:
            evidence = f"{far[i]:.0%} of its values lie far outside the training range"
        elif columns[i].kind != "category" and now[i, _EMPTY] - then[i, _EMPTY] > _MOVED:
            evidence = f"{now[i, _EMPTY]:.0%} of its cells are empty, against {then[i, _EMPTY]:.0%} in training"
        else:
            evidence = f"its values overlap those of training by only {1 - moved[i]:.0%}"
        notices.append(notice("drift", f"Column {quote(columns[i].name)} has moved: {evidence}. {advice}"))
    if others := [columns[i].name for i in flagged[_MAX_NOTICES:]]:
        notices.append(notice("drift", f"These columns have moved too: {listing(others)}."))
    return notices
