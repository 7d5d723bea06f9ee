import json
import os
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, fit, fruit, messages, refusal, run, run_process, save

HOSTILE = ("[bold red]x[/]\x1b[2J\x9b", "=1+2")


def test_markup_and_escape_codes_do_nothing_in_the_terminal():
    save(fruit(labels=HOSTILE).rename(columns={"width": "[/oops]\x1b]0;title\x07"}))
    commands = [["fit", "data.csv"], ["explain"], ["inspect", "data.csv"], ["evaluate", "model.joblib", "data.csv"]]
    for command in commands:
        shown = run(*command).output
        assert "[bold red]x[/]\\x1b[2J\\x9b" in shown
        assert not set(shown + run(*command, "--json").output) & set("\x1b\x07\x9b")
    assert "\x1b" not in refusal("fit", "data.csv", "-t", "\x1b[31m")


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
