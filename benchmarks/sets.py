"""The data sets that the benchmarks run on: a folder of the user's, or generated ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from public import SETS, public_sets
from sklearn.datasets import load_digits, make_classification


@dataclass
class Split:
    """Files of one set. `test` has the labels too, in the column `target`."""

    name: str
    train: Path
    test: Path
    target: str


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)


def numbers(rows: int, columns: int, classes: int, informative: int = 12, separation: float = 1.5) -> pd.DataFrame:
    X, y = make_classification(
        rows, columns, n_informative=informative, n_classes=classes, class_sep=separation, random_state=0
    )
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(label=y)


def pixels(rows: int) -> pd.DataFrame:
    """scikit-learn's digits, enlarged to 28 by 28, shifted and speckled."""
    random, digits = np.random.default_rng(0), load_digits()
    picks = random.integers(len(digits.target), size=rows)
    images = np.pad(digits.images[picks].repeat(3, axis=1).repeat(3, axis=2), [(0, 0), (2, 2), (2, 2)])
    images = np.array([np.roll(image, random.integers(-2, 3, 2), (0, 1)) for image in images]).reshape(rows, -1)
    speckled = (images * 15 * random.uniform(0.6, 1, images.shape)).astype(int)
    return pd.DataFrame(speckled).add_prefix("p").assign(label=digits.target[picks])


def texts(rows: int, words: int, classes: int, seed: int = 0) -> pd.DataFrame:
    """Made-up words with Zipf frequencies, a few of which each class uses more."""
    letters = np.random.default_rng(0).choice(list("abcdefghiklmnoprstuvw"), (50_000, 9))
    vocabulary = np.array(["".join(row[: 3 + i % 7]) for i, row in enumerate(letters)], dtype=object)
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    picks = (random.zipf(1.15, (rows, words)) - 1) % len(vocabulary)
    own = 200 + y[:, None] * 20 + random.integers(30, size=picks.shape)
    picks = np.where(random.random(picks.shape) < 2.5 / words**0.7 / 15**0.3, own, picks)
    return pd.DataFrame({"text": [" ".join(row) for row in vocabulary[picks]], "label": y})


def events(rows: int, seed: int = 0) -> pd.DataFrame:
    """15 numbers, 5 categories, and a noisy label that depends on both."""
    random, rules = np.random.default_rng(seed), np.random.default_rng(1234)
    X = random.normal(size=(rows, 15))
    frame, level = pd.DataFrame(X.round(3)).add_prefix("x"), X @ rules.normal(0, 0.5, 15) + np.abs(X[:, 0]) - 0.8
    for number, count in enumerate((3, 8, 20, 100, 1_000)):
        picks = random.integers(count, size=rows)
        frame[f"k{number}"] = np.array([f"v{i}" for i in range(count)], dtype=object)[picks]
        level += rules.normal(0, 0.6, count)[picks]
    return frame.assign(label=np.where(level + random.logistic(0, 0.5, rows) > 0, "yes", "no"))


ORDINARY: dict[str, Callable[[], pd.DataFrame]] = {
    "table-numbers": lambda: numbers(4_000, 20, 3),
    "table-events": lambda: events(6_000),
    "text-short": lambda: texts(8_000, 15, 4),
}
AWKWARD: dict[str, Callable[[], pd.DataFrame]] = {
    "5,000 rows of 784 pixels": lambda: pixels(6_667),
    "200 rows of 20,000 columns": lambda: numbers(267, 20_000, 2, 200, 3),
    "10,000 rows of 5,000 columns": lambda: numbers(13_333, 5_000, 2, 20),
    "500 classes, 20,000 texts": lambda: texts(26_667, 12, 500),
    "5,000 documents of 1,500 words": lambda: texts(6_667, 1_500, 2),
    "KNN at 99,000 rows": lambda: numbers(132_000, 20, 4),
}


def _split(name: str, frame: pd.DataFrame, scratch: Path) -> Split:
    target = "label" if "label" in frame else frame.columns[-1]
    test = frame.sample(frac=0.25, random_state=0)
    frame.drop(test.index).to_csv(scratch / "train.csv", index=False)
    test.to_csv(scratch / "test.csv", index=False)
    return Split(name, scratch / "train.csv", scratch / "test.csv", target)


def each_set(folder: Path | None, scratch: Path, awkward: bool = False) -> Iterator[Split]:
    """A folder may hold the public files. Else its CSV files are split 75/25, or its folders come split."""
    if folder is None:
        for name, make in (AWKWARD if awkward else ORDINARY).items():
            yield _split(name, make(), scratch)
        return
    if any((folder / one.file).exists() for one in SETS.values()):
        for name, train, test in public_sets(folder):
            train.to_csv(scratch / "train.csv", index=False)
            test.to_csv(scratch / "test.csv", index=False)
            yield Split(name, scratch / "train.csv", scratch / "test.csv", "label")
        return
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() == ".csv":
            yield _split(path.stem, read(path), scratch)
        elif (path / "truth.csv").exists():
            truth = read(path / "truth.csv")
            read(path / "new.csv").join(truth).to_csv(scratch / "test.csv", index=False)
            yield Split(path.name, path / "train.csv", scratch / "test.csv", truth.columns[0])
