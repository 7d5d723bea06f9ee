"""Score and fit time with several labels a row, beside a tuned one-vs-rest script and fastText, in one run.

    python benchmarks/multi_label.py FOLDER [--only NAME] [--embeddings auto]
    python benchmarks/multi_label.py --scale [--rows 100000] [--labels 1000]

FOLDER has a folder for each set, with train.csv and test.csv. Their column `labels` joins a row's labels with `|`, and
`text`, if there is one, is what is learned from. fastText is installed on first use, by environments.py.
`--scale` makes up texts, and gives the time and the peak memory of a fit on them.
"""

import argparse
import io
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from environments import InstallError, python_of
from measure import CLASSIFY, compile_bytecode, run
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

PEERS = Path(__file__).with_name("multi_label_peers.py")
N_WORDS = 30_000
WORDS_A_LABEL = 6
FILLER_WORDS = 12


def label_sets(cells: pd.Series) -> list[set[str]]:
    return [set(cell.split("|")) - {"", "[]"} for cell in cells]


def read(source: Path | io.StringIO) -> pd.DataFrame:
    return pd.read_csv(source, dtype=str, keep_default_na=False)


def scores(true_cells: pd.Series, predicted_cells: pd.Series) -> str:
    truth = label_sets(true_cells)
    predicted = label_sets(predicted_cells)
    binarizer = MultiLabelBinarizer(sparse_output=True).fit(truth + predicted)
    Y = binarizer.transform(truth)
    given = binarizer.transform(predicted)
    micro = f1_score(Y, given, average="micro")
    macro = f1_score(Y, given, average="macro", labels=np.unique(Y.indices))
    wholly_right = np.mean([ours == theirs for ours, theirs in zip(truth, predicted, strict=True)])
    return f"micro-F1 {micro:.3f}  macro-F1 {macro:.3f}  wholly right {wholly_right:.3f}"


def compare(folder: Path, scratch: Path, options: list[str], with_peers: bool = True) -> None:
    test = read(folder / "test.csv").query("labels != ''")
    if options and "text" not in test:  # there is nothing to embed
        return
    new = scratch / "new.csv"
    model = scratch / "model"
    test.drop(columns="labels").to_csv(new, index=False)

    fitted = run(
        *CLASSIFY, "fit", folder / "train.csv", "--target", "labels", "-o", f"{model}.joblib", "--json", *options
    )
    answers = read(io.StringIO(run(*CLASSIFY, "predict", f"{model}.joblib", new).output))
    stated = json.loads(fitted.output)["score"]
    print(f"{folder.name}\n  classify  {scores(test['labels'], answers['prediction'])}", end="  ")
    print(f"fit {fitted.seconds:.1f} s, {fitted.megabytes:.0f} MB")
    print(f"  stated    micro-F1 {stated['micro_f1']:.3f}  macro-F1 {stated['value']:.3f}", end="  ")
    print(f"confidence   {answers['confidence'].astype(float).mean():.3f}", flush=True)
    if not with_peers:
        return
    pythons = {"script": Path(sys.executable)}
    if "text" in test:
        try:
            pythons["fasttext"] = python_of("fasttext")
        except InstallError as error:
            print(f"  {error}")
    for peer, python in pythons.items():
        by_peer = run(python, PEERS, peer, "fit", folder / "train.csv", model)
        answers = read(io.StringIO(run(python, PEERS, peer, "predict", new, model).output))
        print(f"  {peer:<8}  {scores(test['labels'], answers['prediction'])}", end="  ")
        print(f"fit {by_peer.seconds:.1f} s, {by_peer.seconds / fitted.seconds:.1f} times ours", flush=True)


def made_up_texts(n_rows: int, n_labels: int, seed: int) -> pd.DataFrame:
    """Labels and filler words both fall off as in Zipf's law. Each label of a row adds two of its own words."""
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (N_WORDS, 6))
    words = np.array(["".join(word) for word in letters])
    random = np.random.default_rng(seed)

    def draw(n_values: int, shape: tuple[int, int]) -> np.ndarray:
        shares = 1 / (np.arange(n_values) + 10)
        return random.choice(n_values, shape, p=shares / shares.sum())

    rows = []
    for labels, filler in zip(draw(n_labels, (n_rows, 4)), draw(N_WORDS, (n_rows, FILLER_WORDS)), strict=True):
        labels = np.unique(labels[: random.integers(1, 5)])
        telling = N_WORDS - 1 - WORDS_A_LABEL * labels - random.integers(WORDS_A_LABEL, size=(2, len(labels)))
        text = " ".join(words[random.permutation(np.append(filler, telling))])
        rows.append((text, "|".join(f"topic{label}" for label in labels)))
    return pd.DataFrame(rows, columns=["text", "labels"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--only", default="")
    parser.add_argument("--embeddings")
    parser.add_argument("--scale", action="store_true")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=1_000)
    arguments = parser.parse_args()
    if not arguments.folder and not arguments.scale:
        parser.error("give FOLDER or --scale")

    compile_bytecode()
    options = ["--embeddings", arguments.embeddings] if arguments.embeddings else []
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.scale:
            folder = Path(scratch) / f"{arguments.rows} texts, {arguments.labels} labels"
            folder.mkdir()
            made_up_texts(arguments.rows, arguments.labels, seed=1).to_csv(folder / "train.csv", index=False)
            made_up_texts(10_000, arguments.labels, seed=2).to_csv(folder / "test.csv", index=False)
            compare(folder, Path(scratch), options, with_peers=False)
            return
        for train in sorted(arguments.folder.rglob("train.csv")):
            if arguments.only in train.parent.name:
                compare(train.parent, Path(scratch), options, with_peers=not options)


if __name__ == "__main__":
    main()
