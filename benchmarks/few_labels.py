"""Accuracy from a few texts a class, with and without embeddings, and how well `novelty` finds texts of no class."""

import argparse
import io
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from measure import CLASSIFY, run
from public import public_sets
from sets import read
from sklearn.metrics import roc_auc_score

SAMPLED = {"text-zh-news": 10, "text-zh-takeaway": 25}  # texts a class
SAMPLED_TEST_ROWS = 1_500
STRANGERS = "clinc150_out_of_scope.csv"
MAX_NOVELTY = 0.95


def each_set(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    for name in ("banking77", "clinc150"):
        for path in sorted(folder.glob(f"{name}_train_*.csv")):
            yield path.stem, read(path), read(folder / f"{name}_test.csv").rename(columns={"category": "label"})
    for name, train, test in public_sets(folder):
        if name in SAMPLED:
            few = train.groupby("label").sample(SAMPLED[name], random_state=0)
            yield name, few, test.sample(SAMPLED_TEST_ROWS, random_state=0)


def each_full_set(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    return public_sets(folder, lambda name: name.startswith("text"))


def measure(train: Path, test: Path, strangers: Path | None, *options: str) -> dict[str, float]:
    def predict(rows: Path) -> pd.DataFrame:
        return read(io.StringIO(run(*CLASSIFY, "predict", model, rows, "--novelty").output))

    model = train.with_name("model")
    fitted = run(*CLASSIFY, "fit", train, "-t", "label", "-o", model, *options)
    answers = predict(test)
    figures = {"accuracy": (answers["prediction"] == read(test)["label"]).mean(), "seconds": fitted.seconds}
    of_ordinary = answers["novelty"].astype(float)
    figures["ordinary texts unanswered"] = (of_ordinary > MAX_NOVELTY).mean()
    if strangers:
        of_strangers = predict(strangers)["novelty"].astype(float)
        figures["strangers caught"] = (of_strangers > MAX_NOVELTY).mean()
        novelty = pd.concat([of_ordinary, of_strangers], ignore_index=True)
        figures["novelty AUC"] = roc_auc_score(novelty.index >= len(answers), novelty)
    return {name: round(float(value), 3) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the public files of docs/benchmarks.md")
    parser.add_argument("--embeddings", help="as for fit")
    parser.add_argument("--only", default="", help="the sets with this in their name")
    parser.add_argument("--full", action="store_true", help="instead, the text sets with all their training rows")
    arguments = parser.parse_args()
    os.environ["CLASSIFY_VECTOR_CACHE"] = "off"  # so that each time is that of a first fit
    options = ["--embeddings", arguments.embeddings] if arguments.embeddings else []
    sets = each_full_set(arguments.folder) if arguments.full else each_set(arguments.folder)
    with tempfile.TemporaryDirectory() as scratch:
        train_path = Path(scratch) / "train.csv"
        test_path = Path(scratch) / "test.csv"
        for name, train, test in sets:
            if arguments.only not in name:
                continue
            train.to_csv(train_path, index=False)
            test.to_csv(test_path, index=False)
            strangers = arguments.folder / STRANGERS if name.startswith("clinc") else None
            print(name, measure(train_path, test_path, strangers, *options), flush=True)


if __name__ == "__main__":
    main()
