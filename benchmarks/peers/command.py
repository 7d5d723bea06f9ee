"""What the peers' scripts share. Each runs in its peer's environment, as a user of that peer would write it.

python SCRIPT fit TRAIN TARGET MODEL --cores N [--seconds S] [--metric NAME]
python SCRIPT predict MODEL NEW
"""

import argparse
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout

import pandas as pd


def read_rows(path: str, target: str | None = None) -> pd.DataFrame:
    """With the types that pandas infers, but the labels as typed."""
    return pd.read_csv(path, converters={target: str} if target else None, skip_blank_lines=False, low_memory=False)


def main(fit: Callable[[argparse.Namespace], None], predict: Callable[[str, str], Iterable[str]]) -> None:
    if sys.argv[1] == "predict":
        with redirect_stdout(sys.stderr):  # a peer's log must not pass for predictions
            predictions = list(predict(*sys.argv[2:]))
        pd.DataFrame({"prediction": predictions}).to_csv(sys.stdout, index=False)
        return
    parser = argparse.ArgumentParser()
    for name in ("train", "target", "model"):
        parser.add_argument(name)
    parser.add_argument("--cores", type=int, required=True)
    parser.add_argument("--seconds", type=int)
    parser.add_argument("--metric")
    fit(parser.parse_args(sys.argv[2:]))
