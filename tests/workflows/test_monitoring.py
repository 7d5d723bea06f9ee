import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from support import codes, customers, evaluate, fit, fruit, refusal, run, save


def test_against_tells_a_real_gain_from_noise():
    new = customers(3_000, seed=1)
    fit(customers(), "--ignore", "plan", "-o", "blind.joblib")
    fit(customers(), "--seed", 1, "-o", "twin.joblib")
    fit(customers())
    result = evaluate(new, "--against", "blind.joblib")
    gain, score = result["comparison"], result["score"]
    assert 0 < gain["low"] < gain["difference"] < gain["high"]
    assert gain["difference"] == pytest.approx(score["value"] - gain["value"], abs=1e-4)
    assert (
        "blind.joblib is worse than" in run("evaluate", "blind.joblib", "test.csv", "--against", "model.joblib").stdout
    )
    for metric in ("f1-macro", "roc-auc"):
        result = evaluate(new, "--against", "twin.joblib", "--metric", metric)
        same, score = result["comparison"], result["score"]
        assert "cannot be told apart" in same["text"]
        assert same["high"] - same["low"] < 0.7 * (score["high"] - score["low"])  # since it is paired
    fit(fruit(), "-o", "fruit.joblib")
    assert "width" in refusal("evaluate", "model.joblib", "test.csv", "--against", "fruit.joblib")


def test_by_finds_the_weak_segment_and_marks_a_small_one():
    fit(fruit())
    new = fruit(605, seed=1).assign(shop=["North"] * 150 + ["north "] * 150 + ["South"] * 300 + ["Kiosk"] * 5)
    new.loc[300:449, "label"] = np.random.default_rng(0).choice(["apple", "pear"], 150)
    found = [
        (one["value"], one["rows"], one["is_weak"], one["too_small"])
        for one in evaluate(new, "--by", "shop")["segments"]
    ]
    assert found == [("South", 300, True, False), ("North", 300, False, False), ("Kiosk", 5, False, True)]
    assert "too small to judge" in run("evaluate", "model.joblib", "test.csv", "--by", "shop").stdout
    bands = evaluate(new, "--by", "width")["segments"]
    assert (len(bands), sum(one["rows"] for one in bands)) == (5, 605)
    assert "shop" in refusal("evaluate", "model.joblib", "test.csv", "--by", "shops")


def test_strict_fails_on_drift_and_writes_only_the_notices():
    fit(fruit(400))
    new, command = fruit(400, seed=1), ["predict", "model.joblib", "new.csv", "--strict", "--notices", "notices.json"]
    save(new, "new.csv")
    run(*command, "-o", "answers.csv")
    assert json.loads(Path("notices.json").read_text()) == []
    before = Path("answers.csv").read_bytes()
    save(new.assign(width=new["width"] * 30), "new.csv")
    assert "drift" in refusal(*command, "-o", "answers.csv")
    assert "drift" in refusal(*command)
    assert Path("answers.csv").read_bytes() == before
    assert codes({"notices": json.loads(Path("notices.json").read_text())}) == ["drift"]


def test_strict_fails_on_a_score_that_has_fallen():
    fit(fruit(400))
    new = fruit(400, seed=1)
    run("evaluate", "model.joblib", save(new), "--strict")
    new.loc[:99, "label"] = new["label"][:100][::-1].to_numpy()
    assert "score-fallen" in run("evaluate", "model.joblib", save(new), "--strict", code=1).stderr


def test_the_report_says_when_and_on_what_the_model_was_fitted():
    Path("private").mkdir()
    began = datetime.now(UTC).replace(microsecond=0)
    origin = fit(save(fruit(), "private/fruit.csv"))["provenance"]
    assert began <= datetime.fromisoformat(origin.pop("fitted_at")) <= datetime.now(UTC)
    digest = hashlib.sha256(Path("private/fruit.csv").read_bytes()).hexdigest()
    assert origin == {"data": "fruit.csv", "rows": 120, "sha256": digest}
