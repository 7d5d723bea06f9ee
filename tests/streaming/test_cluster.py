"""Dask, against a real scheduler and two worker processes on loopback."""

import json
import pickle
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from dask.sizeof import sizeof
from distributed import Client
from support import (
    COMMAND,
    checkerboard,
    evaluate,
    fit,
    fruit,
    predict,
    readings,
    refusal,
    run,
    run_process,
    save,
    timeless,
)

from selector.errors import ClassifyError
from selector.streaming.dask.shards import DistributedShards
from selector.streaming.packing import Packer
from selector.tables.table import Table
from selector.util.progress import Progress

DASK = [sys.executable, "-m", "dask"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path):
    address = free_address()
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*DASK, "worker", address, *loopback, "--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path)]
    with ExitStack() as stack:
        processes = []
        for command in ([*DASK, "scheduler", *loopback, "--port", address.split(":")[-1]], worker, worker):
            processes.append(stack.enter_context(subprocess.Popen(command, **QUIET)))
            stack.callback(processes[-1].kill)
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield address, client, processes[1:]


def save_parts(frame, count=4):
    Path("parts").mkdir()
    for number in range(count):
        save(frame[number * len(frame) // count : (number + 1) * len(frame) // count], f"parts/part-{number}.csv")


def has_run(client, name):
    return client.run_on_scheduler(lambda dask_scheduler: any(name in task for task in dask_scheduler.task_prefixes))


@pytest.mark.slow
def test_a_worker_killed_in_mid_fit_costs_time_not_the_result(cluster):
    address, client, workers = cluster
    save_parts(readings(120_000))
    command = ["fit", "parts", "--cluster", address, "--memory", "1MB", "--json"]
    with subprocess.Popen([*COMMAND, *command], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not has_run(client, "advance"):
            time.sleep(0.01)
        assert process.poll() is None, process.stderr.read()
        workers[0].kill()
        output, errors = process.communicate(timeout=200)
    assert (process.returncode, errors) == (0, "")
    assert "Dask workers" in " ".join(json.loads(output)["explanation"])
    assert timeless(json.loads(run_process(*command).stdout)) == timeless(json.loads(output))

    on_cluster = evaluate(readings(20_000, 1))["score"]["value"]
    fit("parts")
    assert on_cluster == pytest.approx(evaluate("test.csv")["score"]["value"], abs=0.005)


@pytest.mark.slow
def test_small_fits_send_their_folds_out_and_predict_keeps_input_order(cluster):
    address, client, _ = cluster
    frame = checkerboard(400).assign(row_id=range(400))
    save_parts(frame, 12)
    done = run_process("fit", "parts", "--cluster", address, "--json")
    assert (done.stderr, timeless(json.loads(done.stdout))) == ("", timeless(fit("parts")))
    assert has_run(client, "quietly")

    done = run_process("predict", "model.joblib", "parts", "--cluster", address)
    assert done.stdout == run("predict", "model.joblib", "parts").stdout
    assert [int(row["row_id"]) for row in predict("parts")] == list(range(400))

    save(frame.to_csv(index=False) + "1,2,same,4,5\n", "parts/part-7.csv")
    done = run_process("predict", "model.joblib", "parts", "--cluster", address)
    assert (done.returncode, done.stdout, "part-7.csv, line 402" in done.stderr) == (1, "", True)


@pytest.mark.slow
def test_a_local_cluster_splits_one_file_between_its_workers():
    frame = readings(150_000)
    frame.iloc[::1000, 2] = "two\nlines"
    done = run_process("fit", save(frame), "--cluster", "local", "--memory", "1MB", "--json")
    assert done.stderr == ""
    assert json.loads(done.stdout)["classes"] == frame["label"].value_counts().to_dict()


def test_dask_knows_the_size_of_a_shard_and_so_can_move_it_to_disk():
    assert 1_000_000 < sizeof(Table.from_rows([["x" * 1_000]] * 1_000, 1, range(1_000))) < 1_100_000


def test_a_shard_is_sent_in_little_more_than_its_size():
    table = Table.from_rows([["x" * 100] * 30] * 100, 30, range(100))
    packer = Packer()
    shard = packer.join(packer.split(table, packer.register(table.cells.schema), np.arange(100) % 2, 2))
    assert shard.in_file_order().cells.equals(table.cells)
    assert len(pickle.dumps(shard)) < 1.1 * sizeof(table)


@pytest.mark.slow
def test_no_scheduler_at_the_address():
    done = run_process("fit", save(fruit()), "--cluster", free_address())
    assert (done.returncode, done.stderr.startswith("Error: No Dask scheduler answers")) == (1, True)


def test_a_source_that_is_not_files_is_refused():
    with pytest.raises(ClassifyError, match="the query is not a file"):
        DistributedShards(None, SimpleNamespace(title="the query"), 1_000, 0, Progress())


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[dask]" in refusal("fit", save(fruit()), "--cluster", "local")
