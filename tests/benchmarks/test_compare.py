"""benchmarks/compare.py, run as a reader runs it, with the tools that need no download."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="pins cores")]

# Stands in for baseline.py where a test needs a tool that ends at once, or that does a certain thing in its fit.
ALWAYS_YES = """
import os, pathlib, subprocess, sys, time
if sys.argv[1] == "fit":
    {fit}
else:
    header, *rows = pathlib.Path(sys.argv[3]).read_text().splitlines()
    assert "label" not in header
    print("prediction", *["yes"] * {n_answers}, sep="\\n")
"""


@pytest.fixture(autouse=True)
def checkout(monkeypatch):
    """A copy that a test may edit, with a work folder of its own and no way to install a peer."""
    for folder in ("benchmarks", "selector"):
        shutil.copytree(ROOT / folder, Path("checkout", folder))
    monkeypatch.setenv("PYTHONPATH", str(Path("checkout").resolve()))
    monkeypatch.delenv("CLASSIFY_BENCHMARKS", raising=False)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(Path.cwd()))


def command(*arguments):
    return [sys.executable, "checkout/benchmarks/compare.py", *arguments]


def compare(*arguments, code=0):
    done = subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def ran(done):
    return re.findall(r"\] ran (\S+ on \S+):", done.stderr)


def table(done, title):
    lines = done.stdout.split(f"### {title}\n")[1].split("\n### ")[0].splitlines()
    header, _, *rows = ([cell.strip(" *") for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|"))
    return pd.DataFrame(rows, columns=header)


def write_set(name, seed=0):
    """80 rows, of which the 60 widest are labelled yes."""
    widths = np.sort(np.random.default_rng(seed).normal(size=80)) + np.repeat([0, 5], [20, 60])
    rows = pd.DataFrame({"width": widths.round(2), "label": np.repeat(["no", "yes"], [20, 60])})
    rows.sample(frac=1, random_state=0).to_csv(name, index=False)
    return name


def replace_baseline(fit="pass", n_answers="len(rows)"):
    Path("checkout/benchmarks/baseline.py").write_text(ALWAYS_YES.format(fit=fit, n_answers=n_answers))


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig"])
def test_own_file_is_made_readable_for_every_tool(encoding):
    rows = pd.read_csv(write_set("plain.csv"))
    rows = pd.DataFrame({"是否续费": rows["label"].map({"yes": "续费", "no": "流失"}), "消费金额": rows["width"]})
    rows.to_csv("customers.csv", sep=";", decimal=",", encoding=encoding, index=False)
    done = compare("customers.csv", "--target", "是否续费", "--tools", "classify", "baseline", "--plot", "plot.svg")
    means = table(done, "Means").set_index("Tool")
    assert means["Macro-F1"].to_dict() == {"classify": "1.0000", "baseline": "1.0000"}
    assert ">classify<" in Path("plot.svg").read_text()
    assert ">baseline<" in Path("plot.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "no file or folder absent.csv"),
        (["empty.csv"], "Cannot use empty.csv"),
        (["a.csv", "--target", "lable"], 'Did you mean "label"'),
        (["a.csv", "--target", "width"], "does not hold classes"),
        (["a.csv", "--only", "z"], "No set has z"),
        (["a.csv", "a.csv"], "Two sets are named a"),
        (["a.csv", "--tools", "classify@no-such-revision"], "cannot give the revision"),
        (["split"], "new.csv has 80 rows but truth.csv has 1"),
        (["mine"], "name the file instead of its folder"),
    ],
)
def test_bad_input_is_refused_in_words(arguments, message):
    write_set("a.csv")
    Path("empty.csv").touch()
    for folder in ("split", "mine"):
        Path(folder).mkdir()
    for name in ("split/train.csv", "split/new.csv", "mine/bank.csv"):
        write_set(name)
    Path("split/truth.csv").write_text("label\nyes\n")
    assert message in compare(*arguments, code=1).stderr


def test_a_set_that_comes_split_is_scored_on_its_truth():
    Path("suite/text-a").mkdir(parents=True)
    write_set("suite/text-a/train.csv")
    Path("suite/text-a/new.csv").write_text("width\n1\n2\n3\n4\n5\n")
    Path("suite/text-a/truth.csv").write_text("label\nyes\nno\nno\nyes\nno\n")
    replace_baseline()
    (means,) = table(compare("suite", "--tools", "baseline"), "Means").to_dict("records")
    assert (means["Group"], means["Accuracy"], means["Macro-F1"]) == ("text", "0.4000", "0.2857")


def test_an_interrupted_run_stops_its_tool_and_goes_on_where_it_was():
    arguments = [write_set("a.csv"), write_set("b.csv", seed=1), "--tools", "baseline"]
    os.mkfifo("started")
    here = f"pathlib.Path({str(Path.cwd())!r})"
    replace_baseline(
        f"n_fits = len(list({here}.glob('fit*'))); ({here} / f'fit{{n_fits}}').touch()\n"
        f"    if n_fits == 1: ({here} / 'started').write_text(str(os.getpid())); time.sleep(60)"
    )
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as first:
        tool = psutil.Process(int(Path("started").read_text()))
        first.send_signal(signal.SIGTERM)
        assert "Interrupted" in first.stderr.read()
    assert not tool.is_running() or tool.status() == psutil.STATUS_ZOMBIE
    resumed = compare(*arguments)
    assert ran(resumed) == ["baseline on b"]
    assert list(table(resumed, "Means")["Sets finished"]) == ["2 of 2"]


def test_a_result_is_kept_only_for_the_same_data_and_code():
    arguments = [write_set("a.csv"), write_set("b.csv", seed=1), "--tools", "baseline"]
    both = ["baseline on a", "baseline on b"]
    replace_baseline()
    assert ran(compare(*arguments)) == both
    write_set("b.csv", seed=2)
    assert ran(compare(*arguments)) == ["baseline on b"]
    assert ran(compare(*arguments, "--fresh", "--only", "a.csv")) == ["baseline on a"]
    replace_baseline("print('edited')")
    assert ran(compare(*arguments)) == both


def test_classify_is_measured_again_after_an_edit_but_its_revision_is_not():
    git = ["git", "-C", "checkout", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    Path("checkout/.gitignore").write_text("__pycache__/\n")
    for step in (["init"], ["add", "."], ["commit", "-m", "First"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    arguments = [write_set("a.csv"), "--tools", "classify", "classify@HEAD", "classify-accuracy"]
    assert ran(compare(*arguments)) == ["classify on a", "classify-accuracy on a"]
    Path("checkout/selector/__main__.py").write_text("raise SystemExit('broken by an edit')")
    done = compare(*arguments)
    assert ran(done) == ["classify on a", "classify-accuracy on a"]
    assert table(done, "Macro-F1 by set").iloc[0].tolist() == ["a", "failed", "1.000", "failed"]


def test_a_failure_is_shown_and_means_are_over_the_same_sets():
    pd.read_csv(write_set("b.csv")).rename(columns={"width": "depth"}).to_csv("b.csv", index=False)
    replace_baseline("assert 'depth' not in pathlib.Path(sys.argv[2]).read_text(), 'too deep'")
    done = compare(write_set("a.csv"), "b.csv", "--tools", "baseline", "classify", "--plot", "plot.svg")
    assert list(table(done, "Accuracy by set")["baseline"]) == ["0.750", "failed", "–"]
    assert list(table(done, "Means")["Accuracy"]) == ["–", "1.0000"]
    (against,) = table(done, "Against baseline").to_dict("records")
    assert (against["Sets"], against["Accuracy"], against["Wins, ties, losses"]) == ("1", "+0.2500", "1, 0, 0")
    assert table(done, "Not finished").iloc[0].tolist() == ["baseline", "b", "failed: AssertionError: too deep"]
    assert "Did not finish every set: baseline" in Path("plot.svg").read_text()


def test_where_classify_loses_is_listed():
    Path("a").mkdir()
    write_set("a/train.csv")
    Path("a/new.csv").write_text("width\n-1\n6\n")
    Path("a/truth.csv").write_text("label\nyes\nyes\n")
    replace_baseline()
    (loss,) = table(compare("a", "--tools", "classify", "baseline"), "Where classify loses").to_dict("records")
    assert loss["Higher accuracy"] == "baseline +0.500"


def test_too_few_predictions_are_a_failure_which_only_retry_runs_again():
    replace_baseline(n_answers="3")
    arguments = [write_set("a.csv"), "--tools", "baseline"]
    assert "one prediction for each test row" in compare(*arguments).stdout
    assert ran(compare(*arguments)) == []
    assert ran(compare(*arguments, "--retry")) == ["baseline on a"]


def test_a_timeout_stands_until_there_is_more_time():
    replace_baseline("time.sleep(2)")
    arguments = [write_set("a.csv"), "--tools", "baseline", "--timeout"]
    assert "timed out after 1 s" in compare(*arguments, "1").stdout
    assert ran(compare(*arguments, "1")) == []
    assert list(table(compare(*arguments, "60"), "Means")["Accuracy"]) == ["0.7500"]


def test_memory_adds_up_over_child_processes():
    child = "import time; held = b'x' * 150 * 2**20; time.sleep(3)"
    replace_baseline(f"[child.wait() for child in [subprocess.Popen([sys.executable, '-c', {child!r}]) for _ in 'ab']]")
    (memory,) = table(compare(write_set("a.csv"), "--tools", "baseline"), "Means")["Peak memory"]
    assert 300 < int(memory.removesuffix(" MB")) < 400


@pytest.mark.skipif(psutil.cpu_count() < 2, reason="needs a core to leave out")
def test_a_tool_gets_only_the_cores_asked_for():
    replace_baseline("assert len(os.sched_getaffinity(0)) == 1")
    arguments = [write_set("a.csv"), "--tools", "baseline", "--cores"]
    assert list(table(compare(*arguments, "1"), "Means")["Sets finished"]) == ["1 of 1"]
    assert list(table(compare(*arguments, "2"), "Means")["Sets finished"]) == ["0 of 1"]


def test_a_result_from_busy_cores_is_marked():
    replace_baseline("time.sleep(2)")
    arguments = [write_set("a.csv"), "--tools", "baseline"]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other_work:
        try:
            done = compare(*arguments)
        finally:
            other_work.kill()
    assert table(done, "Measured on busy cores").iloc[0].tolist() == ["baseline", "a"]
    assert ran(compare(*arguments, "--retry")) == ["baseline on a"]


def test_a_half_installed_peer_is_not_trusted_and_the_others_still_run():
    programs = Path("checkout/.benchmarks/environments/skrub/bin")
    programs.mkdir(parents=True)
    (programs / "python").symlink_to(sys.executable)
    replace_baseline()
    done = compare(write_set("a.csv"), "--tools", "baseline", "skrub")
    assert table(done, "Not finished").iloc[0].tolist() == ["skrub", "a", "failed: it could not be installed"]
    assert ran(done) == ["baseline on a"]
