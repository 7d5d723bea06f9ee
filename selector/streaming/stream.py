"""Stream shards to SGD, encoded by the rules that the sample settled, without a fold's held-out rows."""

from dataclasses import dataclass, replace

import numpy as np

from selector.algorithms.data import EPOCH_SEED_STEP, Epoch, PartialFit, Targets
from selector.detect.label_sets.reading import read_label_sets
from selector.detect.labels import labelled_rows
from selector.detect.profile import Profile
from selector.detect.weights import Describe, read_weights
from selector.messages import streaming
from selector.model.columns.parser import Parser, UnusedCells
from selector.model.features.base import Encoded, Encoders
from selector.model.label_format import LabelFormat
from selector.model.schema import Weighting
from selector.streaming.shards import LONG_EPOCH_ROWS, Shards
from selector.tables.table import Table
from selector.training.data.plan import Validation
from selector.training.data.prepared import Prepared
from selector.training.data.streamed import Holdout, holdouts
from selector.training.train import Streams
from selector.util.progress import Progress


@dataclass
class ShardEncoder:
    """Turns a shard into its training rows, in random order. It can be sent to a worker."""

    encoders: Encoders
    target: str
    classes: list[str]
    weighting: Weighting | None
    describe: Describe
    label_format: LabelFormat | None
    holdout: Holdout | None = None

    def _labelled_rows(self, table: Table) -> tuple[Table, Targets]:
        if self.label_format is None:
            return labelled_rows(table, self.target, self.classes)
        label_sets = read_label_sets(table, self.target, self.label_format, self.classes)
        return table.take(label_sets.is_labelled), label_sets.Y[label_sets.is_labelled]

    def __call__(self, table: Table, seed: int) -> tuple[Encoded, Targets, UnusedCells]:
        table, y = self._labelled_rows(table)
        values, unused = Parser(self.encoders.columns).parse(table)
        X = self.encoders.transform(values)
        X.sample_weight = read_weights(table, self.weighting, self.describe)
        rows = self.holdout.training_rows(table, values, X, y) if self.holdout else np.arange(len(X))
        np.random.default_rng(seed).shuffle(rows)
        return X.take(rows), y[rows], unused


@dataclass
class ShardStream:
    """The shards as SGD sees them: a pass over all of them for each epoch."""

    shards: Shards
    encode: ShardEncoder
    labelled_rows: int
    seed: int
    progress: Progress
    unused: UnusedCells  # filled in by each epoch, which parses every row

    def epoch(self, partial_fit: PartialFit, weights: np.ndarray, number: int) -> Epoch:
        self.progress.stage(streaming.SgdPass(number=number + 1))
        average = self.shards.learn(self.encode, partial_fit, weights, self.seed + EPOCH_SEED_STEP * number)
        self.unused.by_column = average.unused.by_column
        half = average.first_half if average.learned_rows >= LONG_EPOCH_ROWS else None
        halfway = half.weights(weights) if half else None
        held_out_share = 1 - average.learned_rows / self.labelled_rows
        return Epoch(average.weights(weights), halfway, held_out_share)


def make_streams(shards: Shards, data: Prepared, progress: Progress, unused: UnusedCells) -> Streams:
    """A stream of all rows, and a way to make one for each fold. `data` is the sample."""
    source = data.source
    encode = ShardEncoder(
        data.X.encoders, source.target, list(source.classes), data.weighting, source.describe, source.label_format
    )
    all_rows = ShardStream(shards, encode, source.total_rows, data.validation.scheme.seed, progress, unused)

    def by_fold(folds: Validation) -> list[ShardStream]:
        rules = holdouts(folds, source.table, Profile.of_encoded(data.values, data.X), data.y)
        return [replace(all_rows, encode=replace(encode, holdout=holdout)) for holdout in rules]

    return Streams(all_rows, by_fold)
