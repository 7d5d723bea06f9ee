"""The tools that compare.py can run, each with its settings."""

import compileall
import hashlib
import importlib.metadata
import io
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from environments import CHECKOUT, python_of
from sets import GROUPS

HERE = Path(__file__).parent
CLASSIFY_OPTIONS = {
    "classify": [],
    "classify-accuracy": ["--metric", "accuracy"],
    "classify-extended": ["--extended"],
    "classify-extended-accuracy": ["--extended", "--metric", "accuracy"],
    "classify-embeddings": ["--embeddings", "auto"],
}
# Left to themselves, the libraries start a thread for each core that they may use.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


@dataclass
class Peer:
    environment: str
    metric: str | None = None
    seconds: int | None = None  # for its search
    groups: tuple[str, ...] = GROUPS


PEERS = {
    "autogluon": Peer("autogluon", "f1_macro", seconds=60),
    "autogluon-accuracy": Peer("autogluon", "accuracy", seconds=60),
    "flaml": Peer("flaml", "macro_f1", seconds=15, groups=("table", "pairs", "large")),  # it has no features for text
    "skrub": Peer("skrub"),
    "fasttext": Peer("fasttext", seconds=60, groups=("text",)),
    "fasttext-fixed": Peer("fasttext", groups=("text",)),
}
NAMES = [*CLASSIFY_OPTIONS, "baseline", *PEERS]


def is_ours(name: str) -> bool:
    return name.partition("@")[0] in CLASSIFY_OPTIONS


def applies(name: str, group: str) -> bool:
    return name not in PEERS or group in PEERS[name].groups


@dataclass
class Tool:
    """A script that takes `fit TRAIN TARGET MODEL` and `predict MODEL NEW`.

    It runs from `source`, a copy of its code, so that an edit during a run cannot get into that run's results.
    """

    name: str
    python: Path
    source: Path
    entry: list[Any]
    options: list[str]

    def fit_command(self, train: Path, target: str, model: Path) -> list[Any]:
        return [self.python, *self.entry, "fit", train, target, model, *self.options]

    def predict_command(self, model: Path, new: Path) -> list[Any]:
        return [self.python, *self.entry, "predict", model, new]

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in THREAD_VARIABLES}
        return inherited | {"PYTHONPATH": str(self.source), "PYTHONUTF8": "1", "CLASSIFY_VECTOR_CACHE": "off"}

    def identity(self) -> dict[str, Any]:
        """All that its results depend on, but for the data and the machine."""
        files = sorted(path for path in self.source.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return {"source": digest(files, self.source), "options": self.options, "packages": _packages(self.python)}


class Classify(Tool):
    def fit_command(self, train: Path, target: str, model: Path) -> list[Any]:
        return [self.python, *self.entry, "fit", train, f"--target={target}", "-o", model, "--json", *self.options]

    def predict_command(self, model: Path, new: Path) -> list[Any]:
        return [*super().predict_command(model, new), "--raw"]


def digest(files: Iterable[Path], root: Path) -> str:
    """Of their contents, and of their paths within `root`."""
    combined = hashlib.sha256()
    for path in files:
        combined.update(bytes(path.relative_to(root)))
        with path.open("rb") as stream:
            combined.update(hashlib.file_digest(stream, "sha256").digest())
    return combined.hexdigest()


def _packages(python: Path) -> list[str]:
    folders = [str(folder) for folder in python.parent.parent.glob("lib/python*/site-packages")]
    installed = importlib.metadata.distributions(path=folders or sys.path)
    return sorted({f"{package.name}=={package.version}" for package in installed})


def prepare(name: str, scratch: Path, cores: int, search_seconds: int | None) -> Tool:
    """Raises InstallError if it is a peer that cannot be installed."""
    if is_ours(name):
        variant, _, revision = name.partition("@")
        source = _copy_of_classify(revision, scratch)
        options = [*CLASSIFY_OPTIONS[variant], "--jobs", str(cores)]
        return Classify(name, Path(sys.executable), source, ["-m", "selector"], options)

    source = scratch / name
    source.mkdir()
    if name == "baseline":
        return Tool(name, Path(sys.executable), source, [shutil.copy(HERE / "baseline.py", source)], [])

    peer = PEERS[name]
    shutil.copy(HERE / "peers" / "command.py", source)
    script = shutil.copy(HERE / "peers" / f"with_{peer.environment}.py", source)
    options = ["--cores", str(cores)]
    if peer.metric:
        options += ["--metric", peer.metric]
    if peer.seconds:
        options += ["--seconds", str(search_seconds or peer.seconds)]
    return Tool(name, python_of(peer.environment), source, [script], options)


def _copy_of_classify(revision: str, scratch: Path) -> Path:
    """A folder with the package as it is at a git revision or, without one, in the checkout."""
    folder = scratch / f"classify@{revision.replace('/', '%')}"
    if folder.exists():
        return folder
    if revision:
        git = ["git", "-C", CHECKOUT, "archive", "--end-of-options", revision, "selector"]
        archive = subprocess.run(git, capture_output=True, check=False)
        if archive.returncode:
            raise SystemExit(f"git cannot give the revision {revision}: {archive.stderr.decode().strip()}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
    else:
        shutil.copytree(CHECKOUT / "selector", folder / "selector")
    compileall.compile_dir(folder, quiet=1)  # as an installed package is
    return folder
