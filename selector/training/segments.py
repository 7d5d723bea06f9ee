"""The score for each value of a column, to show where a model is weak."""

import numpy as np

from selector.model.columns.categories import category_key
from selector.model.columns.column import Column
from selector.model.columns.parser import Parser
from selector.options import Metric, ReadOptions
from selector.report import Segment
from selector.tables.table import Table
from selector.training.assessment import PredictionCounts
from selector.training.bands import EMPTY, into_bands
from selector.training.kinds.decide import decide_kinds
from selector.training.ranking import RANKING_METRICS

_MAX_SEGMENTS, _MAX_FOLLOWED_VALUES, _FEW_NUMBERS = 50, 100_000, 20
_MIN_ROWS = 30
_OTHERS = "(others)"
_LONGEST_VALUE = 100


class Segmenter:
    """Numbers and dates that take many values are cut into bands, once all are known."""

    def __init__(self, name: str, reading: ReadOptions, delimiter: str | None) -> None:
        self.name, self.reading, self.delimiter = name, reading, delimiter
        self._column: Column | None = None
        self._values: dict[str, tuple[int, str]] = {}  # by folded value: its number, and its first spelling

    def _number_of(self, cell: str) -> int:
        key = category_key(cell := cell[:_LONGEST_VALUE])
        if key not in self._values and len(self._values) >= _MAX_FOLLOWED_VALUES:
            return _MAX_FOLLOWED_VALUES
        return self._values.setdefault(key, (len(self._values), cell.strip() or EMPTY))[0]

    def read(self, table: Table) -> np.ndarray:
        table = table.select([table.names.index(self.name)])
        if self._column is None:
            (self._column,), _ = decide_kinds(table, {}, self.reading, self.delimiter)
        if self._column.kind in ("number", "date"):
            return Parser([self._column]).parse(table)[0][0]
        codes, spellings = table.factorize(0)
        return np.array([self._number_of(cell) for cell in spellings], dtype=float)[codes]

    def _named(self, values: np.ndarray) -> tuple[np.ndarray, list[str]]:
        if self._column and self._column.kind in ("number", "date"):
            return into_bands(values, self._column.kind == "date", _FEW_NUMBERS)
        names, codes = [spelling for _, spelling in self._values.values()], values.astype(int)
        common = np.argsort(-np.bincount(codes, minlength=len(names))[: len(names)], kind="stable")[:_MAX_SEGMENTS]
        ranks = np.full(len(names) + 1, len(common))
        ranks[common] = np.arange(len(common))
        return ranks[codes], [*(names[code] for code in common), _OTHERS]

    def segments(self, counts: PredictionCounts, metric: Metric, overall: float) -> list[Segment]:
        """Weakest first, and those that are too small to judge last."""
        rows = counts.kept.rows
        assert rows.segments is not None
        codes, names = self._named(rows.segments)
        found: list[Segment] = []
        for code in np.unique(codes).tolist():
            score = PredictionCounts.of(counts.labels, rows.take(codes == code), counts.positive).score(metric, "")
            is_small = score["rows"] < _MIN_ROWS or (metric in RANKING_METRICS and score["roc_auc"] is None)
            found.append(
                {
                    "value": names[code],
                    "rows": round(score["rows"] / counts.kept.share),
                    "score": score["value"],
                    "low": score["low"],
                    "high": score["high"],
                    "accuracy": score["accuracy"],
                    "too_small": is_small,
                    "is_weak": False,
                }
            )
        # A column that tells the classes apart leaves every one of its segments below the whole.
        if judged := [one for one in found if not one["too_small"]]:
            usual = np.average([one["score"] for one in judged], weights=[one["rows"] for one in judged])
            for one in judged:
                one["is_weak"] = bool(one["high"] < min(usual, overall))
        return sorted(found, key=lambda segment: (segment["too_small"], segment["score"]))
