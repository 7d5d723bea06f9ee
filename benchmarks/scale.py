"""Time, memory and score past the memory budget, on generated data that is sorted by label.

It needs about 6 GB in the temporary folder, and installs Vowpal Wabbit in an environment of its own. With a folder of
sets, it needs the [dask] extra instead.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from compare import scores
from environments import InstallError, python_of
from measure import CLASSIFY, Run, compile_bytecode, run
from sets import Split, each_set, events, texts

from selector.flowchart import LARGE_ROWS

_SHORT_RUNS = 5
_BATCH_ROWS = 250_000


def sorted_set(name: str, make: Callable[..., pd.DataFrame], rows: int, scratch: Path) -> Split:
    split = Split(name, scratch / f"{name}.csv", scratch / f"{name}-test.csv", "label")
    test = make(100_000, seed=0)
    test.to_csv(split.test, index=False)
    plain = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with ExitStack() as stack:
        by_label = {label: stack.enter_context(tempfile.TemporaryFile()) for label in sorted(set(test["label"]))}
        for seed, start in enumerate(range(0, rows, _BATCH_ROWS), 1):
            for label, frame in make(min(_BATCH_ROWS, rows - start), seed=seed).groupby("label"):
                pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), by_label[label], plain)
        with split.train.open("wb") as stream:
            stream.write(",".join(test.columns).encode() + b"\n")
            for part in by_label.values():
                part.seek(0)
                shutil.copyfileobj(part, stream)
    return split


def macro_f1(split: Split, model: Path) -> float:
    return scores(split, run(*CLASSIFY, "predict", model, split.test, "--raw").output)["f1"]


def show_runs(title: str, runs: list[Run], f1: float) -> float:
    """Returns their median seconds."""
    times = sorted(fitted.seconds for fitted in runs)
    spread = f" (median of {len(times)}, from {times[0]:.1f} to {times[-1]:.1f})" if len(times) > 1 else ""
    megabytes = max(fitted.megabytes for fitted in runs)
    print(f"{title}: {median(times):.1f} s{spread}, {megabytes:.0f} MB, macro-F1 {f1:.4f}", flush=True)
    return median(times)


def fit_and_score(split: Split, model: Path, *options: object) -> None:
    fitted = run(*CLASSIFY, "fit", split.train, "-t", split.target, "-o", model, *options)
    show_runs(" ".join(map(str, ["fit", split.name, *options])), [fitted], macro_f1(split, model))


def beside_vowpal(split: Split, times: int, model: Path) -> float:
    """The two take turns, so that a busy spell slows both. Returns the median seconds of `classify`."""
    vowpal = [python_of("vowpalwabbit"), Path(__file__).with_name("vowpal.py")]
    vowpal_model = model.with_suffix(".vw")
    our_runs = []
    their_runs = []
    for _ in range(times):
        our_runs.append(run(*CLASSIFY, "fit", split.train, "-t", split.target, "-o", model))
        their_runs.append(run(*vowpal, "fit", split.train, vowpal_model))
    ours = show_runs(f"fit {split.name}", our_runs, macro_f1(split, model))
    their_f1 = scores(split, run(*vowpal, "predict", vowpal_model, split.test).output)["f1"]
    theirs = show_runs(f"Vowpal Wabbit, {split.name}", their_runs, their_f1)
    print(f"  classify takes {ours / theirs:.2f} of its time", flush=True)
    return ours


def generated(rows: int, scratch: Path) -> None:
    model = scratch / "model"
    short = beside_vowpal(sorted_set(f"events-{rows // 10}", events, rows // 10, scratch), _SHORT_RUNS, model)
    whole = sorted_set(f"events-{rows}", events, rows, scratch)
    long = beside_vowpal(whole, 1, model)
    print(f"  ten times the rows take {long / short:.1f} times as long")
    predicted = run(*CLASSIFY, "predict", model, whole.train, "-o", scratch / "answers.csv")
    print(f"predict {whole.name}: {predicted.seconds:.1f} s, {predicted.megabytes:.0f} MB", flush=True)
    whole.train.unlink()
    fit_and_score(sorted_set(f"texts-{rows // 10}", partial(texts, words=15, classes=4), rows // 10, scratch), model)


def against_memory(folder: Path, scratch: Path) -> None:
    for split in each_set(folder, scratch):
        rows = pd.read_csv(split.train, dtype=str, keep_default_na=False)
        if len(rows) >= LARGE_ROWS:
            split.train = scratch / "sorted.csv"
            rows.sort_values(split.target, kind="stable").to_csv(split.train, index=False)
            for options in (["--memory", "16GB"], ["--memory", "10MB"], ["--cluster", "local"]):
                fit_and_score(split, scratch / "model", *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="instead, fit its large sets in memory, streamed, on Dask")
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the largest generated set")
    arguments = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as name:
        if arguments.folder:
            against_memory(arguments.folder, Path(name))
            return
        try:
            generated(arguments.rows, Path(name))
        except InstallError as error:
            raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
