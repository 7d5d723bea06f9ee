"""The data sets that the benchmarks run on: a folder of the user's, or generated ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from public import SETS, TEST_SHARE, public_sets
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import train_test_split

GROUPS = ("table", "pairs", "text", "large")
CSV_SUFFIXES = (".csv", ".tsv")
WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\d\u4e00-\u9fff]{2,}")  # Chinese goes by characters
MIN_WORDS_OF_TEXT = 6
ROWS_TO_JUDGE_BY = 500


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


def _written(name: str, train: pd.DataFrame, test: pd.DataFrame, target: str, scratch: Path) -> Split:
    train.to_csv(scratch / "train.csv", index=False)
    test.to_csv(scratch / "test.csv", index=False)
    return Split(name, scratch / "train.csv", scratch / "test.csv", target)


def _generated(name: str, rows: pd.DataFrame, scratch: Path) -> Split:
    test = rows.sample(frac=TEST_SHARE, random_state=0)
    return _written(name, rows.drop(test.index), test, "label", scratch)


def _own_file(path: Path, target: str | None, scratch: Path) -> Split:
    from own_files import read_own_file  # the other sets need no particular version of classify

    rows, target = read_own_file(path, target)
    try:
        train, test = train_test_split(rows, test_size=TEST_SHARE, random_state=0, stratify=rows[target])
    except ValueError:  # a class has too few rows to be on both sides
        train, test = train_test_split(rows, test_size=TEST_SHARE, random_state=0)
    return _written(path.stem, train, test, target, scratch)


def _already_split(folder: Path, scratch: Path) -> Split:
    try:
        columns = pd.read_csv(folder / "train.csv", nrows=0).columns
        new = read(folder / "new.csv")
        truth = read(folder / "truth.csv").iloc[:, 0]
    except (OSError, ValueError) as error:
        raise SystemExit(f"{folder} needs train.csv, new.csv and truth.csv, in UTF-8 with commas: {error}") from None
    if len(new) != len(truth):
        raise SystemExit(f"In {folder}, new.csv has {len(new):,} rows but truth.csv has {len(truth):,}.")
    test = new.assign(**{truth.name: truth})
    missing = columns.symmetric_difference(test.columns)
    if len(missing):
        raise SystemExit(f"In {folder}, the column '{missing[0]}' is in only one of the training and the test rows.")
    test[columns].to_csv(scratch / "test.csv", index=False)
    return Split(folder.resolve().name, folder / "train.csv", scratch / "test.csv", truth.name)


def _is_split(path: Path) -> bool:
    return (path / "truth.csv").exists()


def each_set(
    source: Path | None, scratch: Path, awkward: bool = False, only: Sequence[str] = (), target: str | None = None
) -> Iterator[Split]:
    """Those with any of `only` in their name. Each set's files in `scratch` are replaced by the next one's.

    The source is a file, which is split 75/25, a folder that comes split, or a folder of either or of the public files.
    """

    def is_wanted(name: str) -> bool:
        return not only or any(part in name for part in only)

    if source is None:
        for name, make in (AWKWARD if awkward else ORDINARY).items():
            if is_wanted(name):
                yield _generated(name, make(), scratch)
        return
    if not source.exists():
        raise SystemExit(f"There is no file or folder {source}.")
    if any((source / public_set.file).exists() for public_set in SETS.values()):
        for name, train, test in public_sets(source, is_wanted):
            yield _written(name, train, test, "label", scratch)
        return
    paths = [source]
    if source.is_dir() and not _is_split(source):
        paths = [path for path in sorted(source.iterdir()) if _is_split(path) or path.suffix.lower() in CSV_SUFFIXES]
    for path in paths:
        if is_wanted(path.name):
            yield _already_split(path, scratch) if _is_split(path) else _own_file(path, target, scratch)


def group_of(split: Split) -> str:
    """As its name starts, if that is with a group. Else `text` if a column holds sentences, or `table`."""
    prefix = split.name.partition("-")[0]
    if prefix in GROUPS:
        return prefix
    first_rows = pd.read_csv(split.train, dtype=str, keep_default_na=False, nrows=ROWS_TO_JUDGE_BY)
    for _, cells in first_rows.drop(columns=split.target).items():
        n_words = np.mean([len(WORD.findall(cell)) for cell in cells])
        if n_words >= MIN_WORDS_OF_TEXT and cells.nunique() > len(cells) / 2:
            return "text"
    return "table"
