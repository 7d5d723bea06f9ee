"""What a store of shuffled rows offers, wherever it keeps them, and the census taken through it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from selector.algorithms.base import Step
from selector.model.columns.parser import Misfits
from selector.model.features.encoder import Features
from selector.streaming.budget import footprint
from selector.tables.table import Table
from selector.training.target import check_class_count, count_labels, read_labels

_ROWS_OF_A_RARE_CLASS = 5

Encode = Callable[[Table], tuple[Features, np.ndarray, Misfits]]


@dataclass
class Sweep:
    """The average of the weights that some shards ended on, and the cells that did not parse."""

    total: np.ndarray | float = 0.0
    rows: int = 0
    misfits: Misfits = field(default_factory=Misfits)
    learned_rows: int = 0  # `rows`, and those of any shards that are not in the average
    first_half: "Sweep | None" = None

    def add(self, weights: np.ndarray, rows: int) -> None:
        self.total = self.total + weights.astype(float) * rows
        self.rows += rows

    def weights(self, otherwise: np.ndarray) -> np.ndarray:
        return np.asarray(self.total / self.rows, dtype=np.float32) if self.rows else otherwise


class Shards(ABC):
    """Every row of the data, each in a random shard and at a random place in it."""

    rows: int
    where: str  # for the report

    @abstractmethod
    def tables(self) -> Iterator[Table]: ...

    @abstractmethod
    def map(self, work: Callable[[Table], Any]) -> Iterator[Any]: ...

    @abstractmethod
    def sweep(self, encode: Encode, step: Step, weights: np.ndarray, seed: int) -> Sweep: ...

    def sample(self, most_bytes: int, most_rows: int) -> Table:
        """A uniform sample: since the rows are shuffled, simply the first ones."""
        taken = []
        for table in self.tables():
            if len(table):
                size = footprint(table)
                rows = min(len(table), most_rows, max(len(table) * most_bytes // size, 1))
                taken.append(table if rows == len(table) else table.take(np.arange(rows)))
                most_bytes, most_rows = most_bytes - size, most_rows - rows
                if most_bytes <= 0 or most_rows <= 0:
                    break
        return Table.concat(taken)

    def count_labels(self, target: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for found in self.map(partial(_count_labels, target)):
            counts += found
            check_class_count(counts, target)
        return counts

    def with_every_class(self, sample: Table, target: str, classes: dict[str, int]) -> Table:
        """Add a few rows of any class that the sample has too few of."""
        present = _count_labels(target, sample)
        wanted = {label: min(rows, _ROWS_OF_A_RARE_CLASS) - present[label] for label, rows in classes.items()}
        if not (scarce := {label for label, rows in wanted.items() if rows > 0}):
            return sample
        tables = [sample]
        for found in self.map(partial(_rows_of, target, scarce)):
            labels, keep = read_labels(found.cells[target]), ~np.isin(found.places, sample.places)
            for row in np.flatnonzero(keep):
                wanted[labels.keys[labels.codes[row]]] -= 1
                keep[row] = wanted[labels.keys[labels.codes[row]]] >= 0
            tables.append(found.take(keep))
        return Table.concat(tables)


def _count_labels(target: str, table: Table) -> Counter[str]:
    return count_labels(read_labels(table.cells[target]))


def _rows_of(target: str, wanted: set[str], table: Table) -> Table:
    labels = read_labels(table.cells[target])
    return table.take(np.flatnonzero(np.array([key in wanted for key in labels.keys], dtype=bool)[labels.codes]))
