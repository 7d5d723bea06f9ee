"""benchmarks/goals.py, run as a reader runs it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import ROOT

pytestmark = pytest.mark.slow


def test_every_answer_counts_as_right_where_numbered_classes_lie_far_apart():
    labels = np.arange(2_000) % 2
    size = 10 * labels + np.random.default_rng(0).normal(size=len(labels))
    pd.DataFrame({"size": size, "label": labels}).to_csv("rows.csv", index=False)
    command = [sys.executable, ROOT / "benchmarks" / "goals.py", "rows.csv"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    tested = [line.split()[3] for line in printed.splitlines() if line.split()[:2] == ["rows", "coverage"]]
    assert "12 of 12 goals were reachable" in printed
    assert list(map(float, tested)) == [1, 1, 1, 1]
