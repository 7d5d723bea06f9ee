import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import (
    COMMAND,
    evaluate,
    fit,
    fruit,
    kinds,
    message,
    messages,
    noise,
    predict,
    readings,
    refusal,
    run,
    run_process,
    save,
)

from selector.streaming.spill import spill
from selector.tables.frames import plain_cells
from selector.tables.table import Table
from selector.util.progress import Progress

TINY = ("--memory", "1MB")


@pytest.fixture
def spill_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "spill").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.mark.slow
def test_a_sorted_file_streams_to_the_score_that_memory_gives(spill_folder):
    save(readings(150_000))
    scores = []
    for options in ([], TINY, [*TINY, "--jobs", 1]):
        report = fit("data.csv", *options)
        assert (report["algorithm"], report["rows"], "streamed" in report["details"]) == ("sgd", 150_000, bool(options))
        scores.append(evaluate(readings(20_000, 1))["score"]["value"])
        assert report["score"]["value"] == pytest.approx(scores[-1], abs=0.01)
    assert scores[1] == scores[2] == pytest.approx(scores[0], abs=0.005)
    assert not os.listdir(spill_folder)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr("selector.workflows.loading.sample_footprint", lambda *_: 1_000_000)
    monkeypatch.setattr("selector.workflows.loading.shard_footprint", lambda *_: 1_000_000)
    monkeypatch.setattr("selector.tables.formats.text.BLOCK_BYTES", 50_000)


@pytest.mark.slow
def test_kinds_classes_and_the_target_come_from_the_whole_file(small_sample):
    frame = readings(30_000).rename(columns={"label": "level"}).astype({"a": object})
    frame.insert(0, "code", np.where(np.arange(30_000) < 15_000, "1", "B7"))
    frame.iloc[-1, -1], frame.iloc[-2, 1] = "last", "oops"
    report = fit(frame, *TINY, "--algorithm", "sgd")
    assert (report["target"], kinds(report)["code"], report["classes"]["last"]) == ("level", "category", 1)
    assert "line 30000" in message(report, "unparsed-cells")
    assert "random sample" in run("explain").stdout


@pytest.mark.slow
def test_very_long_data_takes_one_pass_if_its_second_half_gains_nothing(small_sample, monkeypatch):
    frame = readings(150_000)
    frame.iloc[-1, 0] = np.inf
    save(frame.to_csv(index=False).replace("inf", "oops"))
    usual = fit("data.csv", *TINY)
    usual_score = evaluate(readings(20_000, 1))["score"]["value"]
    assert len(usual["trials"][0]["curve"]["x"]) > 1

    for module in ("stream", "spill"):
        monkeypatch.setattr(f"selector.streaming.{module}.LONG_EPOCH_ROWS", 100_000)
    monkeypatch.setattr("selector.algorithms.sgd._MIN_RELATIVE_GAIN", 0.05)
    report = fit("data.csv", *TINY)
    assert report["trials"][0]["curve"]["x"] == [1]
    assert "held-out rows were learned last" in report["explanation"][0]
    assert "line 150001" in message(report, "unparsed-cells")
    assert evaluate(readings(20_000, 1))["score"]["value"] == pytest.approx(usual_score, abs=0.01)


def test_a_step_that_cannot_stream_runs_on_a_stated_sample(small_sample):
    report = fit(readings(20_000), *TINY)
    assert [trial["algorithm"] for trial in report["trials"]] == ["linear-svc", "knn"]
    assert "of the 20,000 rows" in message(report, "sampled")


def test_streamed_text_still_shows_words(small_sample):
    report = fit(messages(6_000, language="zh").sort_values("label"), *TINY, "--algorithm", "sgd")
    assert report["details"]["streamed"]["sample_rows"] < 6_000
    assert "足球" in report["importance"][0]["words"]


@pytest.mark.parametrize("options", [[], ["--group", "customer"], ["--time", "day"]], ids=["copies", "group", "time"])
def test_streamed_training_never_sees_what_gives_the_held_out_rows_away(small_sample, options):
    customers = pd.DataFrame({"key": [f"k{i}" for i in range(600)], "customer": range(600), "day": range(600)})
    frame = pd.concat([customers.assign(label=noise(600)["label"])] * 30)
    frame["size"] = np.random.default_rng(0).random(len(frame) if options else 600).round(6).tolist() * (
        1 if options else 30
    )
    assert fit(frame, *TINY, "--algorithm", "sgd", "--category", "key", *options)["score"]["value"] < 0.65


def test_a_folder_or_glob_of_parts_is_one_table_in_natural_order():
    frame = fruit(120).assign(row_id=range(120))
    Path("parts").mkdir()
    save(frame[:40], "parts/part-2.csv")
    frame[40:80].iloc[:, ::-1].to_parquet("parts/part-9.parquet")
    save(frame[80:].to_csv(index=False, sep=";"), "parts/part-10.csv")
    save("", "parts/_SUCCESS")
    assert [fit("parts", *options)["rows"] for options in ([], ["--memory", "1KB"])] == [120, 120]
    assert [int(row["row_id"]) for row in predict("parts/part-*")] == list(range(120))
    save(frame.drop(columns="height"), "parts/part-11.csv")
    assert "part-11.csv" in refusal("fit", "parts")


