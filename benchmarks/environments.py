"""Each peer's own virtual environment, installed on first use.

    python benchmarks/environments.py PEER...

installs them ahead of a run, and prints the Python of each. They are kept in the work folder, which is
`.benchmarks` in the checkout, or the folder that CLASSIFY_BENCHMARKS names.
"""

import argparse
import fcntl
import json
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
WORK_VARIABLE = "CLASSIFY_BENCHMARKS"

# The peer comes first. The rest is what our scripts for it import.
REQUIREMENTS = {
    "autogluon": ["autogluon.tabular[catboost,lightgbm,xgboost]==1.6.3"],
    "fasttext": ["fasttext==0.9.3", "pandas", "scikit-learn"],
    "flaml": ["flaml[automl]==2.8.0"],
    "mlflow": ["mlflow==3.18.0"],
    "skrub": ["skrub==0.11.0"],
    "vowpalwabbit": ["vowpalwabbit==9.11.9", "numpy", "pyarrow"],
}


class InstallError(Exception):
    pass


def work_folder() -> Path:
    return Path(os.environ.get(WORK_VARIABLE) or CHECKOUT / ".benchmarks").resolve()


def python_of(peer: str) -> Path:
    """The Python that has this peer. Raises InstallError if it cannot be installed."""
    folder = work_folder() / "environments" / peer
    folder.parent.mkdir(parents=True, exist_ok=True)
    python = folder / "bin" / "python"
    # The receipt is written last, so an install that was cut short has none.
    receipt = folder / "installed.json"
    order = json.dumps({"requirements": REQUIREMENTS[peer], "python": sys.version, "folder": str(folder)})
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (python.exists() and receipt.exists() and receipt.read_text() == order):
            receipt.unlink(missing_ok=True)
            _install(peer, folder)
            receipt.write_text(order)
    return python


def _install(peer: str, folder: Path) -> None:
    print(f"Installing {REQUIREMENTS[peer][0]} in {folder}", file=sys.stderr, flush=True)
    log = folder.with_suffix(".log")
    create = [sys.executable, "-m", "venv", "--clear", folder]
    fill = [folder / "bin" / "python", "-I", "-m", "pip", "install", *REQUIREMENTS[peer]]
    with log.open("w") as output:
        for command in (create, fill):
            if subprocess.run(command, stdout=output, stderr=subprocess.STDOUT, check=False).returncode:
                raise InstallError(f"{peer} could not be installed: see {log}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", nargs="+", choices=REQUIREMENTS)
    for peer in parser.parse_args().peers:
        try:
            print(python_of(peer))
        except InstallError as error:
            raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
