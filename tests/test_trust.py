"""The score, the verdict, the data checks and `evaluate`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support, recall_score
from support import (
    EXAMPLES,
    checkerboard,
    codes,
    evaluate,
    fit,
    fruit,
    message,
    messages,
    mixed,
    noise,
    predict,
    predict_notices,
    predictions,
    readings,
    refusal,
    run,
    save,
)

from selector.training.folds import plan_by_time, plan_folds

NO_BETTER = "no-better-than-guessing"


@given(st.lists(st.integers(1, 40), min_size=2, max_size=6), st.integers(1, 3), st.integers(0, 9))
def test_folds_are_stratified_and_keep_units_together(sizes, copies, seed):
    y = np.repeat(np.repeat(np.arange(len(sizes)), sizes), copies)
    units = np.arange(len(y)) // copies
    plan = plan_folds(y, units, len(y), seed, 0)
    assert sorted(plan.held_out) == list(range(len(y)))
    assert len(plan.splits) <= max(min(sizes) * copies, 3)
    counts = np.array([np.bincount(y[test], minlength=len(sizes)) for _, test in plan.splits])
    assert np.ptp(counts, axis=0).max() <= copies
    assert not any(set(units[train]) & set(units[test]) for train, test in plan.splits)


@given(st.lists(st.integers(0, 30), min_size=2).filter(lambda times: len(set(times)) > 1))
def test_time_folds_hold_out_only_later_rows(times):
    times = np.array(times, dtype=float)
    assert all(
        times[train].max() < times[test].min() for train, test in plan_by_time(times, None, len(times), "t").splits
    )


def test_noise_is_called_no_better_than_guessing_and_picking_the_best_does_not_flatter():
    reports = [fit(noise(120, seed)) for seed in range(12)]
    assert sum(NO_BETTER in codes(report) for report in reports) >= 11
    picked = np.mean([max(trial["score"] for trial in report["trials"]) for report in reports])
    stated = np.mean([report["score"]["value"] for report in reports])
    assert picked > 0.51  # the luck of being chosen, which the stated score must not keep
    assert 0.46 < stated < 0.505


def test_no_better_is_loud_at_fit_and_repeated_at_predict():
    result = run("fit", save(noise()))
    assert "WARNING" in result.stderr
    assert "Do not trust this model" in result.stdout
    assert NO_BETTER in predict_notices(noise(5))


@pytest.mark.parametrize("frame", [fruit(), checkerboard(), messages(), mixed(), readings(900)], ids=range(5))
def test_ordinary_data_is_quiet(frame):
    assert fit(frame, "--strict")["notices"] == []
    assert predict_notices(frame.sample(60, random_state=0)) == ""


def test_the_stated_score_and_confidence_hold_on_new_rows():
    stated, tested = fit(readings(3_000))["score"], evaluate(readings(8_000, 1))
    assert stated["low"] < tested["score"]["value"] < stated["high"]
    assert sum(one["rows"] * abs(one["confidence"] - one["correct"]) for one in tested["calibration"]) / 8_000 < 0.03


def test_guessing_depends_on_the_metric():
    frame = fruit(labels=("a", "a", "a", "b"))
    scores = [fit(frame, "--metric", metric)["score"] for metric in ("accuracy", "f1-macro", "balanced-accuracy")]
    assert [score["baseline"] for score in scores] == [0.75, 0.5, 0.5]


def test_copies_share_a_fold():
    report = fit(pd.concat([noise(60)] * 5))
    assert report["score"]["value"] < 0.7
    assert "repeated-rows" in codes(report)
    assert "leak" not in codes(report)


def test_the_interval_makes_room_for_new_rows_that_repeat_old_ones():
    distinct = noise(3_000, columns=6)
    drawn = [distinct.sample(1_000, replace=True, random_state=seed) for seed in (0, 1)]
    report = fit(drawn[0], "--algorithm", "knn")
    stated, tested = report["score"], evaluate(drawn[1])["score"]["value"]
    assert stated["value"] < 0.55 < 0.6 < tested < stated["high"]
    assert "identical twin" in " ".join(report["explanation"])


@pytest.mark.parametrize("options", [(), ("--extended",)])
def test_models_are_compared_as_if_new_rows_repeat_as_often(options):
    distinct = noise(3_000, columns=6)
    distinct["label"] = np.where(distinct["f0"] + np.random.default_rng(1).normal(0, 1.5, 3_000) > 0, "a", "b")
    drawn = [distinct.sample(1_200, replace=True, random_state=seed) for seed in (0, 1)]
    fit(drawn[0], "--algorithm", "linear-svc")
    forgetful = evaluate(drawn[1])["score"]["value"]

    report = fit(drawn[0], *options)
    kept, tested = max(report["trials"], key=lambda trial: trial["score"]), evaluate(drawn[1])["score"]["value"]
    assert report["algorithm"] == kept["algorithm"]
    assert tested > forgetful + 0.04
    assert kept["score"] == pytest.approx(tested, abs=0.04)
    assert report["score"]["value"] < tested - 0.04


def test_only_a_model_that_has_learned_gets_room_for_more_rows():
    for frame, room in ((readings(1_500), 0.002), (noise(1_500), 0)):
        score = fit(frame, "--algorithm", "linear-svc")["score"]
        excess = (score["high"] - score["value"]) - (score["value"] - score["low"])
        assert excess > room if room else abs(excess) < 0.002


def test_natural_repeats_are_not_held_out_together():
    cells = np.random.default_rng(0).integers(3, size=(400, 2))
    report = fit(pd.DataFrame({"a": cells[:, 0], "b": cells[:, 1], "label": cells.sum(axis=1) % 2}))
    assert (report["score"]["value"], report["notices"]) == (1, [])


def test_group_keeps_a_customer_in_one_fold():
    frame = pd.concat([noise(60).assign(customer=[f"c{i}" for i in range(60)])] * 5)
    frame["f0"] += np.random.default_rng(0).normal(0, 0.01, 300)
    assert fit(frame, "-t", "label")["score"]["value"] > 0.9
    assert fit(frame, "-t", "label", "--group", "customer")["score"]["value"] < 0.7
    assert len(predictions(frame.drop(columns="customer"))) == 300


def test_time_validates_on_later_rows_only():
    frame = noise(400, columns=2).assign(day=(np.datetime64("2020-01-01") + np.arange(400)).astype(str))
    frame["label"] = np.where((frame["f0"] > 0) ^ (np.arange(400) > 230), "up", "down")
    frame = frame.sample(frac=1, random_state=0)
    assert fit(frame, "--time", "day")["score"]["value"] < fit(frame)["score"]["value"] - 0.1
    assert "dates or numbers" in refusal("fit", save(mixed()), "--time", "colour")


@pytest.mark.parametrize(
    "plant",
    [
        lambda y, jitter: y.map({"low": "K1", "middle": "K2", "high": "K3"}),
        lambda y, jitter: y.map({"low": 5, "middle": 1, "high": 3}) + jitter / 20,
        lambda y, jitter: jitter.where(y == "high"),
    ],
    ids=["category", "number", "emptiness"],
)
def test_a_leak_is_named_but_not_dropped(plant):
    frame = readings(600)
    report = fit(frame.assign(**{"case code": plant(frame["label"], noise(600, 5)["f0"])}), "-t", "label")
    assert "--ignore 'case code'" in message(report, "leak")
    assert report["columns"][-1]["kind"] != "ignored"
    assert "leak" not in codes(fit("data.csv", "-t", "label", "--ignore", "case code"))


def test_a_leak_is_found_in_a_wide_table():
    frame = noise(100, columns=300)
    assert '"f77"' in message(fit(frame.assign(f77=(frame["label"] == "heads") + frame["f77"] / 50)), "leak")


@pytest.mark.parametrize("frame", [noise(), fruit().assign(copy=fruit()["label"])], ids=["noise", "leak"])
def test_strict_writes_no_model(frame):
    assert "--strict" in refusal("fit", save(frame), "--strict")
    assert not Path("model.joblib").exists()


def test_few_rows_small_classes_and_conflicts():
    assert "few-rows" in codes(fit(fruit(49)))
    assert "few-rows" not in codes(fit(fruit(50)))
    report = fit(pd.concat([fruit(), fruit()[:5].assign(label="quince")]))
    assert "quince" in message(report, "small-classes")
    assert "10 rows have an identical row" in message(report, "conflicting-labels")


@pytest.mark.parametrize(
    ("column", "moved"),
    [
        ("height", mixed(60, 1)["height"] * 100),
        ("width", ""),
        ("colour", "blue"),
        ("note", messages(60, language="zh")["message"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_that_has_moved_is_named(column, moved):
    fit(mixed())
    new = mixed(60, 1).assign(**{column: moved})
    assert f'Column "{column}" has moved' in predict_notices(new)
    assert codes(evaluate(new)).count("drift") == 1


def test_evaluate_agrees_with_scikit_learn_and_names_unseen_labels():
    stated = fit(readings(500))
    test = readings(300, 1).sample(frac=1, random_state=0)
    test.iloc[:7, -1], test.iloc[7:10, -1] = "extreme", ""
    result, known = evaluate(test), test[test["label"] != ""]
    truth, predicted = known["label"], predictions(known)
    assert result["score"].keys() == stated["score"].keys()
    assert (result["rows"], result["unseen_labels"]) == (297, {"extreme": 7})
    assert result["score"]["value"] == pytest.approx(f1_score(truth, predicted, average="macro"), abs=1e-4)
    assert result["score"]["accuracy"] == pytest.approx(accuracy_score(truth, predicted), abs=1e-4)
    balanced = evaluate(test, "--metric", "balanced-accuracy")["score"]["value"]
    assert balanced == pytest.approx(recall_score(truth, predicted, average="macro"), abs=1e-4)
    labels = [one["label"] for one in result["per_class"]]
    precision, recall, _, _ = precision_recall_fscore_support(truth, predicted, labels=labels, zero_division=0)
    assert [one["precision"] for one in result["per_class"]] == pytest.approx(precision, abs=1e-4)
    assert [one["recall"] for one in result["per_class"]] == pytest.approx(recall, abs=1e-4)
    assert "true labels" in refusal("evaluate", "model.joblib", save(test.drop(columns="label")))


def test_the_confusion_table_stays_readable_with_77_classes():
    fit(fruit(770, labels=[f"a_long_class_name_{i}" for i in range(77)]))
    save(pd.read_csv("data.csv").assign(height=lambda frame: frame["height"] + noise(770)["f0"] * 4))
    shown = run("evaluate", "model.joblib", "data.csv", env={"COLUMNS": "80"}).stdout
    assert "commonest" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert len(shown.splitlines()) < 110
    fit(EXAMPLES / "wine.csv")
    assert "actual class down" in run("evaluate", "model.joblib", EXAMPLES / "wine.csv").stdout


@pytest.mark.parametrize("options", [[], ["--time", "n"]], ids=["all rows held out", "some rows held out"])
def test_suspects_are_the_flipped_rows(options):
    frame, flipped = messages(300).assign(n=range(300)), [5, 50, 120, 201, 288]
    frame.loc[flipped, "label"] = frame["label"].shift(1)[flipped]
    fit(frame, "--suspects", "suspects.csv", *options)
    top = pd.read_csv("suspects.csv")[:5]
    assert sorted(top["line"]) == [row + 2 for row in flipped]
    assert (top["suggested"] != top["label"]).all()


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
