"""Whether exports answer as `predict` does on each table, with and without a decision rule, and how fast."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import onnxruntime
import pandas as pd
from measure import CLASSIFY, run
from msgspec.structs import replace
from sets import Split, each_set, read

from selector.export.check import compare
from selector.export.engines import onnx_inputs
from selector.export.exporting import as_onnx, as_sql
from selector.export.loading import TABLE
from selector.export.translators import objection
from selector.model.model import Model
from selector.options import ReadOptions
from selector.tables.frames import from_frame
from selector.tables.opening import open_source
from selector.util.progress import Progress
from selector.workflows.new_data import expected_columns

TIMED_ROWS = 200_000


def fit_without_text(split: Split, path: Path, *options: str) -> Model | None:
    columns = json.loads(run(*CLASSIFY, "inspect", split.train, "-t", split.target, "--json").output)["columns"]
    ignored = [word for column in columns if column["kind"] == "text" for word in ("--ignore", column["name"])]
    if len(ignored) >= len(columns):
        return None
    run(*CLASSIFY, "fit", split.train, "-t", split.target, "-o", path, *ignored, *options)
    return Model.load(path)


def with_each_rule(model: Model) -> Iterator[Model]:
    """As fitted, flagging the rarest class, and answering only sure rows."""
    rule, thresholds = model.head.decision, model.head.trade_offs.thresholds
    rarest, middle = len(model.classes) - 1, thresholds.shape[1] // 2
    yield model
    yield Model(
        model.state.with_heads(decision=replace(rule, positive=rarest, threshold=float(thresholds[rarest, middle]))),
        model.report,
    )
    yield Model(model.state.with_heads(decision=replace(rule, threshold=float(thresholds[-1, middle]))), model.report)


def targets_of(model: Model) -> list[str]:
    has_sql = not any(objection(type(learner), "sql") for learner, _ in model.learner.members)
    return ["onnx", "duckdb", "sqlite"] if has_sql else ["onnx"]


def agreement(model: Model, test: Path) -> dict[str, Any]:
    """As `export --check` finds it: each database loads the file itself."""
    figures = {}
    with open_source(str(test), ReadOptions(), expected_columns(model)) as dataset:
        for target in targets_of(model):
            results = []
            for ruled in with_each_rule(model):
                export = as_onnx(ruled) if target == "onnx" else as_sql(ruled, target, TABLE, [])
                results.append(compare(ruled, export, dataset, Progress())[0])
            n_differing = sum(result.n_differing for result in results)
            largest_gap = max(result.largest_gap for result in results)
            figures[target] = f"{n_differing} differ, {largest_gap:.0e} {results[0].first_difference or ''}".strip()
    return figures


def speed(model: Model, path: Path, test: pd.DataFrame) -> dict[str, int]:
    """`predict` is a whole process, CSV to CSV. The others start from loaded rows, and include planning."""
    many = test.iloc[np.arange(TIMED_ROWS) % len(test)]
    new = path.with_name("new.csv")
    many.to_csv(new, index=False)
    predicted = run(*CLASSIFY, "predict", path, new, "--probabilities", "-o", path.with_name("out.csv"))
    seconds = {"predict": predicted.seconds}

    inputs = onnx_inputs(model, model.encode(from_frame(many)))
    graph = as_onnx(model).content
    began = time.perf_counter()
    onnxruntime.InferenceSession(graph).run(None, inputs)
    seconds["onnx"] = time.perf_counter() - began

    if "duckdb" in targets_of(model):
        query = as_sql(model, "duckdb", TABLE, []).content.decode()
        with duckdb.connect() as database:
            database.read_csv(str(new)).to_table(TABLE)
            began = time.perf_counter()
            database.execute(f"CREATE TABLE answers AS {query}")
            seconds["duckdb"] = time.perf_counter() - began
    return {f"{name} rows/s": round(TIMED_ROWS / taken) for name, taken in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="as for compare.py; generated sets by default")
    parser.add_argument("--algorithm", help="in place of the chart")
    parser.add_argument("--only", default="", help="the sets whose name has one of these parts, between commas")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    options = ["--algorithm", arguments.algorithm] if arguments.algorithm else []
    with tempfile.TemporaryDirectory() as name:
        for split in each_set(arguments.folder, Path(name)):
            is_wanted = any(part in split.name for part in arguments.only.split(",")) and "text" not in split.name
            if is_wanted and (model := fit_without_text(split, path := Path(name) / "model", *options)):
                figures = speed(model, path, read(split.test)) if arguments.speed else agreement(model, split.test)
                print(split.name, model.state.training.algorithm, figures, flush=True)


if __name__ == "__main__":
    main()
