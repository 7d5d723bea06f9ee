"""The time of `classify predict` on a million texts, from CSV to CSV, beside fastText's on the same cores.

Each tool fits its own model, on English and on Chinese, and on few rows and on many. Each time is that of a whole
process, and is the best of several runs in turns. Texts and models are kept in the work folder of environments.py.
"""

import argparse
import io
import subprocess
import sys
import tarfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from environments import CHECKOUT, InstallError, python_of, work_folder
from measure import Run, run
from zipf_texts import LANGUAGES, messages

from selector.options import usable_cores

FASTTEXT_SCRIPT = Path(__file__).with_name("many_texts_fasttext.py")
TRAINING_SEED = 1
NEW_SEED = 2


@dataclass
class Classify:
    title: str
    source: Path  # the folder that holds `selector`

    @property
    def version(self) -> str:
        """Changes with the code, so that no model of other code is reused."""
        code = b"".join(path.read_bytes() for path in sorted((self.source / "selector").rglob("*.py")))
        return f"{zlib.crc32(code):08x}"

    def _command(self, *arguments: object) -> list[object]:
        return ["env", f"PYTHONPATH={self.source}", sys.executable, "-P", "-m", "selector", *arguments]

    def fit(self, train: Path, model: Path) -> None:
        run(sys.executable, "-m", "compileall", "-q", self.source / "selector")
        run(*self._command("fit", train, "--target", "label", "-o", model))

    def predict(self, model: Path, new: Path, output: Path) -> Run:
        return run(*self._command("predict", model, new, "-o", output))


@dataclass
class FastText:
    python: Path
    title: str = "fastText"
    version: str = "fasttext"

    def fit(self, train: Path, model: Path) -> None:
        run(self.python, FASTTEXT_SCRIPT, "fit", train, model)

    def predict(self, model: Path, new: Path, output: Path) -> Run:
        return run(self.python, FASTTEXT_SCRIPT, "predict", model, new, output, usable_cores())


def source_tree(name: str, folder: Path) -> Path:
    """The folder of this name, or else this git revision, unpacked."""
    if Path(name, "selector").is_dir():
        return Path(name).resolve()
    git = ["git", "-C", CHECKOUT, "archive", "--end-of-options", name, "selector"]
    archive = subprocess.run(git, capture_output=True, check=False)
    if archive.returncode:
        raise SystemExit(f"{name} is neither a source tree nor a git revision: {archive.stderr.decode().strip()}")
    tree = folder / f"source-{zlib.crc32(archive.stdout):08x}"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tree, filter="data")
    return tree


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
    fastest = [min(runs, key=lambda taken: taken.seconds) for runs in zip(*rounds, strict=True)]
    truth = pd.read_csv(labels)["label"]
    for tool, best, output in zip(tools, fastest, outputs, strict=True):
        accuracy = (pd.read_csv(output)["prediction"] == truth).mean()
        ratio = best.seconds / fastest[0].seconds
        figures = f"{best.seconds:.1f} s | {ratio:.2f} | {best.megabytes:,.0f} MB | {accuracy:.3f}"
        print(f"| {train.stem} | {tool.title} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", action="append", default=[], help="another source tree, or a git revision")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--training-rows", nargs="+", type=int, default=[5_000, 120_000])
    parser.add_argument("--rows", type=int, default=1_000_000, help="to predict")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    folder = work_folder() / "many-texts"
    folder.mkdir(parents=True, exist_ok=True)
    others = [Classify(f"classify at {name}", source_tree(name, folder)) for name in arguments.against]
    try:
        tools = [FastText(python_of("fasttext")), *others, Classify("classify", CHECKOUT)]
    except InstallError as error:
        raise SystemExit(str(error)) from None
    print(f"{arguments.rows:,} texts on {usable_cores()} cores\n")
    print("| Model | Tool | Time | Of fastText's | Peak memory of one process | Accuracy |\n|---|---|---|---|---|---|")
    for language in arguments.languages:
        new, labels = new_files(language, arguments.rows, folder)
        for n_rows in arguments.training_rows:
            compare(tools, training_file(language, n_rows, folder), new, labels, arguments.runs)


if __name__ == "__main__":
    main()
