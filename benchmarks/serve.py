"""`classify serve` under wrk: speed, memory and model swaps. It loads only servers that it starts."""

import argparse
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from environments import InstallError, python_of
from measure import CLASSIFY, compile_bytecode, run
from sets import events, texts

SECONDS, CONNECTIONS, START_SECONDS = 10, 8, 120
MEMORY_REQUESTS, SWAPS = 200_000, 10
ROUND_SECONDS = 2
# Each request is another row. The totals go out as JSON.
SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for line in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, line)
  end
end
function request() turn = turn % #requests + 1; return requests[turn] end
function done(total, latency)
  local e = total.errors
  print(string.format('{"requests": %d, "seconds": %f, "p50_ms": %f, "p99_ms": %f, "failed": %d}', total.requests,
    total.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""
PEERS = Path(__file__).resolve().with_name("peers")
PLAIN_SERVER = [sys.executable, PEERS / "plain_server.py", "linear.csv"]


@contextmanager
def started(*command: Any, **environment: str) -> Iterator[tuple[str, psutil.Process]]:
    """The command's last argument will be a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*map(str, command), str(port)], env=os.environ | environment, **quiet)
    try:
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        else:
            raise SystemExit(f"{command} did not start.")
        yield f"http://127.0.0.1:{port}", process
    finally:
        family = [*process.children(recursive=True), process]
        for one in family:
            with suppress(psutil.NoSuchProcess):
                one.terminate()
        psutil.wait_procs(family, timeout=START_SECONDS)


def start_load(url: str, bodies: list[Any], seconds: int, connections: int = CONNECTIONS) -> subprocess.Popen[str]:
    Path("script.lua").write_text(SCRIPT)
    Path("bodies").write_text("".join(f"{json.dumps(body)}\n" for body in bodies))
    command = [
        "wrk",
        "-t1",
        f"-c{connections}",
        f"-d{seconds}s",
        "--timeout=10s",
        "-s",
        "script.lua",
        url,
        "--",
        "bodies",
    ]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def totals(wrk: subprocess.Popen[str]) -> dict[str, float]:
    found = json.loads(re.findall(r"^\{.*", wrk.communicate()[0], re.MULTILINE)[0])
    return {"a_second": found["requests"] / found.pop("seconds"), **found}


def load(url: str, bodies: list[Any]) -> dict[str, float]:
    totals(start_load(url, bodies, 2))  # to warm up
    return totals(start_load(url, bodies, SECONDS))


def prepare(name: str, frame: pd.DataFrame, algorithm: str) -> list[dict[str, Any]]:
    """Fit NAME.joblib on all but the last thousand rows, which are for the requests."""
    frame[:-1_000].to_csv(f"{name}.csv", index=False)
    run(*CLASSIFY, "fit", f"{name}.csv", "-t", "label", "--algorithm", algorithm, "-o", f"{name}.joblib")
    return json.loads(frame[-1_000:].drop(columns="label").to_json(orient="records"))


def endure(url: str, process: psutil.Process, rows: list[dict[str, Any]]) -> None:
    before, requests = process.memory_info().rss, 0.0
    while requests < MEMORY_REQUESTS:
        requests += (done := totals(start_load(url, rows, SECONDS)))["requests"]
        if done["failed"] or not done["requests"]:
            raise SystemExit(f"Requests failed: {done}")
    after = process.memory_info().rss
    print(f"Memory: {before / 2**20:.1f} MB before {requests:,.0f} requests, and {after / 2**20:.1f} MB after")
    shutil.copy("linear.joblib", "first.joblib")
    wrk = start_load(url, rows, SWAPS + 2)
    for other in ("knn.joblib", "first.joblib") * (SWAPS // 2):
        time.sleep(1)
        os.replace(shutil.copy(other, "next.joblib"), "linear.joblib")
    done = totals(wrk)
    print(f"{SWAPS} swaps under load: {done['failed']} of {done['requests']:,} requests failed")


def measure(arguments: argparse.Namespace, mlflow_python: Path | None) -> dict[str, dict[str, float]]:
    table = pd.read_csv(arguments.table) if arguments.table else events(6_000)
    words = pd.read_csv(arguments.texts) if arguments.texts else texts(9_000, 15, 4)
    models = {"linear": (table, "linear-svc"), "text": (words, "linear-svc"), "knn": (table, "knn")}
    rows, results = {name: prepare(name, *how) for name, how in models.items()}, {}
    for name in models:
        with started(*CLASSIFY, "serve", f"{name}.joblib", "--port", CLASSIFY_TOKEN="") as (url, process):
            results[name] = load(f"{url}/predict", rows[name])
            results[f"{name}, 1,000 rows a request"] = load(f"{url}/predict", [rows[name]])
    with started(*CLASSIFY, "serve", "linear.joblib", "--port", CLASSIFY_TOKEN="") as (url, process):
        load(f"{url}/predict", rows["linear"])
        endure(f"{url}/predict", process, rows["linear"])
    if mlflow_python:
        results |= measure_mlflow(mlflow_python, rows["linear"])
    return results


def measure_mlflow(python: Path, rows: list[dict[str, Any]]) -> dict[str, dict[str, float]]:
    settings = {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}", "MLFLOW_DISABLE_TELEMETRY": "true"}
    subprocess.run([python, PEERS / "plain_pipeline.py", "linear.csv", "saved"], env=os.environ | settings, check=True)
    command = [python.with_name("mlflow"), "models", "serve", "-m", "saved", "--env-manager", "local", "--port"]
    with started(*command, **settings) as (url, _):
        return {
            "mlflow": load(f"{url}/invocations", [{"dataframe_records": [row]} for row in rows]),
            "mlflow, 1,000 rows a request": load(f"{url}/invocations", [{"dataframe_records": rows}]),
        }


def compare(arguments: argparse.Namespace) -> pd.DataFrame:
    """Requests a second for one row. The servers take turns in short rounds, so that a slow spell hits all alike."""
    table = pd.read_csv(arguments.table) if arguments.table else events(6_000)
    rows = prepare("linear", table, "linear-svc")
    commands = {"classify": [*CLASSIFY, "serve", "linear.joblib", "--port"], "plain": PLAIN_SERVER}
    if arguments.earlier:
        earlier = shlex.split(arguments.earlier)
        run(*earlier, "fit", "linear.csv", "-t", "label", "--algorithm", "linear-svc", "-o", "earlier.joblib")
        commands["earlier classify"] = [*earlier, "serve", "earlier.joblib", "--port"]
    results = []
    with ExitStack() as stack:
        urls = {}
        for name, command in commands.items():
            url, _ = stack.enter_context(started(*command, CLASSIFY_TOKEN=""))
            urls[name] = f"{url}/predict"
            totals(start_load(urls[name], rows, 1))  # to warm up
        urls["an empty route"] = urls["plain"].replace("/predict", "/empty")
        for turn in range(arguments.rounds):
            names = list(urls) if turn % 2 else list(reversed(urls))
            for connections, name in product((1, CONNECTIONS), names):
                done = totals(start_load(urls[name], rows, ROUND_SECONDS, connections))
                results.append({"connections": connections, "server": name, **done})
    by_server = pd.DataFrame(results).groupby(["connections", "server"])
    summary = by_server["a_second"].agg(["median", "min", "max"])
    return summary.assign(p50_ms=by_server["p50_ms"].median(), failed=by_server["failed"].sum())


def absolute(path: str) -> Path:
    return Path(path).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=absolute, help="a CSV file with a column `label`; generated by default")
    parser.add_argument("--texts", type=absolute, help="the same, with text")
    parser.add_argument("--mlflow", action="store_true", help="also MLflow, installed in an environment of its own")
    parser.add_argument("--rounds", type=int, help="instead, so many rounds of single rows beside a plain server")
    parser.add_argument("--earlier", help="with --rounds: the command of another release of classify, by its full path")
    arguments = parser.parse_args()
    try:
        mlflow_python = python_of("mlflow") if arguments.mlflow else None
    except InstallError as error:
        raise SystemExit(str(error)) from None
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if arguments.rounds:
            print(compare(arguments).round(2).to_string())
            return
        table = pd.DataFrame.from_dict(measure(arguments, mlflow_python), orient="index")
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
