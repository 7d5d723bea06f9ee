"""The time of `classify predict` on a million texts, from CSV to CSV, beside fastText's on the same cores.

Each tool fits its own model, on English and on Chinese, and on few rows and on many. Each time is that of a whole
process, and is the best of several runs in turns. Texts and models are kept in the work folder of environments.py.
"""

import argparse
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from environments import CHECKOUT, InstallError, python_of, work_folder
from measure import run
from tools import digest, prepare
from zipf_texts import LANGUAGES, messages

from selector.options import usable_cores

FASTTEXT_SCRIPT = Path(__file__).parent / "peers" / "fasttext_in_bulk.py"
TRAINING_SEED = 1
NEW_SEED = 2


@dataclass(order=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak of its largest process


def timed(*command: object) -> Timing:
    before = os.times()
    done = run(*command)
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Timing(done.seconds, cpu_seconds, done.megabytes)


@dataclass
class Classify:
    title: str
    source: Path  # the folder that holds `selector`

    @property
    def version(self) -> str:
        """Changes with the code, so that no model of other code is reused."""
        return digest(sorted((self.source / "selector").rglob("*.py")), self.source)[:12]

    def __post_init__(self) -> None:
        run(sys.executable, "-m", "compileall", "-q", self.source / "selector")

    def _command(self, *arguments: object) -> list[object]:
        return ["env", f"PYTHONPATH={self.source}", sys.executable, "-P", "-m", "selector", *arguments]

    def fit(self, train: Path, model: Path) -> None:
        run(*self._command("fit", train, "--target", "label", "-o", model))

    def predict(self, model: Path, new: Path, output: Path) -> Timing:
        return timed(*self._command("predict", model, new, "-o", output))


@dataclass
class FastText:
    python: Path
    title: str = "fastText"
    version: str = "fasttext"

    def fit(self, train: Path, model: Path) -> None:
        run(self.python, FASTTEXT_SCRIPT, "fit", train, model)

    def predict(self, model: Path, new: Path, output: Path) -> Timing:
        return timed(self.python, FASTTEXT_SCRIPT, "predict", model, new, output, usable_cores())


def source_tree(name: str, scratch: Path) -> Path:
    """The folder of this name, or else this git revision, unpacked."""
    if Path(name, "selector").is_dir():
        return Path(name).resolve()
    return prepare(f"classify@{name}", scratch, usable_cores(), None).source


def write_once(frame: pd.DataFrame, path: Path) -> None:
    """By way of another name, so that a run that is cut short leaves no half of a file."""
    frame.to_csv(path.with_suffix(".part"), index=False)
    path.with_suffix(".part").replace(path)


def training_file(language: str, n_rows: int, folder: Path) -> Path:
    path = folder / f"{language}-train-{n_rows}.csv"
    if not path.exists():
        write_once(messages(language, n_rows, TRAINING_SEED), path)
    return path


def new_files(language: str, n_rows: int, folder: Path) -> tuple[Path, Path]:
    """The texts to predict, and their labels."""
    texts = folder / f"{language}-new-{n_rows}.csv"
    labels = folder / f"{language}-labels-{n_rows}.csv"
    if not labels.exists():
        rows = messages(language, n_rows, NEW_SEED)
        write_once(rows[["text"]], texts)
        write_once(rows[["label"]], labels)
    return texts, labels


def compare(tools: list[Classify | FastText], train: Path, new: Path, labels: Path, n_runs: int) -> None:
    """Print a row for each tool. The first is the one that the others are set against."""
    models = [train.with_suffix(f".{tool.version}.model") for tool in tools]
    outputs = [train.with_name(f"answers-{position}.csv") for position in range(len(tools))]
    for tool, model in zip(tools, models, strict=True):
        if not model.exists():
            tool.fit(train, model)
    jobs = list(zip(tools, models, outputs, strict=True))
    rounds = [[tool.predict(model, new, output) for tool, model, output in jobs] for _ in range(n_runs)]
    fastest = [min(runs) for runs in zip(*rounds, strict=True)]
    truth = pd.read_csv(labels)["label"]
    for tool, best, output in zip(tools, fastest, outputs, strict=True):
        accuracy = (pd.read_csv(output)["prediction"] == truth).mean()
        ratio = best.seconds / fastest[0].seconds
        figures = (
            f"{best.seconds:.1f} s | {ratio:.2f} | {best.cpu_seconds:.1f} s | {best.megabytes:,.0f} MB | {accuracy:.3f}"
        )
        print(f"| {train.stem} | {tool.title} | {figures} |", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", action="append", default=[], help="another source tree, or a git revision")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--training-rows", nargs="+", type=int, default=[5_000, 120_000])
    parser.add_argument("--rows", type=int, default=1_000_000, help="to predict")
    parser.add_argument("--runs", type=int, default=3)
    return parser.parse_args()


def main(arguments: argparse.Namespace, scratch: Path) -> None:
    folder = work_folder() / "many-texts"
    folder.mkdir(parents=True, exist_ok=True)
    others = [Classify(f"classify at {name}", source_tree(name, scratch)) for name in arguments.against]
    try:
        tools = [FastText(python_of("fasttext")), *others, Classify("classify", CHECKOUT)]
    except InstallError as error:
        raise SystemExit(str(error)) from None
    print(f"{arguments.rows:,} texts on {usable_cores()} cores\n")
    print(
        "| Model | Tool | Time | Of fastText's | CPU time | Largest process | Accuracy |\n|---|---|---|---|---|---|---|"
    )
    for language in arguments.languages:
        new, labels = new_files(language, arguments.rows, folder)
        for n_rows in arguments.training_rows:
            compare(tools, training_file(language, n_rows, folder), new, labels, arguments.runs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(parse_arguments(), Path(temporary))
