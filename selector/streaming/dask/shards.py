"""Shards held by Dask workers: read there, shuffled between them, and learned from side by side."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from selector.algorithms.data import PartialFit
from selector.errors import ClassifyError
from selector.messages import streaming
from selector.model.columns.parser import UnusedCells
from selector.streaming.budget import footprint
from selector.streaming.packing import Packer
from selector.streaming.shards import Average, Encode, Shards
from selector.tables.file_source import FileSource, Piece
from selector.tables.irregular import IrregularRows
from selector.tables.source import Source
from selector.tables.table import Table
from selector.util.progress import Progress

_MIN_MODELS = 2
_SHARDS_A_MODEL = 4


@dataclass
class _Survey:
    """One part, read once for its faults, its size, and the places where reading can start."""

    runs: list[list[Piece]] = field(default_factory=list)
    rows: int = 0
    size: int = 0
    irregular: IrregularRows = field(default_factory=IrregularRows)


def require_files(dataset: Source) -> FileSource:
    """Workers read the data themselves, which they can only do from files."""
    if not isinstance(dataset, FileSource):
        raise ClassifyError(streaming.ClusterNeedsFiles(title=dataset.title))
    return dataset


def check_visible(dataset: FileSource, part: int) -> None:
    """Run on a worker, which may be on another machine."""
    if not dataset.paths[part].exists():
        raise ClassifyError(streaming.FileHiddenFromWorker(file=str(dataset.paths[part])))


def _survey(dataset: FileSource, part: int, run_bytes: int) -> _Survey:
    check_visible(dataset, part)
    survey = _Survey()
    room = 0
    for batch in dataset.read_piece(Piece(part), survey.irregular):
        size = footprint(batch.table)
        survey.rows += len(batch.table)
        survey.size += size
        if batch.bookmark is None:  # this format can only be read from its start
            survey.runs = [[Piece(part)]]
            continue
        if room <= 0:
            survey.runs.append([])
            room = run_bytes
        survey.runs[-1].append(Piece(part, batch.bookmark))
        room -= size
    return survey


def _packer(names: list[str]) -> Packer:
    packer = Packer()
    packer.register(pa.schema([(name, pa.string()) for name in names]))
    return packer


def _parcels(run: int, by_shard: list[bytes]) -> pd.DataFrame:
    """Packed rows, each lot with the shard that it goes to. Dask shuffles these far more quickly than cells."""
    frame = pd.DataFrame({"shard": np.arange(len(by_shard)), "run": run, "rows": pd.Series(by_shard, dtype=object)})
    return frame.loc[frame["rows"].map(len) > 0]


def _deal(dataset: FileSource, run: list[Piece], number: int, n_shards: int, seed: int) -> pd.DataFrame:
    check_visible(dataset, run[0].part)
    table = Table.concat([batch.table for piece in run for batch in dataset.read_piece(piece, IrregularRows())])
    shards = np.random.default_rng([seed, number]).integers(n_shards, size=len(table))
    return _parcels(number, _packer(table.names).split(table.as_strings(), 0, shards, n_shards))


def _shard(parcels: pd.DataFrame, names: list[str]) -> Table:
    """Parcels arrive in any order, so they are sorted, which makes the shard the same in every fit."""
    if parcels.empty:
        return Table.from_rows([], len(names), []).renamed(names)
    return _packer(names).join(parcels.sort_values("run")["rows"])


@dataclass
class _PartialModel:
    """Weights in training, which learn from their share of the shards, one after another."""

    weights: np.ndarray
    rows: int = 0
    unused: UnusedCells = field(default_factory=UnusedCells)


def _advance(model: _PartialModel, table: Table, encode: Encode, partial_fit: PartialFit, seed: int) -> _PartialModel:
    """The model after it has learned from one more shard."""
    X, y, unused = encode(table, seed)
    unused.merge(model.unused)
    weights = partial_fit(model.weights, X, y, seed) if len(X) else model.weights
    return _PartialModel(weights, model.rows + len(X), unused)


def _average(*models: _PartialModel) -> Average:
    average = Average()
    for model in models:
        average.add(model.weights, model.rows)
        average.unused.merge(model.unused)
        average.learned_rows += model.rows
    return average


class DistributedShards(Shards):
    """Shards in the workers' memory. Each can be made again from the files, so Dask survives a lost worker."""

    where = streaming.OnWorkers()

    def __init__(self, client: Any, dataset: Source, shard_bytes: int, seed: int, progress: Progress) -> None:
        import dask

        files = require_files(dataset)
        self.client = client
        self.seed = seed
        self.progress = progress
        self.workers = sorted(client.nthreads())

        progress.stage(streaming.ReadingOnWorkers())
        shared_files = dask.delayed(files, traverse=False)
        tasks = [dask.delayed(_survey)(shared_files, part, shard_bytes) for part in range(len(files.paths))]
        surveys = client.gather(client.compute(tasks))
        self.rows = sum(survey.rows for survey in surveys)
        files.irregular = IrregularRows()
        for survey in surveys:
            files.irregular.merge(survey.irregular)

        n_shards = max(math.ceil(sum(survey.size for survey in surveys) / shard_bytes), _MIN_MODELS)
        self.n_models = max(n_shards // _SHARDS_A_MODEL, _MIN_MODELS)
        self.model_of_shard = [number * self.n_models // n_shards for number in range(n_shards)]

        progress.stage(streaming.ShufflingOnWorkers())
        self.shards = self._shuffle(shared_files, files.names, surveys)

    def _shuffle(self, shared_files: Any, names: list[str], surveys: list[_Survey]) -> list[Any]:
        """Have the workers read all rows again, and keep them as shards."""
        import dask
        import dask.dataframe

        runs = []
        for survey in surveys:
            if survey.rows:
                runs += [dask.delayed(run, traverse=False) for run in survey.runs]
        n_shards = len(self.model_of_shard)
        frames = [dask.delayed(_deal)(shared_files, run, n, n_shards, self.seed) for n, run in enumerate(runs)]
        with dask.config.set({"dataframe.convert-string": False}):
            parcels = dask.dataframe.from_delayed(frames, meta=_parcels(0, []))
            shuffled = parcels.set_index("shard", divisions=list(range(n_shards + 1))).to_delayed()
            shared_names = dask.delayed(names, traverse=False)
            shards = [self._task_at(number, _shard, frame, shared_names) for number, frame in enumerate(shuffled)]
            return self.client.persist(shards)

    def _task_at(self, shard: int, work: Callable[..., Any], *arguments: Any) -> Any:
        """A task that prefers the worker of this shard's model, so that weights travel and rows stay."""
        import dask

        position = self.model_of_shard[shard] * len(self.workers) // self.n_models
        with dask.annotate(workers=self.workers[position : position + 1], allow_other_workers=True):
            return dask.delayed(work)(*arguments)

    def tables(self) -> Iterator[Table]:
        return (self.client.compute(shard).result() for shard in self.shards)

    def map(self, work: Callable[[Table], Any], needed: str | None = None) -> Iterator[Any]:
        futures = self.client.compute([self._task_at(number, work, shard) for number, shard in enumerate(self.shards)])
        return (future.result() for future in futures)

    def learn(self, encode: Encode, partial_fit: PartialFit, weights: np.ndarray, seed: int) -> Average:
        """Train several models side by side from the same weights, and average them.

        Their number follows the data, not the cluster, so that any cluster gives the same result.
        """
        import dask
        import distributed

        start = dask.delayed(_PartialModel(weights), traverse=False)
        shared_encode = dask.delayed(encode, traverse=False)
        shared_fit = dask.delayed(partial_fit, traverse=False)
        models = [start] * self.n_models
        for number, shard in enumerate(self.shards):
            position = self.model_of_shard[number]
            models[position] = self._task_at(
                number, _advance, models[position], shard, shared_encode, shared_fit, seed + number
            )
        *trained, average = self.client.compute([*models, dask.delayed(_average)(*models)])
        for n_done, _ in enumerate(distributed.as_completed(trained), 1):
            self.progress.advance(self.rows * n_done // self.n_models, n_done / self.n_models)
        return average.result()
