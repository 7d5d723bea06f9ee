"""The whole job from CSV with Vowpal Wabbit: convert, shuffle, and train in one pass.

PYTHON benchmarks/vowpal.py fit TRAIN MODEL
PYTHON benchmarks/vowpal.py predict MODEL NEW

PYTHON is what `python benchmarks/environments.py vowpalwabbit` prints.
The labels are "yes" and "no" in a column `label`. The shuffle is in memory, which favours its time.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv


def convert(path: str, shuffle: bool, output: Path) -> None:
    schema = pyarrow.csv.open_csv(path).schema
    as_typed = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(schema.names, pa.string()))
    chunks = []
    for batch in pyarrow.csv.open_csv(path, convert_options=as_typed):
        parts = [pc.if_else(pc.equal(batch["label"], "yes"), "1 |", "-1 |")]
        for field in schema:
            if field.name != "label":
                parts += [f" {field.name}{'=' if pa.types.is_string(field.type) else ':'}", batch[field.name]]
        chunks.append(pc.binary_join_element_wise(*parts, "\n", "").cast(pa.large_string()))
    lines = pa.concat_arrays(chunks)
    order = np.random.default_rng(0).permutation(len(lines)) if shuffle else np.arange(len(lines))
    with output.open("wb") as stream:
        for rows in np.array_split(order, len(order) // 100_000 + 1):
            block = lines.take(rows)
            stream.write(block.buffers()[2][: pc.sum(pc.binary_length(block)).as_py()])


def vw(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "vowpalwabbit", "--quiet", *map(str, arguments)], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        examples, scores = Path(scratch) / "examples", Path(scratch) / "scores"
        if sys.argv[1] == "fit":
            convert(sys.argv[2], True, examples)
            vw("-d", examples, "--loss_function", "logistic", "-f", sys.argv[3])
        else:
            convert(sys.argv[3], False, examples)
            vw("-d", examples, "-t", "-i", sys.argv[2], "-p", scores)
            print("prediction", *np.where(np.loadtxt(scores) > 0, "yes", "no"), sep="\n")
