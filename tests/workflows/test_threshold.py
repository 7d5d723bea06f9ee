import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    ROOT,
    codes,
    customers,
    evaluate,
    fit,
    fruit,
    mixed,
    predict,
    predict_notices,
    readings,
    refusal,
    run,
    save,
    threshold,
)

import selector
from selector.errors import ClassifyError
from selector.options import Goal
from selector.scoring.goals import GoalSeeker
from selector.scoring.scored_rows import ScoredRows
from selector.scoring.trade_offs import counts_at, counts_of, measure_trade_offs, middle_of_gap, round_cutoffs

NEW = customers(6_000, seed=1)


@pytest.fixture
def model():
    fit(customers(), "--algorithm", "linear-svc")
    return Path("model.joblib")


def test_with_no_goal_it_prints_the_trade_off_and_changes_nothing(model):
    before = model.read_bytes()
    table = threshold()["trade_off"]
    assert {row["positive"] for row in table} == {"Yes"}
    assert [row["recall"] for row in table] == sorted(row["recall"] for row in table)
    assert "rows flagged" in run("threshold").stdout
    assert model.read_bytes() == before


@pytest.mark.parametrize(("goal", "asked"), [("precision", 0.7), ("recall", 0.9)])
def test_a_goal_holds_on_new_rows_without_giving_much_away(model, goal, asked):
    said = run("threshold", "--positive", "yes", f"--{goal}", asked).stdout
    assert f"at least {asked:.0%}" in said
    assert "of 1,000 rows" in said
    assert threshold()["decision"][goal] > asked + 0.01  # the bound meets it, not the estimate
    result = evaluate(NEW)
    assert asked - 0.02 < result["decision"][goal] < asked + 0.12
    assert next(entry for entry in result["per_class"] if entry["label"] == "Yes")[goal] == result["decision"][goal]
    assert not {"drift", "score-fallen"} & set(codes(result))


def test_the_cost_of_a_miss_sets_a_cut_off_that_is_cheaper_than_the_usual_one(model):
    def cost():
        wrong = {(cell["actual"], cell["predicted"]): cell["rows"] for cell in evaluate(NEW)["confusion"]}
        return 9 * wrong["Yes", "No"] + wrong["No", "Yes"]

    usual = cost()
    assert threshold("--positive", "Yes", "--miss-cost", 9)["decision"]["threshold"] == pytest.approx(0.1, abs=0.04)
    assert cost() < 0.75 * usual


def test_every_face_obeys_a_cut_off_and_reset_removes_it():
    fit(readings(600), "--metric", "accuracy")  # so that below the cut-off, the most probable other class is named
    new = readings(300, seed=1)
    before = predict(new, "--probabilities")
    threshold("--positive", "middle", "--at", 0.9)
    after = predict(new, "--probabilities")
    for row in after:
        other = max(("low", "high"), key=lambda label: float(row[f"p_{label}"]))
        assert (row["prediction"] == "middle") == (float(row["p_middle"]) >= 0.9)
        assert row["prediction"] in ("middle", other) or float(row[f"p_{other}"]) < 0.01
    assert before != after
    assert list(selector.load("model.joblib").predict(new)) == [row["prediction"] for row in after]
    assert "Cut-off" in run("explain").stdout
    assert threshold("--reset")["decision"]["threshold"] is None
    assert predict(new, "--probabilities") == before


def test_precision_alone_leaves_unsure_rows_unanswered_and_names_a_class_that_it_silences(model):
    report = threshold("--precision", 0.985)
    assert codes(report) == ["unanswered-classes"]
    answers = np.array([row["prediction"] for row in predict(NEW)])
    is_answered = answers != ""
    assert is_answered.mean() == pytest.approx(report["decision"]["coverage"], abs=0.04)
    assert (answers == NEW["churn"])[is_answered].mean() > 0.975
    assert f"{(~is_answered).sum():,} of 6,000 rows" in predict_notices(NEW)
    assert evaluate(NEW)["score"]["rows"] == is_answered.sum()
    assert [label or "" for label in selector.load(model).predict(NEW)] == list(answers)


