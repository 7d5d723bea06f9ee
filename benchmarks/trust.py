"""How honest the stated score and confidence are, and how well the data checks work."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import CLASSIFY, run
from sets import Split, each_set, read

from selector.report import LEAK, NO_BETTER


def fit(frame: pd.DataFrame, split: Split, scratch: Path, *options: Any) -> dict[str, Any]:
    frame.to_csv(scratch / "changed.csv", index=False)
    command = ["fit", scratch / "changed.csv", "-t", split.target, "-o", scratch / "model", "--json", *options]
    return json.loads(run(*CLASSIFY, *command).output)


def messages(report: dict[str, Any], code: str) -> str:
    return " ".join(notice["message"] for notice in report["notices"] if notice["code"] == code)


def suspects_found(frame: pd.DataFrame, split: Split, scratch: Path) -> float:
    """Flip 5% of the labels: the share of as many top suspects that are flipped rows."""
    random = np.random.default_rng(0)
    y, labels = pd.factorize(frame[split.target])
    flipped = random.choice(len(y), len(y) // 20, replace=False)
    y[flipped] = (y[flipped] + random.integers(1, len(labels), len(flipped))) % len(labels)
    changed = frame.assign(**{split.target: labels[y], "row_number": range(len(y))})
    fit(changed, split, scratch, "--ignore", "row_number", "--suspects", scratch / "suspects.csv")
    return pd.read_csv(scratch / "suspects.csv")["row_number"][: len(flipped)].isin(flipped).sum() / len(flipped)


def measure(split: Split, scratch: Path) -> dict[str, Any]:
    frame, random = read(split.train), np.random.default_rng(0)
    report = fit(frame, split, scratch)
    tested = json.loads(run(*CLASSIFY, "evaluate", scratch / "model", split.test, "--json").output)
    stated, actual = report["score"], tested["score"]
    error = sum(one["rows"] * abs(one["confidence"] - one["correct"]) for one in tested["calibration"]) / tested["rows"]

    y, labels = pd.factorize(frame[split.target])
    code = random.permutation(len(labels))[y]
    planted = {
        "leak_number": (code + random.normal(0, 0.05, len(y))).round(3),
        "leak_category": [f"K{n}" for n in code],
    }
    shuffled = frame.assign(**{split.target: random.permutation(frame[split.target].to_numpy())})
    return {
        "stated": stated["value"],
        "test": actual["value"],
        "above_test": stated["value"] - actual["value"],
        "overlap": stated["low"] <= actual["high"] and actual["low"] <= stated["high"],
        "ece": error if tested["rows"] >= 1_000 else np.nan,
        "shuffle_caught": bool(messages(fit(shuffled, split, scratch), NO_BETTER)),
        **{
            name: name in messages(fit(frame.assign(**{name: cells}), split, scratch), LEAK)
            for name, cells in planted.items()
        },
        "suspects": suspects_found(frame, split, scratch),
        "notices": " ".join(sorted({notice["code"] for notice in report["notices"] + tested["notices"]})),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="as for compare.py; generated sets by default")
    with tempfile.TemporaryDirectory() as name:
        rows = {split.name: measure(split, Path(name)) for split in each_set(parser.parse_args().folder, Path(name))}
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.round(3).to_string(), "\n\nMeans", table.drop(columns="notices").mean().round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main()
