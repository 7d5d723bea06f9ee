import zlib

import openpyxl
import pandas as pd
import pytest
from support import fit, fruit, messages, refusal, save

from selector import modelfile
from selector.limits import MB
from selector.tables.formats import workbook


def test_columns():
    save(",".join(f"n{i}" for i in range(100_001)) + "\n" + "1," * 100_000 + "1\n")
    assert "limit of 100,000" in refusal("inspect", "data.csv")


def test_classes():
    frame = pd.DataFrame({"size": range(10_002), "label": [f"k{i // 2}" for i in range(10_002)]})
    assert "limit is 5,000 classes" in refusal("fit", save(frame))


@pytest.mark.parametrize(("line", "quote"), [(2, ""), (150, ""), (150, '"')])
def test_cell_size(line, quote):
    lines = messages().to_csv(index=False).splitlines()
    lines[line - 1] = f"{quote}{'x' * (16 * MB + 1)}{quote},billing"
    assert f"line {line}: a cell is longer than the limit of 16 MB" in refusal("fit", save("\n".join(lines)))


def test_a_long_cell_under_the_limit_is_read():
    frame = messages()
    frame.loc[3, "message"] = "parcel, " * 200_000
    assert fit(frame)["rows"] == 160


def test_unpacked_workbook(monkeypatch):
    fruit(2_000).to_excel("book.xlsx")
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 200_000)
    assert "unpacks to more than the limit" in refusal("fit", "book.xlsx")


def test_a_far_off_cell_does_not_exhaust_memory():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save("book.xlsx")
    assert "far-off cells" in refusal("fit", "book.xlsx")


def test_unpacked_model(monkeypatch):
    monkeypatch.setattr(modelfile, "MAX_MODEL_BYTES", MB)
    assert "unpacks to more than" in refusal("explain", save(zlib.compress(bytes(2 * MB)), "model.joblib"))
