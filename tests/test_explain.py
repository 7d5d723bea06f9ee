"""`explain` in each of its forms, and reasons."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len
from support import TOPICS, checkerboard, fit, fruit, messages, mixed, noise, predict, refusal, run

from selector.model import file as modelfile
from selector.model.columns.parser import Parser
from selector.model.model import Model
from selector.model.reasons.words import word_effects
from selector.tables.frames import from_frame

HOSTILE = '<img src=x onerror="document.title=1"></svg>$a$`'


def test_with_no_model_it_shows_the_chart():
    shown = run("explain").stdout
    assert all(title in shown for title in ("100,000 rows", "SGD", "LinearSVC", "Naive Bayes", "KNN", "Boosted trees"))
    assert json.loads(run("explain", "--json").stdout)["chart"][0]["yes"] == "sgd"
    assert "needs a model" in refusal("explain", "--html", "report.html")
    assert "no model file" in refusal("explain", "other.joblib")


def test_the_path_is_marked_with_its_evidence():
    fit(checkerboard())
    shown = run("explain").stdout
    for expected in (
        "○ SGD",
        "● LinearSVC",
        "● KNN",
        "200 rows is under",
        "below the bar of 0.95",
        "no column holds free text",
        "error by k",
        "← chosen",
    ):
        assert expected in shown
    assert "class size,linear_svc,good_enough,text,knn taken" in run("explain", "--mermaid").stdout


@pytest.mark.parametrize("width", [50, 80])
def test_narrow_terminals_and_wide_characters(width):
    fit(messages(language="zh", flipped=0.2).rename(columns={"message": "很长的新闻标题" * 5}))
    for command in (["explain"], ["inspect", "data.csv"], ["fit", "data.csv"]):
        assert max(map(cell_len, run(*command, env={"COLUMNS": str(width)}).stdout.splitlines())) <= width


def test_a_column_name_cannot_break_out_of_mermaid():
    fit(messages(flipped=0.2).rename(columns={"message": '"]\n click size call x() <b>'}))
    line = next(line for line in run("explain", "--mermaid").stdout.splitlines() if "click" in line)
    assert re.fullmatch(r' +text\{\{"[^"<>\]()]*<br>[^"<>\]()]*"\}\}', line)


@pytest.mark.parametrize("language", TOPICS)
@pytest.mark.parametrize("algorithm", ["linear-svc", "naive-bayes"])
def test_words_are_whole_and_belong_to_their_class(language, algorithm):
    topics, filler = TOPICS[language]
    for entry in fit(messages(300, language=language), "--algorithm", algorithm)["importance"]:
        assert set(entry["words"][:3]) <= set(topics[entry["label"]].split())
    row = predict(messages(1, 3, language), "--reasons", 1)[0]
    assert re.fullmatch(r"message: (\w+) \(\+\d+\.\d\d\)", row["reason_1"])[1] not in filler.split()


@pytest.mark.parametrize(
    "algorithm", ["linear-svc", "naive-bayes", "knn", "svc", "kernel-approximation", "boosted-trees", "blend"]
)
def test_the_column_that_decides_comes_first(algorithm):
    frame = noise(300).assign(label=np.where(noise(300)["f2"] > 0, "up", "down"))
    assert [entry["columns"][0] for entry in fit(frame, "--algorithm", algorithm)["importance"]] == ["f2", "f2"]
    if algorithm != "knn":
        assert predict(noise(1, 1).assign(f2=1.5), "--reasons", 1)[0]["reason_1"].startswith("f2 = 1.5 (+")


def test_linear_contributions_are_exact_down_to_the_word():
    frame = mixed().assign(label=fruit(150)["label"])
    fit(frame, "--algorithm", "linear-svc")
    model, table = Model.from_saved(modelfile.read(Path("model.joblib"))), from_frame(frame)
    values = Parser(model.columns, table.names, "").parse(table)
    features = model.encoder.encode(values)
    effects = model.learner.effects(features, np.ones(150, dtype=int))
    documents = [values[-1].keys[code] for code in values[-1].codes]
    words = word_effects(model.encoder.texts[0], documents, features.counts[0], effects.terms[0])
    totals = effects.columns.sum(axis=1) + [sum(row.values()) for row in words]
    leads = np.diff(model.learner.decide(features))[:, 0]
    assert np.ptp(leads - totals) < 1e-4 < np.ptp(leads)  # all that is left is the intercept


def test_knn_names_the_nearest_training_rows_by_id_or_line():
    frame = checkerboard()
    fit(frame)
    assert predict(frame[7:8], "--reasons", 2)[0]["reason_1"] == f"near line 9 ({frame['label'][7]})"
    fit(frame.assign(ticket_id=np.arange(200) + 900))
    assert predict(frame[7:8], "--reasons", 1)[0]["reason_1"].startswith("near ticket_id 907 ")


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.mark.parametrize(
    "frame",
    [
        checkerboard().replace({"same": HOSTILE}).rename(columns={"left": HOSTILE}),
        messages(language="zh"),
        fruit(770, labels=[f"class_{i}" for i in range(77)]),
    ],
    ids=["table", "chinese", "77 classes"],
)
def test_the_html_report_in_a_browser(frame, browser):
    report = fit(frame)
    run("explain", "--html", "report.html")
    page, requests, errors = browser.new_page(viewport={"width": 1000, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda entry: errors.append(entry.text))
    page.goto(Path("report.html").resolve().as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    assert page.inner_text("#verdict") == report["verdict"]
    assert page.locator("#chart .taken").count() == len(report["path"])
    assert page.locator(".curve svg").count() == len(report["trials"])
    assert page.locator("#calibration svg").is_visible()
    assert page.locator("img, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 1000
    for label in report["classes"]:
        assert label in page.inner_text("#classes")
        assert label[:30] in page.text_content("#confusion svg")
