"""The field's own formats, partitioned folders, and what Parquet files and workbooks declare."""

import datetime
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook
from sklearn.datasets import dump_svmlight_file
from support import (
    codes,
    evaluate,
    fit,
    fruit,
    inspect,
    joined,
    kinds,
    message,
    messages,
    predict,
    predictions,
    read,
    refusal,
    run,
    save,
)

import selector
from selector.options import ReadOptions
from selector.tables.expected import Expected
from selector.tables.opening import open_source

QUICK = "--algorithm", "naive-bayes"
ARFF = """% 水果
@RELATION	fruit

@attribute 'the width'	INTEGER
@attribute grade {1, 2}
@attribute note string
@attribute picked date "yyyy-MM-dd"
@attribute 类别 {苹果,'a pear'}
@data
1.5,2,'it\\'s ripe, sweet',2024-01-31,'a pear'
% a remark
?,1,?,?,苹果
{0 12000000000, 2 small, 3 2024-02-01}
"""


def test_arff_with_strings_dates_sparse_rows_and_chinese():
    assert read(save(ARFF)) == (
        ["the width", "grade", "note", "picked", "类别"],
        [
            ["1.5", "2", "it's ripe, sweet", "2024-01-31", "a pear"],
            ["", "1", "", "", "苹果"],
            ["12000000000", "1", "small", "2024-02-01", "苹果"],
        ],
    )
    assert kinds(inspect("data.csv"))["grade"] == "category"


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (ARFF + "1,3,a,?,苹果\n", "line 14"),
        (ARFF + "1,2\n", "line 14"),
        (ARFF.replace("{1, 2}", "{" + "1," * 60 + " a b"), "line 5"),
        ("1 1:2 3:1\n" * 5 + "1 3:1 2:x\n", "line 6"),
        (joined(*(f"1 {row + 1}:1" for row in range(5_000))), "sparse matrix"),
        (joined(*(json.dumps({f"key{row}": 1}) for row in range(5_000))), "same keys"),
    ],
    ids=["undeclared value", "short row", "open brace", "bad pair", "too sparse", "ever new keys"],
)
def test_a_faulty_line_is_refused_with_its_place(content, says):
    assert says in refusal("inspect", save(content))


def test_libsvm_features_that_are_absent_are_zero():
    frame = fruit()
    X = np.column_stack([frame["width"], np.arange(120) % 7 == 0, frame["height"]])
    dump_svmlight_file(X, np.where(frame["label"] == "pear", 1, -1), "train.svm", zero_based=False, comment="fruit")
    assert list(kinds(fit("train.svm"))) == ["f1", "f2", "f3"]
    expected = predict(pd.DataFrame({"f1": [20, 20], "f2": 0, "f3": [20, 26]}))
    assert [row["prediction"] for row in expected] == ["-1", "1"]
    for new in ("0 1:20 3:20\n0 1:20 3:26 9:4\n", "1:20 3:20\n1:20 3:26\n"):
        assert predict(save(new, "new.svm")) == expected
    assert evaluate(save("-1 1:20 3:20\n+1 1:20 3:26\n", "test.svm"))["score"]["accuracy"] == 1


@pytest.mark.parametrize("form", ["__label__{1} {0}", "{0}\t__label__{1}"])
def test_fasttext_lines(form):
    frame = messages(60)
    labelled = save(joined(*(form.format(*row) for row in frame.to_numpy())), "train.txt")
    assert fit(labelled, *QUICK)["classes"] == {"billing": 30, "shipping": 30}
    assert predictions(save('refund, invoice\n"parcel" courier\n', "new.txt")) == ["billing", "shipping"]
    fit(frame, *QUICK)
    assert evaluate(labelled)["score"]["accuracy"] == 1


def test_partition_folders_are_columns_but_not_the_default_target():
    frame = fruit().rename(columns={"label": "kind"}).assign(region=["north/east", "south", None] * 40, year=2024)
    frame.to_parquet("table", partition_cols=["year", "region"], index=False)
    report = fit("table", *QUICK)
    assert (report["target"], list(kinds(report))) == ("kind", ["width", "height", "region"])
    assert inspect("table", "-t", "region")["classes"] == {"north/east": 40, "south": 40}
    assert predict("table/year=2024/region=south") == predict(frame[frame["region"] == "south"])


def test_a_spark_folder_is_read_without_its_empty_parts_and_a_delta_table_is_refused():
    Path("table").mkdir()
    for name, content in {
        "_SUCCESS": "",
        "part-00000.csv": "",
        "part-00001.csv": fruit(30),
        "part-00002.csv": fruit(20),
    }.items():
        save(content, f"table/{name}")
    assert inspect("table")["rows"] == 50
    Path("table/_delta_log").mkdir()
    assert "changed or deleted" in refusal("inspect", "table")


