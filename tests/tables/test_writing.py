import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support import fit, fruit, predict, predict_notices, predictions, refusal, run, run_process, save


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.csv", lambda name: pd.read_csv(name, dtype={"prediction": str})),
        ("out.TSV", lambda name: pd.read_csv(name, sep="\t", dtype={"prediction": str})),
        ("out.xlsx", lambda name: pd.read_excel(name, engine="openpyxl", dtype={"prediction": str})),
        ("out.parquet", pd.read_parquet),
        ("out.jsonl", lambda name: pd.read_json(name, lines=True, dtype=False)),
    ],
)
def test_output_formats(name, read):
    fit(fruit(labels=("007", "梨,\t子")))
    expected = predict(fruit(6, 1))
    run("predict", "model.joblib", "new.csv", "-o", name)
    assert list(read(name)["prediction"]) == ["007", "梨,\t子"] * 3
    assert list(read(name)["confidence"]) == pytest.approx([float(row["confidence"]) for row in expected])


def test_no_formula_runs_from_csv_or_xlsx():
    fit(fruit(labels=("=1+2", "-1")))
    new = fruit(2).assign(**{"@note": ["+SUM(A1)", "<r>x</r>"]})
    rows = predict(new, "--keep", "@note")
    assert [(row["'@note"], row["prediction"]) for row in rows] == [("'+SUM(A1)", "'=1+2"), ("<r>x</r>", "-1")]
    assert "--raw" in predict_notices(new)
    assert predictions(new, "--raw") == ["=1+2", "-1"]
    run("predict", "model.joblib", "new.csv", "-o", "out.xlsx", "--keep", "@note")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet["B2"].value, sheet["B2"].data_type, sheet["A3"].value) == ("=1+2", "s", "<r>x</r>")


def test_a_device_or_pipe_is_written_to_and_never_replaced():
    fit(fruit())
    with Path("all.csv").open("w") as stream:
        stream.write("earlier\n")
        stream.flush()
        Path("link").symlink_to(f"/dev/fd/{stream.fileno()}")
        run("predict", "model.joblib", "data.csv", "-o", "link")
        refusal("predict", "model.joblib", save(fruit().to_csv(index=False) + "1,2,3,4\n", "bad.csv"), "-o", "link")
    assert Path("all.csv").read_text() == "earlier\n" + run("predict", "model.joblib", "data.csv").stdout

    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        run("predict", "model.joblib", "data.csv", "-o", "pipe")
        assert (len(pipe.readlines()), Path("pipe").is_fifo()) == (121, True)


def test_a_closed_output_and_a_loop_of_links_are_refused_by_name():
    fit(fruit())
    closed = run_process("predict", "model.joblib", "data.csv", preexec_fn=lambda: os.close(1))
    assert (closed.returncode, closed.stderr) == (1, "Error: Cannot write to standard output: it is closed.\n")
    Path("loop").symlink_to("loop")
    assert "Cannot write loop" in refusal("fit", "data.csv", "-o", "loop")
