import itertools
from pathlib import Path

import pytest
from support import ROOT, checkerboard, customers, fit, fruit, messages, run, threshold

from selector.flowchart import CHART

HOSTILE = '<img src=x onerror="document.title=1"></svg>$a$`\''
PHONE_WIDTH = 375


def open_report(browser, model="model.joblib"):
    run("explain", model, "--html", "report.html")
    page, requests, errors = browser.new_page(viewport={"width": PHONE_WIDTH, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda entry: errors.append(entry.text))
    page.on("pageerror", errors.append)
    page.goto(Path("report.html").resolve().as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    return page


@pytest.mark.parametrize(
    "frame",
    [
        checkerboard().replace({"same": HOSTILE}).rename(columns={"left": HOSTILE}),
        messages(language="zh"),
        fruit(770, labels=[f"class_{i}" for i in range(77)]),
    ],
    ids=["table", "chinese", "77 classes"],
)
@pytest.mark.slow
def test_the_html_report_in_a_browser(frame, browser):
    report = fit(frame)
    page = open_report(browser)
    assert page.inner_text("#verdict") == report["verdict"]
    assert page.locator("#chart .taken").count() == len(report["path"])
    assert page.locator(".curve svg").count() == len(report["trials"])
    assert page.locator("#calibration svg").is_visible()
    assert page.locator("#precision-recall svg").is_visible()
    assert page.locator("#gains svg").is_visible()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH
    for label in report["classes"]:
        assert label in page.inner_text("#classes")
        assert label[:30] in page.text_content("#confusion svg")


def test_the_slider_updates_the_confusion_table_as_threshold_would(browser):
    report = fit(customers())
    page = open_report(browser)

    def cell(name):
        return int(page.inner_text(f"[data-show={name}]").replace(",", ""))

    for row in threshold()["trade_off"]:
        page.fill("#cutoff input", f"{row['threshold']:g}")
        assert cell("caught") + cell("missed") == report["classes"]["Yes"]
        assert cell("alarms") + cell("cleared") == report["classes"]["No"]
        assert cell("caught") == round(row["recall"] * report["classes"]["Yes"])
        assert cell("caught") + cell("alarms") == round(row["flagged"] * report["rows"])
    page.press("#cutoff input", "Home")
    assert (cell("missed"), cell("cleared")) == (0, 0)
    assert "plan = Monthly raises Yes" in page.inner_text("#effects")
    assert page.locator("#importance .bar").count() == len(report["effects"])


def test_the_chart_draws_every_step_apart_even_for_the_first_format(browser):
    page = open_report(browser, ROOT / "tests" / "models" / "format-1" / "blend.joblib")
    boxes = [box.bounding_box() for box in page.locator("svg#chart .box").all()]
    assert len(boxes) == len(CHART)
    for a, b in itertools.combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) > a["width"] or abs(a["y"] - b["y"]) > a["height"]
    assert "Blend" in page.text_content("#chart .chosen")