def test_refusals_name_the_way_forward_and_leave_the_file_whole(model):
    before = model.read_bytes()
    assert '"No", "Yes"' in refusal("threshold", "--positive", "Maybe", "--recall", 0.9)
    assert "--positive" in refusal("threshold", "--recall", 0.9)
    assert "learned" in refusal("threshold", "--positive", "Yes", "--recall", 0.9, "--data", "data.csv")
    run("threshold", "--positive", "Yes", "--recall", 0.9, "--at", 0.5, code=2)
    run("threshold", "--precision", "nan", code=2)
    best = refusal("threshold", "--positive", "Yes", "--precision", 0.999).split("--precision ")[1].split(",")[0]
    run("threshold", "--positive", "Yes", "--precision", best, "-o", "other.joblib")
    assert model.read_bytes() == before


def test_a_model_of_the_first_format_needs_data():
    shutil.copy(ROOT / "tests" / "models" / "format-1" / "linear-svc.joblib", "model.joblib")
    assert "--data" in refusal("threshold", "--positive", "梨子", "--recall", 0.8)
    decision = threshold("--positive", "梨子", "--recall", 0.8, "--data", save(mixed(300, seed=5)))["decision"]
    assert decision["recall"] >= 0.8
    assert evaluate("data.csv")["decision"]["recall"] == decision["recall"]


def test_update_keeps_the_rule_and_says_that_its_figures_are_old():
    fit(customers(), "--algorithm", "sgd")
    rule = threshold("--positive", "Yes", "--recall", 0.9)["decision"]
    assert "decision-outdated" in run("update", "model.joblib", save(customers(seed=2))).stderr
    assert threshold()["decision"] == rule
    threshold("--positive", "Yes", "--recall", 0.9)
    assert "decision-outdated" not in predict_notices(NEW[:50])


def test_what_is_saved_does_not_grow_with_the_rows(model):
    size = model.stat().st_size
    fit(customers(20_000), "--algorithm", "linear-svc")
    assert model.stat().st_size < size + 40_000
    assert b"C0-1" not in model.read_bytes()


@given(st.integers(0, 999), st.sampled_from([20, 300, 3_000]), st.sampled_from([1, 2, 9]), st.floats(0.05, 0.99))
def test_the_stated_figures_are_those_of_the_cut_off_on_the_held_out_rows(seed, n_rows, decimals, asked):
    random = np.random.default_rng(seed)
    p = random.random(n_rows).round(decimals)
    y = np.append([0, 1], random.random(n_rows - 2) < p[2:])
    seeker = GoalSeeker(measure_trade_offs(ScoredRows(y, y, np.column_stack([1 - p, p]), y)), ["a", "b"], 1)
    for name in ("precision", "recall"):
        try:
            decision = seeker.seek(Goal("b", **{name: asked}))
        except ClassifyError as error:
            if "so few rows" in str(error):
                assert (n_rows if name == "precision" else y.sum()) < 20
            else:
                assert float(str(error).split(f"--{name} ")[1].split(",")[0]) < asked
            continue
        flagged = y[p >= decision["threshold"]]
        actual = {"precision": flagged.mean(), "recall": flagged.sum() / y.sum()}
        assert {key: decision[key] for key in actual} == pytest.approx(actual, abs=1e-4)
        assert actual[name] > asked
        assert len(flagged) >= 20 or name == "recall"


@given(st.integers(0, 999), st.sampled_from([20, 3_000]), st.sampled_from([1, 9]), st.sampled_from([1, 0.4, 0.003]))
def test_the_counts_at_each_round_cut_off_are_exact(seed, n_rows, decimals, highest):
    random = np.random.default_rng(seed)
    p = random.random(n_rows).round(decimals) * highest
    y = np.arange(n_rows) % 2
    stored = counts_of(measure_trade_offs(ScoredRows(y, y, np.column_stack([1 - p, p]), y)), 1)
    cutoffs = np.append(np.arange(101) / 100, round_cutoffs(stored.thresholds))
    assert counts_at(stored, cutoffs).taken.tolist() == [(p >= cutoff).sum() for cutoff in cutoffs]
    for cutoff in stored.thresholds[::20]:
        assert (p >= middle_of_gap(stored, cutoff)).sum() == (p >= cutoff).sum()


def test_a_goal_puts_the_cut_off_midway_between_classes_that_lie_apart():
    fit(fruit(), "--algorithm", "linear-svc")
    assert 0.3 < threshold("--positive", "pear", "--precision", 0.97)["decision"]["threshold"] < 0.7
