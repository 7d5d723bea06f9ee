"""Shuffle rows across a whole file by dealing them into files in a temporary folder."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from selector.algorithms.data import PartialFit
from selector.errors import ClassifyError
from selector.limits import MB
from selector.messages import streaming
from selector.messages.wording import system_cause
from selector.streaming.budget import footprint
from selector.streaming.packing import Packer
from selector.streaming.shards import LONG_EPOCH_ROWS, Average, Encode, Shards
from selector.tables.table import Table
from selector.util.progress import Progress
from selector.util.workers import read_ahead

_MAX_OPEN_FILES = 256
_OVERSIZE = 1.5  # a file of this many shards' size is dealt again
_MIN_SPLIT_ROWS = 100
_MAX_SHARDS_AHEAD = 3
_PIECE_BYTES = MB
_WARM_UP_ONE_IN = 3  # of the shards: the weights after these are still far from the best, and are not averaged


class _DealtTable(NamedTuple):
    table: Table
    schema: int  # as the packer registered it
    footprint: float
    files: np.ndarray  # the number of each row's file


class SpilledShards(Shards):
    """Shards in a temporary folder. Each is one or more files, and only a few are in memory at a time."""

    where = streaming.OnDisk()

    def __init__(self, folder: Path, shard_bytes: int, seed: int, threads: int, progress: Progress) -> None:
        self.folder = folder
        self.shard_bytes = shard_bytes
        self.seed = seed
        self.threads = threads
        self.progress = progress
        self.random = np.random.default_rng(seed)
        self.packer = Packer()
        self.shards: list[list[Path]] = []
        self.rows = 0

    def fill(self, batches: Iterable[tuple[Table, float | None]], expected_bytes: float) -> None:
        """Deal all rows into files, and group the files into shards."""

        def counted() -> Iterator[Table]:
            for table, fraction in batches:
                self.rows += len(table)
                self.progress.advance(self.rows, fraction)
                yield table

        try:
            room = 0.0
            for path, size in self._deal(counted(), self.folder / "shard", expected_bytes):
                if size > room:
                    self.shards.append([])
                    room = self.shard_bytes
                self.shards[-1].append(path)
                room -= size
        except OSError as error:
            cause = system_cause(error)
            raise ClassifyError(streaming.CannotSpill(folder=str(self.folder.parent), cause=cause)) from None

    def _deal(self, tables: Iterable[Table], stem: Path, expected_bytes: float) -> Iterator[tuple[Path, float]]:
        """Deal rows at random into files, and deal again any file that comes out too large to load."""
        n_files = int(np.clip(math.ceil(expected_bytes / self.shard_bytes), 2, _MAX_OPEN_FILES))
        paths = [stem.with_name(f"{stem.name}-{number}") for number in range(n_files)]
        rows: Counter[int] = Counter()
        sizes = np.zeros(n_files)

        def draw_files() -> Iterator[_DealtTable]:
            """Not left to the threads that pack, so that the draws come in the same order in every run."""
            for table, size in self._gathered(tables):
                schema = self.packer.register(table.cells.schema)
                files = self.random.integers(n_files, size=len(table), dtype=np.int16)
                yield _DealtTable(table, schema, size, files)

        def pack(dealt: _DealtTable) -> tuple[list[bytes], np.ndarray, float]:
            counts = np.bincount(dealt.files, minlength=n_files)
            pieces = self.packer.split(dealt.table, dealt.schema, dealt.files, n_files)
            return pieces, counts, dealt.footprint / len(dealt.table)

        for pieces, counts, row_size in read_ahead(pack, draw_files(), self.threads):
            for number in np.flatnonzero(counts).tolist():
                with paths[number].open("ab") as stream:
                    stream.write(pieces[number])
                rows[number] += int(counts[number])
            sizes += counts * row_size
        for number in sorted(rows):
            if sizes[number] > _OVERSIZE * self.shard_bytes and rows[number] > _MIN_SPLIT_ROWS:
                yield from self._deal(self.packer.read([paths[number]], _PIECE_BYTES), paths[number], sizes[number])
                paths[number].unlink()
            else:
                yield paths[number], sizes[number]

    def _gathered(self, tables: Iterable[Table]) -> Iterator[tuple[Table, float]]:
        """Join small batches, so that each file gets a fair run of rows at a time."""
        held: list[Table] = []
        size = 0
        for table in tables:
            held.append(table)
            size += footprint(table)
            if size >= self.shard_bytes:
                yield Table.concat(held), size
                held = []
                size = 0
        if held:
            yield Table.concat(held), size

    def _load(self, number: int, only: str | None = None) -> Table:
        return Table.concat(list(self.packer.read(self.shards[number], only=only)))

    def tables(self) -> Iterator[Table]:
        return map(self._load, range(len(self.shards)))

    def map(self, work: Callable[[Table], Any], needed: str | None = None) -> Iterator[Any]:
        return read_ahead(lambda number: work(self._load(number, needed)), range(len(self.shards)), self.threads)

    def learn(self, encode: Encode, partial_fit: PartialFit, weights: np.ndarray, seed: int) -> Average:
        def prepared(number: int) -> Any:
            table = self._load(number)
            X, y, unused = encode(table, seed + number)
            partial_fit.features.transform(X)
            return X, y, unused, len(table)

        order = np.random.default_rng(seed).permutation(len(self.shards)).tolist()
        warm_up_end = len(order) // _WARM_UP_ONE_IN
        averaged_in_first_half = range(len(order) // (2 * _WARM_UP_ONE_IN), len(order) // 2)
        first_half = Average()
        average = Average(first_half=first_half)
        rows_done = 0
        shards = read_ahead(prepared, order, min(self.threads, _MAX_SHARDS_AHEAD))
        for position, (X, y, unused, n_rows) in enumerate(shards):
            average.unused.merge(unused)
            if len(X):
                weights = partial_fit(weights, X, y, seed + position)
                if position >= warm_up_end:
                    average.add(weights, len(X))
                if position in averaged_in_first_half and self.rows >= LONG_EPOCH_ROWS:
                    first_half.add(weights, len(X))
            average.learned_rows += len(X)
            rows_done += n_rows
            self.progress.advance(rows_done, rows_done / self.rows)
        return average


@contextmanager
def spill(
    batches: Iterable[tuple[Table, float | None]],
    expected_bytes: float,
    shard_bytes: int,
    seed: int,
    threads: int,
    progress: Progress,
) -> Iterator[SpilledShards]:
    """Shuffle the batches into shards on disk, which are removed on leaving."""
    with tempfile.TemporaryDirectory(prefix="classify-") as folder:
        shards = SpilledShards(Path(folder), shard_bytes, seed, threads, progress)
        progress.stage(streaming.ShufflingOnDisk())
        shards.fill(batches, expected_bytes)
        yield shards