def test_a_bad_row_late_in_a_part_is_refused_with_its_place(small_sample, spill_folder):
    save(readings(20_000), "part-1.csv")
    save(readings(20_000).to_csv(index=False) + "1,2,north,low,extra\n", "part-2.csv")
    assert "part-2.csv, line 20,002" in refusal("fit", "part-*.csv", *TINY)
    assert not os.listdir(spill_folder)


@pytest.mark.slow
def test_a_full_disk_removes_the_spill_and_keeps_the_earlier_files(spill_folder, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would leave cached modules cut short
    fit(fruit())
    before = Path("model.joblib").read_bytes()
    save(readings(30_000), "large.csv")
    for command in (["fit", "large.csv", *TINY], ["fit", "data.csv"]):
        done = run_process(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000)))
        assert (done.returncode, done.stderr.startswith("Error: Cannot write")) == (1, True)
    assert Path("model.joblib").read_bytes() == before
    assert (os.listdir(spill_folder), len(os.listdir())) == ([], 4)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", ["fit", "predict"])
@pytest.mark.slow
def test_a_signal_removes_temporary_files_and_keeps_the_earlier_one(number, command, spill_folder):
    fit(readings(300), "--algorithm", "knn")
    save(readings(150_000), "large.csv")
    earlier = Path("model.joblib").read_bytes()
    save(earlier, "out")
    arguments = ["fit", "large.csv", *TINY] if command == "fit" else ["predict", "model.joblib", "large.csv"]
    with subprocess.Popen([*COMMAND, *arguments, "-o", "out"], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not [*spill_folder.glob("*/*"), *Path().glob(".*.part")]:
            time.sleep(0.005)
        process.send_signal(number)
        assert (process.stderr.read().startswith("Error: Stopped"), process.wait()) == (True, 128 + number)
    assert Path("out").read_bytes() == earlier
    assert not [*spill_folder.iterdir(), *Path().glob(".*")]


@pytest.mark.slow
def test_streaming_leaves_out_a_rising_id_and_learns_from_few_rows():
    frame = readings(6_000).reset_index(drop=True)
    frame.insert(0, "ticket", np.random.default_rng(0).integers(1, 20, 6_000).cumsum())
    in_memory, streamed = (fit(frame, "--algorithm", "sgd", *options) for options in ([], ["--memory", "100KB"]))
    assert streamed["columns"] == in_memory["columns"]
    assert streamed["columns"][0]["kind"] == "id"
    assert streamed["score"]["value"] == pytest.approx(in_memory["score"]["value"], abs=0.03)


def test_shards_give_back_one_column_alone_even_if_all_its_cells_are_empty():
    cells = pa.table({"name": [f"é{row}" * (row % 200) for row in range(400)], "note": [""] * 400, "n": range(400)})
    rows = Table(cells, np.arange(400))
    batches = [(rows.slice(start, start + 100), None) for start in range(0, 400, 100)]
    with spill(batches, 2**22, 2**20, 0, 1, Progress()) as shards:
        for name in cells.column_names:
            alone = Table.concat(list(shards.map(lambda shard: shard, name)))
            assert alone.in_file_order().cells.equals(cells.select([name]))


def test_the_rows_of_a_long_shard_are_not_learned_in_the_order_of_the_file():
    frame = readings(20_000)
    in_memory, streamed = (fit(frame, "--algorithm", "sgd", *options) for options in ([], ["--memory", "4MB"]))
    assert "streamed" in streamed["details"]
    assert streamed["score"]["value"] == pytest.approx(in_memory["score"]["value"], abs=0.02)


def test_shards_hold_every_cell_in_little_more_room_than_csv():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(2, size=(2_000, 150))).add_prefix("x")
    typed = pa.Table.from_pandas(frame.astype({"x1": float}).assign(x2="é", x3=np.where(frame["x3"], 0.5, np.nan)))
    for cells in (pa.Table.from_pandas(frame), typed):
        table = Table(pa.table([plain_cells(one) for one in cells.columns], names=cells.column_names), np.arange(2_000))
        for rows in (table, table.as_strings()):
            batches = [(rows.slice(start, start + 500), None) for start in range(0, 2_000, 500)]
            with spill(batches, 0, 2**22, 0, 2, Progress()) as shards:
                assert sum(file.stat().st_size for file in shards.folder.iterdir()) < 1.5 * len(frame.to_csv())
                assert len(shards.shards) > 2
                assert Table.concat(list(shards.tables())).in_file_order().cells.equals(rows.cells)
