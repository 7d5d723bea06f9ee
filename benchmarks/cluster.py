"""Where Dask starts to pay: plain streaming beside one and two workers, each a process of its own.

Each way of fitting is timed at two sizes, which give its fixed cost and its cost a row. The break-even for more workers
is extrapolated from those. It needs the [dask] extra.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import linear_regression, median

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from compare import scores
from measure import CLASSIFY, compile_bytecode, run
from sets import Split, events, texts

from selector.messages.base import Message
from selector.messages.streaming import SgdPass
from selector.options import FitOptions, ReadOptions
from selector.streaming.dask.cluster import connect
from selector.tables.expected import Expected
from selector.tables.opening import open_source
from selector.util.progress import Progress
from selector.workflows.fit import fit_dataset

_MILLION = 1_000_000
_PARTS = 8
_TEST_ROWS = 20_000
_EXTRAPOLATED_WORKERS = (2, 4, 8, 16)
_PLAIN = "plain streaming"
_ONE_WORKER = "1 worker"
_TWO_WORKERS = "2 workers"
_OPTIONS = {
    _PLAIN: [],
    _ONE_WORKER: ["--cluster", "local", "--jobs", 1],
    _TWO_WORKERS: ["--cluster", "local", "--jobs", 2],
}


@dataclass
class Kind:
    """A kind of row, and its sizes. Those are long enough for plain streaming to take one pass, as it does on more."""

    make: Callable[..., pd.DataFrame]
    sizes: tuple[int, ...]


KINDS = {
    "table": Kind(events, (1_000_000, 2_500_000)),
    "texts": Kind(partial(texts, words=15, classes=4), (650_000, 1_300_000)),
}


@dataclass
class Timing:
    seconds: float
    passes: int


@dataclass
class Cost:
    """The seconds of a fit, as a straight line through the sizes that were timed."""

    fixed: float
    per_row: float
    passes_differ: bool = False  # between the sizes, which bends the line

    @classmethod
    def through(cls, sizes: list[int], timings: list[Timing]) -> "Cost":
        line = linear_regression(sizes, [timing.seconds for timing in timings])
        return cls(line.intercept, line.slope, passes_differ=len({timing.passes for timing in timings}) > 1)

    def rows_to_beat(self, other: "Cost") -> float | None:
        """From how many rows on this is the quicker, if it ever is for good."""
        if self.per_row >= other.per_row:
            return None
        return max(self.fixed - other.fixed, 0) / (other.per_row - self.per_row)


def in_parts(name: str, make: Callable[..., pd.DataFrame], rows: int, scratch: Path) -> Split:
    """A folder of parts, so that workers can share the reading. Each is sorted by label."""
    split = Split(name, scratch / "parts", scratch / "test.csv", "label")
    shutil.rmtree(split.train, ignore_errors=True)
    split.train.mkdir()
    make(_TEST_ROWS, seed=0).to_csv(split.test, index=False)
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    for part in range(1, _PARTS + 1):
        frame = make(rows // _PARTS, seed=part).sort_values("label", kind="stable")
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), split.train / f"{part}.csv", plain)
    return split


def time_fit(split: Split, way: str, model: Path) -> Timing:
    fitted = run(*CLASSIFY, "fit", split.train, "-t", split.target, "-o", model, "--json", *_OPTIONS[way])
    passes = len(json.loads(fitted.output)["trials"][0]["curve"]["x"])
    f1 = scores(split, run(*CLASSIFY, "predict", model, split.test, "--raw").output)["f1"]
    print(f"  {split.name}, {way}: {fitted.seconds:.1f} s, passes {passes}, macro-F1 {f1:.4f}", flush=True)
    return Timing(fitted.seconds, passes)


def measure_costs(kind: Kind, scale: float, scratch: Path) -> dict[str, Cost]:
    sizes = [int(rows * scale) for rows in kind.sizes]
    timings: dict[str, list[Timing]] = {way: [] for way in _OPTIONS}
    for rows in sizes:
        split = in_parts(f"{rows:,} rows", kind.make, rows, scratch)
        for way in _OPTIONS:
            timings[way].append(time_fit(split, way, scratch / "model"))
    return {way: Cost.through(sizes, timings[way]) for way in _OPTIONS}


def break_even(cost: Cost, plain: Cost) -> str:
    rows = cost.rows_to_beat(plain)
    if rows is None:
        return "never pays"
    return f"pays from {rows / _MILLION:.1f} million rows" if rows else "pays wherever the line holds"


def show_costs(costs: dict[str, Cost]) -> None:
    plain = costs[_PLAIN]
    print("The line through those times:")
    for way, cost in costs.items():
        verdict = "" if way == _PLAIN else f"; {break_even(cost, plain)}"
        caveat = " (rough: the sizes took different numbers of passes)" if cost.passes_differ else ""
        print(f"  {way}: {cost.fixed:.1f} s, and {cost.per_row * _MILLION:.1f} s a million rows{verdict}{caveat}")
    print("Extrapolated, at best: workers have a core each, share the work of one evenly, and wait for no network.")
    for n_workers in _EXTRAPOLATED_WORKERS:
        cost = Cost(costs[_ONE_WORKER].fixed, costs[_ONE_WORKER].per_row / n_workers)
        print(f"  {n_workers} workers: {cost.per_row * _MILLION:.1f} s a million rows; {break_even(cost, plain)}")


class Traffic(Progress):
    """Bytes over loopback at the start of each stage: all that client, scheduler and workers send."""

    def __init__(self) -> None:
        self.marks: list[tuple[Message, int]] = []

    def stage(self, title: Message) -> None:
        counters = psutil.net_io_counters(pernic=True)
        self.marks.append((title, sum(counters[name].bytes_sent for name in ("lo", "lo0") if name in counters)))


def show_traffic(split: Split) -> None:
    traffic = Traffic()
    with open_source(str(split.train), ReadOptions(), Expected()) as dataset, connect("local", 2) as client:
        fit_dataset(dataset, FitOptions(), traffic, client)
    moved = [(title, (after - before) / 1e6) for (title, before), (_, after) in pairwise(traffic.marks)]
    rounds = [size for title, size in moved if isinstance(title, SgdPass)]
    print(f"Two workers, {split.name}: {median(rounds):.1f} MB a round (median of {len(rounds)}),", end=" ")
    print(f"{sum(size for _, size in moved):.0f} MB in all", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=KINDS, help="one kind of row")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of rows")
    parser.add_argument("--traffic", action="store_true", help="instead, count the bytes that two workers move")
    arguments = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [arguments.only] if arguments.only else KINDS:
            kind = KINDS[name]
            if arguments.traffic:
                rows = int(kind.sizes[0] * arguments.scale)
                show_traffic(in_parts(f"{name}, {rows:,} rows", kind.make, rows, Path(scratch)))
            else:
                print(f"Measured, {name}:", flush=True)
                show_costs(measure_costs(kind, arguments.scale, Path(scratch)))


if __name__ == "__main__":
    main()
