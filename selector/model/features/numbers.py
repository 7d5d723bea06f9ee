"""Numbers and dates as features: scaled, bent by splines, and crossed in pairs."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from selector.model.columns.dates import DAY

_FITTED_ROWS = 50_000
_MOST_BENT = 100  # columns; a wider table has enough freedom already
_MOST_CROSSED = 6
_LINEAR_SPREADS = 2.0


def date_parts(seconds: np.ndarray) -> list[np.ndarray]:
    """Trend, month, weekday and hour. Splines let a linear model use the last three."""
    known = ~np.isnan(seconds)
    days = np.where(known, seconds // DAY, 0).astype(np.int64)
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
    return [seconds, np.where(known, months, np.nan), np.where(known, (days + 3) % 7, np.nan), seconds % DAY / 3600]


def _quantiles(ordered: np.ndarray, counts: np.ndarray, share: float) -> np.ndarray:
    """A quantile of each column, given columns sorted with their `counts` known values first."""
    rows = np.round(share * np.maximum(counts - 1, 0)).astype(int)
    return np.nan_to_num(ordered[rows, np.arange(ordered.shape[1])])


@dataclass
class NumberEncoder:
    centre: np.ndarray
    spread: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    flagged: np.ndarray  # columns that had empty cells, and so get an "is empty" feature
    bent: list[int]
    knots: list[np.ndarray]
    crossed: list[int]  # positions in `bent`

    @classmethod
    def fit(cls, values: np.ndarray, total_rows: int) -> "NumberEncoder":
        flagged = np.flatnonzero(np.isnan(values).any(axis=0))
        values = values[:: len(values) // _FITTED_ROWS + 1]
        ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
        centre = _quantiles(ordered, counts, 0.5)
        spread = _quantiles(ordered, counts, 0.9) - _quantiles(ordered, counts, 0.1)
        for column in np.flatnonzero(spread == 0):  # mostly one value: measure the others
            others = np.abs(ordered[: counts[column], column] - centre[column])
            spread[column] = np.median(others[others > 0]) if others.any() else 1
        encoder = cls(centre, np.maximum(spread, 1e-200), np.zeros(0), np.zeros(0), flagged, [], [], [])
        squashed = encoder._squash(values)
        encoder.mean = squashed.mean(axis=0)
        encoder.deviation = np.maximum(squashed.std(axis=0), 0.15)  # a nearly constant column stays small
        if values.shape[1] <= _MOST_BENT:
            encoder._place_knots((squashed - encoder.mean) / encoder.deviation, total_rows)
        return encoder

    def _place_knots(self, scaled: np.ndarray, total_rows: int) -> None:
        shares = np.linspace(0, 1, int(np.clip(total_rows**0.28 * 0.6, 4, 24)))
        for column in range(scaled.shape[1]):
            values = scaled[:, column].astype(np.float32)
            different = np.unique(values)
            if len(different) > 2:
                knots = np.unique(np.quantile(values, shares, method="nearest"))
                if len(different) <= 1.5 * len(shares):
                    knots = different
                elif 2 * len(knots) <= len(shares):  # one value fills most rows
                    knots = np.union1d(knots, np.quantile(different, shares, method="nearest"))
                self.bent.append(column)
                self.knots.append(knots)
        if len(self.bent) <= _MOST_CROSSED:
            self.crossed = list(range(len(self.bent)))

    def _squash(self, values: np.ndarray) -> np.ndarray:
        """Linear near the middle and logarithmic far out, so that no outlier sets the scale."""
        spreads = (values - self.centre) / self.spread
        spreads[np.isnan(spreads)] = 0
        far = np.abs(spreads) > _LINEAR_SPREADS
        tail = spreads[far]
        spreads[far] = np.sign(tail) * (_LINEAR_SPREADS + np.minimum(np.log1p(np.abs(tail) - _LINEAR_SPREADS), 4))
        return spreads

    def scale(self, values: np.ndarray) -> np.ndarray:
        """One standardised feature a column, then the "is empty" features."""
        count = values.shape[1]
        scaled = np.empty((len(values), count + len(self.flagged)), dtype=np.float32)
        step = max(250_000 // max(count, 1), 1)
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            scaled[rows, :count] = (self._squash(values[rows]) - self.mean) / self.deviation
        scaled[:, count:] = np.isnan(values[:, self.flagged])
        return scaled

    def positions(self, scaled: np.ndarray) -> list[np.ndarray]:
        """Where each bent column's value lies among its knots, counting knots from 0."""
        return [
            np.interp(scaled[:, column], knots, np.arange(len(knots))).astype(np.float32)
            for column, knots in zip(self.bent, self.knots, strict=True)
        ]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(self.crossed, 2))
