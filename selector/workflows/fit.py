"""Fit a model to a data set, in memory, streamed or on a cluster."""

import time
from typing import Any

from selector.flowchart import LARGE_ROWS, TITLES
from selector.model.columns.parser import Misfits
from selector.options import FitOptions, usable_cores
from selector.progress import Progress
from selector.report import Report, notice
from selector.streaming.feed import make_feeds
from selector.tables.dataset import Dataset
from selector.training.engine import Fitted, train
from selector.training.prepare import prepare
from selector.workers import Workers
from selector.workflows.loading import load


def deadline_of(options: FitOptions) -> float | None:
    return None if options.time_limit is None else time.monotonic() + options.time_limit


def fit_dataset(dataset: Dataset, options: FitOptions, progress: Progress, client: Any = None) -> Fitted:
    deadline = deadline_of(options)
    with load(dataset, options, progress, client) as loaded:
        workers = Workers(usable_cores(options.jobs), on_cluster=bool(client) and not loaded.shards)
        progress.stage("Preparing the columns")
        data = prepare(loaded.labelled(options), options, workers)
        if not loaded.shards:
            return train(data, options, workers, progress, deadline)

        is_large = data.source.total_rows >= LARGE_ROWS
        streams = options.algorithm == "sgd" or (is_large and options.algorithm in (None, "blend"))
        misfits = Misfits()
        feeds = make_feeds(loaded.shards, data, options.seed, progress, misfits)
        fitted = train(data, options, workers, progress, deadline, feeds if streams else None)
        report = fitted.model.report
        if counted := misfits.notices(data.columns, dataset.describe):  # in all rows, not the sample's
            report["notices"] = [found for found in report["notices"] if found["code"] != "unparsed-cells"] + counted
        _state_the_sample(report, len(data.y), loaded.shards.where)
        return fitted


def _state_the_sample(report: Report, rows: int, where: str) -> None:
    report["details"]["streamed"] = {"sample_rows": rows}
    report["explanation"].append(f"The data was {where}.")
    if rows == report["rows"]:
        return
    sample = f"a random sample of {rows:,} of the {report['rows']:,} rows"
    report["explanation"].append(
        f"Column kinds, vocabulary, held-out rows, data checks and suspects come from {sample}."
    )
    if others := [TITLES[one["algorithm"]] for one in report["trials"] if one["algorithm"] not in ("sgd", "blend")]:
        message = f"{', '.join(others)} cannot stream, and learned from {sample}. Raise --memory to use them all."
        report["notices"].append(notice("sampled", message))
