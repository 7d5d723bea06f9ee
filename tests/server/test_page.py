from pathlib import Path

import pandas as pd
import pytest
from serving import serving
from support import customers, fit, fruit, predict, save

HOSTILE = '<img src=x onerror="document.title=1">'
PHONE_WIDTH = 375


@pytest.fixture
def page(browser):
    page, requests, errors = browser.new_page(viewport={"width": PHONE_WIDTH, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    yield page
    assert all(url.startswith((page.url, "data:")) for url in requests)
    assert (errors, page.locator("img").count()) == ([], 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH
    page.close()


def test_a_row_by_keyboard_and_a_dropped_file(server, page):
    names = {"months": "在网月数", "plan": HOSTILE}
    frame = customers().drop(columns=["paid", "region"]).replace({"Yes": f"流失{HOSTILE}"}).rename(columns=names)
    report = fit(frame, "--algorithm", "linear-svc")
    page.goto(server.use_and_wait().url)
    page.wait_for_selector("#field-0")
    assert page.inner_text("#verdict") == report["verdict"]
    assert page.get_by_label(HOSTILE).locator("option").all_inner_texts() == ["", "Monthly", "Yearly"]
    low, high = frame["在网月数"].quantile([0.1, 0.9], interpolation="lower")
    assert f"usually {low} to {high}" in page.inner_text("#fields")
    for keys in ("Tab", "2", "Tab", "M", "Tab", "Enter"):
        page.keyboard.press(keys)
    (expected,) = predict(pd.DataFrame([{"在网月数": 2, HOSTILE: "Monthly"}]), "--reasons", 1)
    assert page.inner_text("#prediction") == expected["prediction"] == f"流失{HOSTILE}"
    assert page.locator("#reasons li").first.inner_text() == expected["reason_1"]
    assert page.locator("meter").first.evaluate("bar => bar.value") == float(expected["confidence"])

    new = frame[:5].replace({"Yearly": "Weekly"})
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], '客户.csv')); return data }",
        new.to_csv(index=False),
    )
    with page.expect_download() as download:
        page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    assert page.inner_text("#download a") == "客户-predictions.csv"
    assert list(pd.read_csv(download.value.path())["prediction"]) == [row["prediction"] for row in predict(new)]
    assert "Weekly" in page.inner_text("#download .notice")

    new.to_excel("new.xlsx", index=False)
    with page.expect_download() as download:
        page.set_input_files("#file", "new.xlsx")
    assert list(pd.read_excel(download.value.path(), engine="openpyxl")) == [*new, "prediction", "confidence"]
    page.set_input_files("#file", save(fruit()))
    assert "在网月数" in page.inner_text("#download .loud")


def test_it_asks_for_the_token_and_follows_a_new_model_of_77_classes(page):
    fit(fruit(770, labels=[f"class_{i}" for i in range(77)]), "--algorithm", "naive-bayes")
    with serving(Path.cwd(), token="open-sesame") as server:
        page.goto(server.url)
        for token, sign in (("wrong", "#trouble .loud"), ("open-sesame", "#field-0")):
            page.fill("#token", token)
            page.keyboard.press("Enter")
            page.wait_for_selector(sign)
        page.fill("#field-0", "20")
        server.client.headers["Authorization"] = "Bearer open-sesame"
        server.use_and_wait()
        page.keyboard.press("Enter")
        assert page.inner_text("#prediction").startswith("class_")
        assert (page.locator("meter:visible").count(), page.locator("meter").count()) == (6, 77)
        assert (page.input_value("#field-0"), page.locator("#fields label").count()) == ("20", 2)
        server.process.terminate()
        assert (server.process.wait(30), "Error" in server.log) == (0, False)
