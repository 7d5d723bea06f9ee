"""What `predict` writes, and that users' text stays text."""

import json
import os
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support import (
    COMMAND,
    fit,
    fruit,
    messages,
    mixed,
    predict,
    predict_notices,
    predictions,
    readings,
    refusal,
    run,
    run_process,
    save,
)

HOSTILE = ("[bold red]x[/]\x1b[2J\x9b", "=1+2")


def test_the_columns_and_their_order():
    fit(mixed())
    rows = predict(mixed(5, 1), "--keep", "colour", "--probabilities")
    assert list(rows[0]) == ["id", "colour", "prediction", "confidence", "p_apple", "p_pear", "p_梨子"]
    assert [row["id"] for row in rows] == ["1", "2", "3", "4", "5"]
    assert list(predict(mixed(5, 1).drop(columns="id"))[0]) == ["prediction", "confidence"]


def test_a_clash_of_names_loses_neither_column():
    fit(fruit())
    row = predict(fruit(2).assign(prediction="mine", prediction_input="too"), "--keep", "prediction", "--keep", 5)[0]
    assert list(row.values())[:3] == ["mine", "too", "apple"]
    assert row["prediction"] == "apple"


def test_a_missing_column_is_named():
    fit(fruit())
    assert '"height"' in refusal(
        "predict", "model.joblib", save(fruit().rename(columns={"height": "depth"}), "new.csv")
    )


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


def test_markup_and_escape_codes_do_nothing_in_the_terminal():
    save(fruit(labels=HOSTILE).rename(columns={"width": "[/oops]\x1b]0;title\x07"}))
    commands = [["fit", "data.csv"], ["explain"], ["inspect", "data.csv"], ["evaluate", "model.joblib", "data.csv"]]
    for command in commands:
        shown = run(*command).output
        assert "[bold red]x[/]\\x1b[2J\\x9b" in shown
        assert not set(shown + run(*command, "--json").output) & set("\x1b\x07\x9b")
    assert "\x1b" not in refusal("fit", "data.csv", "-t", "\x1b[31m")


def test_min_confidence_leaves_unsure_rows_empty_and_counts_them():
    fit(readings(600))
    rows = predict(readings(200, 1), "--min-confidence", 0.8)
    unsure = [float(row["confidence"]) < 0.8 for row in rows]
    assert [not row["prediction"] for row in rows] == unsure
    assert 0 < sum(unsure) < 200
    assert f"{sum(unsure)} of 200 rows" in predict_notices("new.csv", "--min-confidence", 0.8)


def test_an_output_that_is_an_input_is_refused():
    fit(fruit())
    before = Path("data.csv").read_bytes()
    os.symlink("data.csv", "link.csv")
    for command in (
        ["fit", "data.csv", "-o", "./data.csv"],
        ["fit", "data.csv", "--suspects", "link.csv"],
        ["predict", "model.joblib", "data.csv", "-o", "link.csv"],
        ["explain", "--html", "model.joblib"],
    ):
        assert "also an input" in refusal(*command)
    assert Path("data.csv").read_bytes() == before
    assert "does not exist" in refusal("fit", "data.csv", "-o", "nowhere/model.joblib")
    assert "There is no file" in refusal("fit", "nothing.csv")


def test_a_failure_leaves_earlier_files_whole_and_writes_nothing(monkeypatch):
    monkeypatch.setattr("selector.tables.formats.text.BLOCK_BYTES", 200)
    fit(fruit())
    model = Path("model.joblib").read_bytes()
    save(fruit().to_csv(index=False) + "1,2,3,4\n", "bad.csv")
    save("earlier", "out.csv")
    for command in (
        ["predict", "model.joblib", "bad.csv", "-o", "out.csv"],
        ["predict", "model.joblib", "bad.csv"],
        ["fit", "bad.csv"],
    ):
        assert "line 122" in refusal(*command)
    assert (Path("out.csv").read_text(), Path("model.joblib").read_bytes()) == ("earlier", model)
    assert sorted(os.listdir()) == ["bad.csv", "data.csv", "model.joblib", "out.csv"]


def test_a_closed_pipe_ends_quietly():
    fit(fruit())
    save(fruit(30_000), "new.csv")
    with subprocess.Popen(
        [*COMMAND, "predict", "model.joblib", "new.csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_output_is_utf8_in_an_ascii_locale():
    fit(messages(language="zh"))
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "体育" in run_process("predict", "model.joblib", "data.csv", env=ascii_locale).stdout
    assert "体育" in json.loads(run_process("explain", "--json", env=ascii_locale).stdout)["classes"]


@pytest.mark.parametrize(
    "options",
    [
        ["--algorithm", "magic"],
        ["--good-enough", "2"],
        ["--good-enough", "nan"],
        ["--memory", "lots"],
        ["--delimiter", "ab"],
    ],
)
def test_wrong_usage_exits_with_2(options):
    assert options[0] in run("fit", save(fruit()), *options, code=2).stderr
