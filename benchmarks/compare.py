"""Test score, fit time and peak memory of classify, beside the GridSearchCV baseline."""

import argparse
import io
import json
import tempfile
from pathlib import Path

import pandas as pd
from measure import BASELINE, CLASSIFY, compile_bytecode, run
from sets import Split, each_set, read
from sklearn.metrics import accuracy_score, f1_score


def scores(split: Split, output: str) -> dict[str, float]:
    truth = read(split.test)[split.target].str.strip()
    predicted = pd.read_csv(io.StringIO(output), dtype=str, keep_default_na=False)["prediction"].str.strip()
    return {"f1": f1_score(truth, predicted, average="macro"), "accuracy": accuracy_score(truth, predicted)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="CSV files whose target is `label` or the last column")
    parser.add_argument("--extended", action="store_true")
    parser.add_argument("--awkward", action="store_true", help="generate wide, long and many-class sets")
    parser.add_argument("--no-baseline", action="store_true", help="it takes hours on the awkward sets")
    arguments = parser.parse_args()
    compile_bytecode()
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model.joblib"
        for split in each_set(arguments.folder, Path(scratch), arguments.awkward):
            options = ["-t", split.target, "-o", model, "--json", *["--extended"] * arguments.extended]
            ours = run(*CLASSIFY, "fit", split.train, *options)
            row = {"algorithm": json.loads(ours.output)["algorithm"], "seconds": ours.seconds, "MB": ours.megabytes}
            row |= scores(split, run(*CLASSIFY, "predict", model, split.test, "--raw").output)
            if not arguments.no_baseline:
                theirs = run(*BASELINE, "fit", split.train, split.target, model)
                found = scores(split, run(*BASELINE, "predict", model, split.test).output)
                row |= {"baseline_f1": found["f1"], "times_faster": theirs.seconds / ours.seconds}
            rows[split.name] = row
    print(pd.DataFrame.from_dict(rows, orient="index").round(3).to_string())


if __name__ == "__main__":
    main()
