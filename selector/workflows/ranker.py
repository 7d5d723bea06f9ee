"""Output rows in order of a probability. A top list takes memory for that list only."""

import numpy as np
import pyarrow as pa


class Ranker:
    def __init__(self, top: int | None, needs_row_numbers: bool) -> None:
        self.top = top
        self.columns = ["rank", "row"] if needs_row_numbers else ["rank"]
        self._floor = -1.0  # what a row must beat once the list is full; ties go to the earlier row
        self._held: list[tuple[pa.Table, np.ndarray, np.ndarray]] = []
        self._count = 0

    def contenders(self, scores: np.ndarray) -> np.ndarray:
        """The rows of a batch that may still make the list, in order. There is always at least one."""
        best = np.argsort(-scores, kind="stable")[: self.top]
        return np.sort(best[: max(int((scores[best] > self._floor).sum()), 1)])

    def add(self, rows: pa.Table, scores: np.ndarray, row_numbers: np.ndarray) -> None:
        self._held.append((rows, scores, row_numbers))
        self._count += len(scores)
        if self.top and self._count >= 2 * self.top:
            self._floor = float(self._cut()[1][-1])

    def _cut(self) -> tuple[pa.Table, np.ndarray, np.ndarray]:
        tables, scores, numbers = zip(*self._held, strict=True)
        all_scores, all_numbers = np.concatenate(scores), np.concatenate(numbers)
        order = np.lexsort((all_numbers, -all_scores))[: self.top]
        self._held = [(pa.concat_tables(tables).take(order), all_scores[order], all_numbers[order])]
        self._count = len(order)
        return self._held[0]

    def ranked(self) -> pa.Table:
        rows, _, numbers = self._cut()
        cells = {"rank": np.arange(1, len(rows) + 1), "row": numbers}
        for position, name in enumerate(self.columns):
            rows = rows.add_column(position, name, pa.array(cells[name]))
        return rows
