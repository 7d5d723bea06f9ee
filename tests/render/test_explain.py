import json
import re
import shutil
from pathlib import Path

import pytest
from rich.cells import cell_len
from support import checkerboard, fit, fruit, messages, predict, refusal, run


def test_fit_and_explain_print_the_same_object():
    report = fit(checkerboard())
    assert json.loads(run("explain", "--json").stdout) == report
    assert {
        "algorithm",
        "parameters",
        "target",
        "rows",
        "classes",
        "columns",
        "path",
        "trials",
        "score",
        "notices",
    } < report.keys()
    assert report["score"]["low"] <= report["score"]["value"] <= report["score"]["high"]
    assert 0 < float(predict(checkerboard(1))[0]["confidence"]) < 1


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
