"""What a store of shuffled rows offers, wherever it keeps them, and how a sample and the class counts are taken."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from selector.algorithms.data import PartialFit
from selector.detect.classes import check_class_count
from selector.detect.label_sets.reading import LabelSets
from selector.detect.labels import count_labels, encode_labels
from selector.messages.base import Message
from selector.model.columns.parser import UnusedCells
from selector.model.features.base import Encoded
from selector.streaming.budget import footprint
from selector.tables.table import Table
from selector.util.workers import gen_batches

LONG_EPOCH_ROWS = 600_000  # on fewer, half an epoch is too noisy to judge by
_ROWS_OF_A_RARE_CLASS = 5
_BATCH_WEIGHTS = 1_000_000  # with many classes, a copy of them all would be large

Encode = Callable[[Table, int], tuple[Encoded, np.ndarray, UnusedCells]]  # a shard, and a seed to shuffle it by


@dataclass
class Average:
    """The average of the weights that some shards ended on, and the cells that did not parse."""

    total: np.ndarray | None = None
    rows: int = 0
    unused: UnusedCells = field(default_factory=UnusedCells)
    learned_rows: int = 0  # `rows`, and those of any shards that are not in the average
    first_half: "Average | None" = None  # as it stood half way through the pass

    def add(self, weights: np.ndarray, rows: int) -> None:
        if self.total is None:
            self.total = np.zeros(weights.shape)
        for features in gen_batches(len(weights), _BATCH_WEIGHTS // weights.shape[1]):
            self.total[features] += weights[features].astype(float) * rows
        self.rows += rows

    def weights(self, otherwise: np.ndarray) -> np.ndarray:
        if self.total is None or not self.rows:
            return otherwise
        return np.divide(self.total, self.rows, out=np.empty(self.total.shape, dtype=np.float32))


class Shards(ABC):
    """Every row of the data, each in a random shard."""

    rows: int
    seed: int
    where: Message  # a sentence for the report, on how the rows were kept

    @abstractmethod
    def tables(self) -> Iterator[Table]:
        """Each shard in turn."""

    @abstractmethod
    def map(self, work: Callable[[Table], Any], needed: str | None = None) -> Iterator[Any]:
        """The result of `work` on each shard. `needed` names the one column that `work` reads, if that is all."""

    @abstractmethod
    def learn(self, encode: Encode, partial_fit: PartialFit, weights: np.ndarray, seed: int) -> Average:
        """Make one pass of SGD over all shards, starting from `weights`."""

    def shuffled_tables(self) -> Iterator[Table]:
        """Each shard, with its rows in random order."""
        for number, table in enumerate(self.tables()):
            yield table.take(self._random_order(number, len(table)))

    def _random_order(self, shard: int, n_rows: int) -> np.ndarray:
        return np.random.default_rng([self.seed, shard]).permutation(n_rows)

    def sample(self, max_bytes: int, max_rows: int) -> Table:
        """A uniform sample: the first shards, and random rows of the next. It comes in the order of the file."""
        taken = []
        for number, table in enumerate(self.tables()):
            if not len(table):
                continue
            size = footprint(table)
            affordable_rows = max(len(table) * max_bytes // size, 1)
            n_rows = min(len(table), max_rows, affordable_rows)
            taken.append(table if n_rows == len(table) else table.take(self._random_order(number, len(table))[:n_rows]))
            max_bytes -= size
            max_rows -= n_rows
            if max_bytes <= 0 or max_rows <= 0:
                break
        return Table.concat(taken).in_file_order()

    def count_labels(self, target: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for shard_counts in self.map(partial(_count_labels, target), target):
            counts += shard_counts
            check_class_count(counts, target)
        return counts

    def with_every_class(self, sample: Table, target: str, classes: Mapping[str, int], loosely: bool = False) -> Table:
        """Add a few rows of any class that the sample has too few of."""
        y = encode_labels(sample.cells[target], list(classes), loosely)
        n_sampled = np.bincount(y[y >= 0], minlength=len(classes))
        n_missing = np.minimum(list(classes.values()), _ROWS_OF_A_RARE_CLASS) - n_sampled
        tables = [sample]
        if n_missing.max() > 0:
            find_rare_rows = partial(_rows_of_classes, target, list(classes), loosely, n_missing > 0)
            for rare_rows, rare_y in self.map(find_rare_rows):
                keep = ~np.isin(rare_rows.places, sample.places)
                for row in np.flatnonzero(keep):
                    n_missing[rare_y[row]] -= 1
                    keep[row] = n_missing[rare_y[row]] >= 0
                tables.append(rare_rows.take(keep))
        return Table.concat(tables).in_file_order()

    def with_every_label(self, sample: Table, read: Callable[[Table], LabelSets], classes: Mapping[str, int]) -> Table:
        """As `with_every_class`, where a row may have several. `read` finds them, and is sent to the workers."""
        n_sampled = np.bincount(read(sample).Y.indices, minlength=len(classes))
        n_missing = np.minimum(list(classes.values()), _ROWS_OF_A_RARE_CLASS) - n_sampled
        tables = [sample]
        if n_missing.max() > 0:
            for rare_rows, labels_by_row in self.map(partial(_rows_of_labels, read, n_missing > 0)):
                keep = ~np.isin(rare_rows.places, sample.places)
                for row in np.flatnonzero(keep):
                    keep[row] = n_missing[labels_by_row[row]].max() > 0
                    if keep[row]:
                        n_missing[labels_by_row[row]] -= 1
                tables.append(rare_rows.take(keep))
        return Table.concat(tables).in_file_order()


def _rows_of_labels(
    read: Callable[[Table], LabelSets], is_wanted: np.ndarray, table: Table
) -> tuple[Table, list[np.ndarray]]:
    """The first few rows of each wanted label, and all the labels of each of those rows."""
    Y = read(table).Y
    by_label = Y.tocsc()
    is_taken = np.zeros(len(table), dtype=bool)
    for label in np.flatnonzero(is_wanted):
        rows = by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]
        is_taken[rows[:_ROWS_OF_A_RARE_CLASS]] = True
    return table.take(is_taken), [Y.indices[Y.indptr[row] : Y.indptr[row + 1]] for row in np.flatnonzero(is_taken)]


def _count_labels(target: str, table: Table) -> Counter[str]:
    return count_labels(table.cells[target])


def _rows_of_classes(
    target: str, classes: list[str], loosely: bool, is_wanted: np.ndarray, table: Table
) -> tuple[Table, np.ndarray]:
    y = encode_labels(table.cells[target], classes, loosely)
    rows = np.flatnonzero((y >= 0) & is_wanted[y])
    return table.take(rows), y[rows]
