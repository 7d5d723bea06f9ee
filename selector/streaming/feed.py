"""Feed shards to SGD, encoded by the rules that the sample settled, without the held-out rows."""

from dataclasses import dataclass, replace

import numpy as np

from selector.algorithms.base import Epoch, Step
from selector.model.columns.column import Column, Values, fingerprint_rows
from selector.model.columns.parser import Misfits, Parser
from selector.model.features.encoder import Encoder, Features
from selector.progress import Progress
from selector.streaming.shards import Shards
from selector.tables.table import Table
from selector.training.engine import Feeds
from selector.training.prepare import Prepared, group_keys, read_times
from selector.training.target import class_numbers, read_labels

_LONG_EPOCH_ROWS = 2_000_000  # on fewer, half an epoch is too noisy to judge by


@dataclass
class Holdout:
    """The held-out rows, and every row that would give them away: a copy, a group mate, a later row."""

    places: np.ndarray
    fingerprints: np.ndarray | None = None
    group: tuple[str, np.ndarray] | None = None
    time: tuple[Column, float] | None = None

    @classmethod
    def of(cls, data: Prepared) -> "Holdout":
        table = data.source.table.take(data.plan.held_out)
        holdout = cls(np.sort(table.places))
        if data.group:
            holdout.group = data.group, np.unique(group_keys(table.cells[data.group], table.places))
        if data.time:
            holdout.time = data.time, float(read_times(table, data.time).min())
        if not (data.group or data.time or data.natural_repeats):
            holdout.fingerprints = np.unique(data.fingerprints[data.plan.held_out])
        return holdout

    def covers(self, table: Table, values: list[Values]) -> np.ndarray:
        if self.fingerprints is not None:
            return _is_in(fingerprint_rows(values), self.fingerprints)
        covered = _is_in(table.places, self.places)
        if self.group:
            covered |= _is_in(group_keys(table.cells[self.group[0]], table.places), self.group[1])
        if self.time:
            covered |= ~(read_times(table, self.time[0]) < self.time[1])
        return covered


def _is_in(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return ordered[np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)] == keys


@dataclass
class ShardEncoder:
    columns: list[Column]
    encoder: Encoder
    target: str
    labels: list[str]
    holdout: Holdout | None = None

    def __call__(self, table: Table) -> tuple[Features, np.ndarray, Misfits]:
        y = class_numbers(read_labels(table.cells[self.target]), self.labels)
        table, y = table.take(y >= 0), y[y >= 0]
        parser = Parser(self.columns, table.names, "the data")
        values = parser.parse(table)
        features = self.encoder.encode(values)
        if self.holdout:
            rows = np.flatnonzero(~self.holdout.covers(table, values))
            features, y = features.take(rows), y[rows]
        return features, y, parser.misfits


@dataclass
class ShardFeed:
    shards: Shards
    encode: ShardEncoder
    labelled_rows: int
    seed: int
    progress: Progress
    misfits: Misfits  # filled in by each sweep, which parses every row

    def sweep(self, step: Step, weights: np.ndarray, turn: int) -> Epoch:
        self.progress.stage(f"SGD, pass {turn + 1}")
        sweep = self.shards.sweep(self.encode, step, weights, self.seed + 7919 * turn)
        self.misfits.found = sweep.misfits.found
        half = sweep.first_half if sweep.learned_rows >= _LONG_EPOCH_ROWS else None
        halfway = half.weights(weights) if half else None
        return Epoch(sweep.weights(weights), halfway, 1 - sweep.learned_rows / self.labelled_rows)


def make_feeds(shards: Shards, data: Prepared, seed: int, progress: Progress, misfits: Misfits) -> Feeds:
    encode = ShardEncoder(data.columns, data.features.encoder, data.source.target, list(data.source.classes))
    everything = ShardFeed(shards, encode, data.source.total_rows, seed, progress, misfits)
    return Feeds(replace(everything, encode=replace(encode, holdout=Holdout.of(data))), everything)
