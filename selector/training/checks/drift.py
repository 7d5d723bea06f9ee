"""`drift`: a column whose values have moved far from those seen in training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from selector.errors import listing, quote
from selector.model.columns.column import Coded, Column, Values
from selector.model.features.encoder import Features
from selector.report import Notice, notice

_MOST_CELLS = 300_000  # looked at in each batch
_CUTS = 9
_FAR_LOW, _FAR_HIGH, _EMPTY, _BINS = 0, _CUTS + 2, _CUTS + 3, _CUTS + 4
_MOVED = 0.5  # share of rows that would have to change bins to match training
_MOST_NOTICES = 5


def _rows(features: Features) -> np.ndarray:
    most = max(_MOST_CELLS // max(len(features.encoder.kinds), 1), 200)
    return np.sort(np.random.default_rng(0).permutation(len(features))[:most])


def _numbers(values: Sequence[Values], features: Features, rows: np.ndarray) -> np.ndarray:
    columns = [values[column][rows] for column in features.encoder.columns_of("number")]
    return np.array(columns, dtype=float).reshape(-1, len(rows))


@dataclass
class Profile:
    """A histogram for each column but dates, which are expected to move on."""

    edges: np.ndarray  # for each number column: far below, the deciles, far above
    histograms: np.ndarray

    @classmethod
    def fit(cls, values: Sequence[Values], features: Features) -> "Profile":
        ordered = np.sort(_numbers(values, features, _rows(features)), axis=1)
        last = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True) - 1, 0)
        edges = np.nan_to_num(np.take_along_axis(ordered, (last * np.linspace(0, 1, _CUTS + 2)).astype(int), axis=1))
        span = edges[:, -1] - edges[:, 0] + 1e-9 * np.abs(edges[:, 0]) + 1e-30
        edges[:, 0] -= span
        edges[:, -1] += span
        profile = cls(edges, np.zeros(0))
        profile.histograms = profile.count(values, features)
        return profile

    def count(self, values: Sequence[Values], features: Features) -> np.ndarray:
        """Histograms of a batch, scaled to its size, which add up across batches."""
        encoder, rows = features.encoder, _rows(features)
        counts = np.zeros((len(encoder.kinds), _BINS))
        numbers = _numbers(values, features, rows)
        bins = np.where(np.isnan(numbers), _EMPTY, sum(numbers > edge[:, None] for edge in self.edges.T))
        counts[encoder.columns_of("number")] = np.array([(bins == one).sum(axis=1) for one in range(_BINS)]).T
        for column, category, levels in zip(
            encoder.columns_of("category"), encoder.categories, features.levels, strict=True
        ):
            ranks = np.where(levels[rows] == len(category.levels), _EMPTY, np.minimum(levels[rows], _CUTS) + 1)
            counts[column] = np.bincount(ranks, minlength=_BINS)
        for column, text, terms in zip(encoder.columns_of("text"), encoder.texts, features.counts, strict=True):
            # Texts are binned by whether they hold any of the common words of training.
            coded, common = cast(Coded, values[column]), max(len(text.words) // 5, min(len(text.words), 50))
            familiar = terms[rows[:2000]][:, :common] @ np.array(
                [word.isalnum() for word in text.words[:common]], float
            )
            is_empty = np.array([not coded.keys[code] for code in coded.codes[rows[:2000]]])
            ranks = np.where(is_empty, _EMPTY, 1 + (familiar > 0))
            counts[column] = np.bincount(ranks, minlength=_BINS) * len(rows) / len(ranks)
        return counts * (len(features) / len(rows))

    def notices(self, counts: np.ndarray, columns: Sequence[Column]) -> list[Notice]:
        rows, trained = counts.sum(axis=1), self.histograms.sum(axis=1)
        now, then = counts / np.maximum(rows, 1)[:, None], self.histograms / np.maximum(trained, 1)[:, None]
        moved = np.abs(now - then).sum(axis=1) / 2
        chance = (
            np.sqrt(then * (1 - then)).sum(axis=1) * np.sqrt(1 / np.maximum(rows, 1) + 1 / np.maximum(trained, 1)) / 2
        )
        far = now[:, _FAR_LOW] + now[:, _FAR_HIGH]
        flagged = np.flatnonzero(((moved > _MOVED + chance) & (rows >= 10)) | (far >= _MOVED))
        flagged = flagged[np.argsort(-moved[flagged], kind="stable")]
        advice = "Predictions may be unreliable: check the column, or fit again on data like this."
        notices = []
        for i in flagged[:_MOST_NOTICES]:
            if far[i] >= _MOVED:
                evidence = f"{far[i]:.0%} of its values lie far outside the training range"
            elif columns[i].kind != "category" and now[i, _EMPTY] - then[i, _EMPTY] > _MOVED:
                evidence = f"{now[i, _EMPTY]:.0%} of its cells are empty, against {then[i, _EMPTY]:.0%} in training"
            else:
                evidence = f"its values overlap those of training by only {1 - moved[i]:.0%}"
            notices.append(notice("drift", f"Column {quote(columns[i].name)} has moved: {evidence}. {advice}"))
        if others := [columns[i].name for i in flagged[_MOST_NOTICES:]]:
            notices.append(notice("drift", f"These columns have moved too: {listing(others)}."))
        return notices
