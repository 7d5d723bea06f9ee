import openpyxl
import pandas as pd
import pytest
from support import fit, fruit, predict, predict_notices, predictions, run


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
