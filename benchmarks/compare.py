"""Score, fit time and peak memory of classify on each set, beside the baseline and other options."""

import argparse
import io
import json
import tempfile
from pathlib import Path

import pandas as pd
from measure import BASELINE, CLASSIFY, compile_bytecode, run
from sets import Split, each_set, read
from sklearn.metrics import accuracy_score, f1_score

VARIANTS = {"extended": ["--extended"], "accuracy": ["--metric", "accuracy"], "embeddings": ["--embeddings", "auto"]}


def scores(split: Split, output: str) -> dict[str, float]:
    truth, predicted = read(split.test)[split.target], read(io.StringIO(output))["prediction"]
    return {"f1": f1_score(truth, predicted, average="macro"), "accuracy": accuracy_score(truth, predicted)}


def ours(split: Split, model: Path, *options: str) -> dict[str, float]:
    fitted = run(*CLASSIFY, "fit", split.train, "-t", split.target, "-o", model, "--json", *options)
    row = scores(split, run(*CLASSIFY, "predict", model, split.test, "--raw").output)
    hint = {} if options else {"hint": json.loads(fitted.output)["extended_gain"] or 0}
    return row | {"seconds": fitted.seconds, "MB": fitted.megabytes} | hint


def baseline(split: Split, model: Path) -> dict[str, float]:
    fitted = run(*BASELINE, "fit", split.train, split.target, model)
    return scores(split, run(*BASELINE, "predict", model, split.test).output) | {"seconds": fitted.seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, help="the public files, or CSV files; generated sets by default"
    )
    parser.add_argument("--awkward", action="store_true", help="generate wide, long and many-class sets")
    parser.add_argument("--only", default="", help="the sets whose name has this in it")
    parser.add_argument("--no-baseline", action="store_true")
    for name, options in VARIANTS.items():
        parser.add_argument(f"--{name}", action="store_true", help=f"also fit with {' '.join(options)}")
    arguments, rows = parser.parse_args(), {}
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        for split in each_set(arguments.folder, Path(folder), arguments.awkward):
            if arguments.only not in split.name:
                continue
            runs = {"default": ours(split, model)}
            runs |= {name: ours(split, model, *options) for name, options in VARIANTS.items() if vars(arguments)[name]}
            runs |= {} if arguments.no_baseline else {"baseline": baseline(split, model)}
            rows[split.name] = {(name, key): value for name, row in runs.items() for key, value in row.items()}
    table = pd.DataFrame.from_dict(rows, orient="index")
    groups = table.groupby(lambda name: name.split("-")[0]).mean()
    print(table.round(3).to_string(), "\nMeans by the start of the name", groups.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main()