def test_parquet_keeps_what_pandas_knew():
    frame = pd.concat([fruit(12)] * 5).rename(columns={"label": "kind"})
    frame.insert(0, "shop", pd.Categorical(np.arange(60) % 4).rename_categories(str))
    frame.insert(0, "id", np.arange(60) * 7.0 + 10**13)
    frame.to_parquet("data.parquet")
    report = fit("data.parquet", *QUICK)
    assert (report["target"], kinds(report)["shop"], kinds(report)["__index_level_0__"]) == ("kind", "category", "id")
    assert predict("data.parquet")[1]["id"] == "10000000000007"


def test_a_duration_means_the_same_in_any_unit_and_format():
    waits = pd.to_timedelta(np.arange(60) % 2 * 3_600 + np.arange(60) * 7, "s")
    frame = pd.DataFrame({"wait": waits.as_unit("s"), "label": ["short", "long"] * 30})
    frame.to_parquet("data.parquet")
    fit("data.parquet")
    frame.astype({"wait": "timedelta64[ns]"}).to_parquet("new.parquet")
    assert predict("new.parquet") == predict(frame) == predict("data.parquet")
    assert predictions(frame) == list(frame["label"])


def test_repeated_long_strings_come_in_small_batches():
    terms = pa.DictionaryArray.from_arrays(np.zeros(1_000, np.int32), ["x" * 50_000])
    pq.write_table(pa.table({"terms": terms}), "data.parquet", store_schema=False)
    with open_source("data.parquet", ReadOptions(), Expected()) as dataset:
        sizes = [table.cells.nbytes for table, _ in dataset.batches()]
    assert sum(sizes) > 50e6 > 5 * max(sizes)


def sheet_of(book, frame):
    sheet = book.add_worksheet()
    for row, cells in enumerate([frame.columns, *frame.to_numpy()]):
        sheet.write_row(row + 1, 1, cells)
    return sheet


def test_rows_under_a_merged_cell_take_its_value():
    frame = fruit(40).sort_values("label")
    with xlsxwriter.Workbook("data.xlsx") as book:
        sheet = sheet_of(book, frame)
        sheet.merge_range("D3:D22", "apple")
        sheet.merge_range("D23:D42", "pear")
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert read("data.xlsx")[1] == [[f"{row[0]:g}", f"{row[1]:g}", row[2]] for row in frame.to_numpy()]
    assert "38 cells" in message(inspect("data.xlsx"), "merged-cells")


@pytest.mark.parametrize(("result", "is_noticed"), [("", True), (0, True), (3.5, False)])
def test_formulas_with_no_saved_result_are_pointed_out(result, is_noticed):
    with xlsxwriter.Workbook("data.xlsx") as book:
        sheet_of(book, fruit(20)).write_formula("C5", "=B5*2", None, result)
    assert ("uncalculated-cells" in codes(inspect("data.xlsx"))) == is_noticed


def test_copied_dates_and_amounts_stay_typed_in_a_workbook():
    fit(fruit(), *QUICK)
    fruit(4).assign(day=datetime.date(2024, 3, 1), amount=12.5, code="007").to_excel("new.xlsx", index=False)
    run(
        "predict",
        "model.joblib",
        "new.xlsx",
        "-o",
        "out.xlsx",
        *(f"--keep={name}" for name in ("day", "amount", "code")),
    )
    assert CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()[1][:3] == [
        datetime.date(2024, 3, 1),
        12.5,
        "007",
    ]


def test_a_short_file_is_read_in_the_encoding_of_training():
    frame = messages(60, language="zh").assign(性别=["男", "女"] * 30)
    fit(save(frame.to_csv(index=False).encode("gbk")), "--ignore", "message", *QUICK)
    for encoding in ("gbk", "utf-8", "utf-16"):
        assert predictions(save("size,性别\n1,女\n2,男\n".encode(encoding), "new.csv")) == ["财经", "体育"]


PEOPLE = """@relation r
@attribute size numeric % cm
@attribute share string
@attribute kind {a 'b, c'\t50%}
@data % rows
"""


@pytest.mark.parametrize(
    "rows",
    [
        "1\t'5 % {2}'\ta\n?\t7%\t'b, c'\n3 ? 50%",
        "1, '5 % {2}', a % it's checked, {3}\n?,7%,'b, c'%glued\n3,,50%",
        "1,'5 % {2}',a,\n{0 ?\t1 7%\t2 'b, c'} % sparse\n  % a line\n3 , ? , 50%",
    ],
    ids=["tabs and spaces", "comments", "sparse and stray commas"],
)
def test_arff_is_cut_as_weka_cuts_it(rows):
    expected = [["1", "5 % {2}", "a"], ["", "7%", "b, c"], ["3", "", "50%"]]
    assert read(save(PEOPLE + rows + "\n")) == (["size", "share", "kind"], expected)


