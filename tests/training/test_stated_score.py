import numpy as np
import pandas as pd
import pytest
from support import codes, evaluate, fit, fruit, noise, readings

NO_BETTER = "no-better-than-guessing"


@pytest.mark.slow
def test_noise_is_called_no_better_than_guessing_and_picking_the_best_does_not_flatter():
    reports = [fit(noise(120, seed)) for seed in range(12)]
    assert sum(NO_BETTER in codes(report) for report in reports) >= 11
    picked = np.mean([max(trial["score"] for trial in report["trials"]) for report in reports])
    stated = np.mean([report["score"]["value"] for report in reports])
    assert picked > 0.51  # the luck of being chosen, which the stated score must not keep
    assert 0.46 < stated < 0.505


def test_the_stated_score_and_confidence_hold_on_new_rows():
    stated, tested = fit(readings(3_000))["score"], evaluate(readings(8_000, 1))
    assert stated["low"] < tested["score"]["value"] < stated["high"]
    assert sum(one["rows"] * abs(one["confidence"] - one["correct"]) for one in tested["calibration"]) / 8_000 < 0.03


def test_guessing_depends_on_the_metric():
    frame = fruit(labels=("a", "a", "a", "b"))
    scores = [fit(frame, "--metric", metric)["score"] for metric in ("accuracy", "f1-macro", "balanced-accuracy")]
    assert [score["baseline"] for score in scores] == [0.75, 0.5, 0.5]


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


def test_many_repeats_get_both_figures_and_true_confidence():
    distinct = noise(1_500, columns=6)
    distinct["label"] = np.where(distinct["f0"] + np.random.default_rng(1).normal(0, 1.5, 1_500) > 0, "a", "b")
    drawn = [distinct.sample(1_700, replace=True, random_state=seed) for seed in (0, 1)]
    stated, tested = fit(drawn[0], "--algorithm", "knn")["score"], evaluate(drawn[1])
    assert stated["value"] < 0.75 < tested["score"]["value"] < stated["high"]
    assert stated["with_repeats"] == pytest.approx(tested["score"]["value"], abs=0.03)
    assert sum(one["rows"] * abs(one["confidence"] - one["correct"]) for one in tested["calibration"]) / 1_700 < 0.04
    assert "learned-rows" not in codes(tested)


def test_where_repeats_are_natural_the_figure_for_unseen_rows_is_given_too():
    cells = np.random.default_rng(0).integers(5, size=(900, 4))
    labels = np.random.default_rng(1).integers(2, size=(5,) * 4)[tuple(cells.T)]
    score = fit(pd.DataFrame(cells).add_prefix("q").assign(label=labels), "--algorithm", "knn")["score"]
    assert score["without_repeats"] < 0.6 < 0.75 < score["value"]
