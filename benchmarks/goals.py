"""Whether the goals of `classify threshold` hold on test rows, and how many rows they give up for that."""

import argparse
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import CLASSIFY, run
from scipy.stats import binom
from sets import Split, each_set, read

import selector

GOALS = {"precision": (0.7, 0.8, 0.9, 0.95), "recall": (0.7, 0.8, 0.9, 0.95), "coverage": (0.8, 0.9, 0.95, 0.99)}
MIN_TEST_ROWS = 50  # of the class to flag
UNLUCKY = 0.05  # a goal fails if a rule that just meets it would test this badly less often


def in_hindsight(kind: str, goal: float, scores: np.ndarray, is_right: np.ndarray) -> int:
    """The rows that the best cut-off for these very rows would take."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    taken, right = ends + 1, is_right[order].cumsum()[ends]
    if kind == "recall":
        return int(taken[right >= goal * right[-1]].min())
    return int(taken[right >= goal * taken].max(initial=0))


def try_goals(split: Split, model_file: Path) -> Iterator[dict[str, Any]]:
    model, test = selector.load(model_file), read(split.test)
    truth, probabilities = test[split.target].to_numpy(), model.predict_proba(test)
    classes = model.classes_.astype(str)  # as the test file is read, where the model's may be integers
    rare = [label for label in model.report_["classes"] if (truth == label).sum() >= MIN_TEST_ROWS][-1:]
    for kind, goals in GOALS.items():
        if kind == "coverage":
            label, scores, is_right = None, probabilities.max(axis=1), classes[probabilities.argmax(1)] == truth
        elif rare:
            label = rare[0]
            scores, is_right = probabilities[:, list(classes).index(label)], truth == label
        else:
            continue
        for goal in goals:
            try:
                model.set_threshold(label, **{"recall" if kind == "recall" else "precision": goal})
            except selector.ClassifyError:
                yield {"set": split.name, "kind": kind, "goal": goal}
                continue
            is_taken = scores >= model.report_["decision"]["threshold"]
            taken, right, best = is_taken.sum(), is_right[is_taken].sum(), in_hindsight(kind, goal, scores, is_right)
            among = is_right.sum() if kind == "recall" else taken
            # For recall the best cut-off takes fewer rows, not more. Neither earns credit for passing hindsight.
            share = best / max(taken, 1) if kind == "recall" else taken / max(best, 1)
            yield {
                "set": split.name,
                "kind": kind,
                "goal": goal,
                "tested": right / among if among else np.nan,
                "rows": taken,
                "met": right >= goal * among,
                "holds": binom.cdf(right, among, goal) >= UNLUCKY,
                "of_hindsight": min(share, 1),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="as for compare.py; generated sets by default")
    warnings.simplefilter("ignore", UserWarning)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        for split in each_set(parser.parse_args().folder, Path(name)):
            run(*CLASSIFY, "fit", split.train, "-t", split.target, "-o", Path(name) / "model")
            rows += try_goals(split, Path(name) / "model")
    reachable = pd.DataFrame(rows).dropna(subset="holds").astype({"met": bool, "holds": bool})
    print(reachable.round(3).to_string(index=False))
    figures = ["met", "holds", "of_hindsight"]
    print(
        f"\n{len(reachable)} of {len(rows)} goals were reachable",
        reachable[figures].mean().round(3).to_string(),
        sep="\n",
    )
    by_kind = reachable.groupby("kind")
    print(by_kind[figures].mean().round(3).assign(goals=by_kind.size()).to_string())


if __name__ == "__main__":
    main()