def test_arff_weights_count_as_a_column_of_weights_does():
    frame = fruit(90).assign(instance_weight=[1] * 60 + [0.5, 4, 9] * 10)
    endings = {1: "", 0.5: ",{0.5}", 4: " { 4 } % heavy", 9: "\t{9}"}
    lines = [f"{width},{height},{label}{endings[weight]}" for width, height, label, weight in frame.to_numpy()]
    lines[-1] = "{{0 {}, 1 {}, 2 {}}}, {{9}}".format(*frame.to_numpy()[-1])
    head = "@relation r\n@attribute width real\n@attribute height real\n@attribute label {apple,pear}\n@data"
    arff = save(joined(head, *lines), "data.arff")

    as_a_column = fit(frame, "-t", "label", "--weight", "instance_weight", *QUICK)
    weighted = evaluate(frame)["score"]
    report = fit(arff, *QUICK)
    assert (report["score"], report["settings"]["weight"]) == (as_a_column["score"], "instance_weight")
    assert evaluate(arff)["score"] == weighted

    fit(fruit(90), *QUICK)
    assert evaluate(arff)["score"]["accuracy"] != evaluate(frame)["score"]["accuracy"]
    assert "line 96" in refusal("fit", save(joined(head, *lines, "1,2,apple,{heavy}"), "bad.arff"))


def nested_fruit():
    rows = [
        {"fruit": {"width": width, "more": {"height": height, "shop": "ab"[number % 5 % 2]}}, "label": label}
        for number, (width, height, label) in enumerate(fruit().to_numpy())
    ]
    rows[3]["fruit"] = None
    rows[4]["fruit"]["more"] = None
    return rows


def test_a_struct_is_read_as_nested_json_is():
    rows = nested_fruit()
    pq.write_table(pa.Table.from_pylist(rows), "data.parquet")
    assert kinds(fit("data.parquet")) == {
        "fruit.width": "number",
        "fruit.more.height": "number",
        "fruit.more.shop": "category",
    }
    expected = predict(save(joined(*map(json.dumps, rows)), "data.jsonl"))
    assert predict("data.parquet") == expected
    labels = [row["prediction"] for row in expected]
    for frame in (pd.read_parquet("data.parquet"), pq.read_table("data.parquet")):
        assert selector.load("model.joblib").predict(frame).tolist() == labels
    frame = pd.read_parquet("data.parquet")
    model = selector.FlowchartClassifier().fit(frame[["fruit"]], frame["label"])
    assert model.predict(frame).tolist() == labels


KEPT = {
    "account": pa.array([2**60 + 1, None, 3]),
    "member": pa.array([True, None, False]),
    "price": pa.array([Decimal("2.50"), None, Decimal("-1.10")]),
    "seen": pa.array([0, None, 10**15 + 1], pa.timestamp("us", "Asia/Shanghai")),
    "note": pa.array(["", None, "x"]),
    "tags": pa.array([["a", "b"], None, []]),
    "raw": pa.array([b"\xff", None, b""]),
    "shop": pa.array(["n", None, "s"]).dictionary_encode(),
}


@pytest.mark.parametrize("options", [(), ("--rank", "pear")])
def test_kept_columns_keep_their_types_in_parquet(options):
    fit(fruit())
    new = pa.table({"Width": [30.0, 20, 10], "height": [36.0, 23, 10], **KEPT})
    new = new.append_column("view", pa.array(["v", None, ""], pa.string_view()))
    pq.write_table(new.append_column("user", pa.array([{"age": 7}, None, {"age": 9}])), "new.parquet")
    kept = [f"--keep={name}" for name in [*KEPT, "user", "view"]]
    run("predict", "model.joblib", "new.parquet", *kept, *options, "-o", "out.parquet")
    out = pq.read_table("out.parquet")
    assert {name: (out[name].type, out[name].to_pylist()) for name in KEPT} == {
        name: (cells.type, cells.to_pylist()) for name, cells in KEPT.items()
    }
    assert out["user.age"].to_pylist() == [7, None, 9]
    assert out["view"].to_pylist() == ["v", None, ""]
    assert out["prediction"].type == pa.string()


def test_parts_that_differ_share_a_type_that_holds_both_and_a_sheet_keeps_its_own():
    fit(fruit())
    Path("parts").mkdir()
    fruit(2).assign(count=[1, 2], code=[1, 2]).to_parquet("parts/1.parquet")
    fruit(2).assign(CODE=["a", "b"], count=[0.5, 2]).to_parquet("parts/2.parquet")
    run("predict", "model.joblib", "parts", "--keep", "count", "--keep", "code", "-o", "out.parquet")
    assert pq.read_table("out.parquet").select(["count", "code"]).to_pydict() == {
        "count": [1, 2, 0.5, 2],
        "code": ["1", "2", "a", "b"],
    }

    days = [datetime.date(2024, 1, 31), None]
    fruit(2).assign(count=[1, None], day=days, code=["007", "8"]).to_excel("new.xlsx", index=False)
    run("predict", "model.joblib", "new.xlsx", "--keep=count", "--keep=day", "--keep=code", "-o", "out.parquet")
    out = pq.read_table("out.parquet").select(["count", "day", "code"])
    assert out.to_pydict() == {"count": [1, None], "day": days, "code": ["007", "8"]}
