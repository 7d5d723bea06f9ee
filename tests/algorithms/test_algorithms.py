import numpy as np
import pandas as pd
import pytest
from support import (
    ALGORITHMS,
    EXAMPLES,
    checkerboard,
    fit,
    fruit,
    messages,
    mixed,
    noise,
    predict,
    predictions,
    readings,
    refusal,
    save,
)


def test_the_curve_at_the_chosen_k_shows_the_score_of_the_trial():
    trial = fit(readings(400), "--algorithm", "knn")["trials"][0]
    curve = trial["curve"]
    assert curve["y_name"] == "1 − macro-F1"
    assert curve["y"][curve["x"].index(curve["chosen"])] == pytest.approx(1 - trial["score"], abs=2e-4)
    assert min(curve["y"]) == pytest.approx(1 - trial["score"], abs=0.01)


def test_text_on_the_dual_solver_gives_one_answer_with_any_jobs():
    random = np.random.default_rng(0)
    y = random.integers(6, size=1_500)
    texts = [" ".join(f"w{word}x" for word in random.integers(own * 20, own * 20 + 400, 12)) for own in y]
    frame, answers = pd.DataFrame({"text": texts, "label": y}), []
    for jobs in (1, 2):
        assert fit(frame, "--algorithm", "linear-svc", "--jobs", jobs)["parameters"]["dual"]
        answers.append(predict(frame, "--probabilities"))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_learns_chinese_text_and_gives_words(algorithm):
    report = fit(messages(language="zh"), "--algorithm", algorithm)
    new = messages(40, seed=1, language="zh")
    assert report["algorithm"] == algorithm
    assert (predictions(new) == new["label"]).mean() >= 0.9
    assert {"足球", "冠军", "教练", "联赛", "裁判", "股票", "基金", "银行", "利率", "债券"} & set(
        report["importance"][0]["words"]
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.slow
def test_a_row_gets_one_answer_alone_in_a_batch_and_with_any_jobs(algorithm):
    new = mixed(20, seed=1)
    fit(mixed(), "--algorithm", algorithm, "--jobs", 1)
    batch = predict(new, "--probabilities", "--reasons", 2)
    fit(mixed(), "--algorithm", algorithm, "--jobs", 2)
    assert [predict(new[row : row + 1], "--probabilities", "--reasons", 2)[0] for row in (0, 7)] == [batch[0], batch[7]]
    for row in batch:
        assert row["confidence"] == row[f"p_{row['prediction']}"]
        assert sum(float(row[f"p_{label}"]) for label in ("apple", "pear", "梨子")) == pytest.approx(1, abs=1e-5)
    assert sum(bool(row["reason_1"]) for row in batch) >= 15


def test_tied_neighbours_do_not_make_answers_depend_on_the_batch():
    frame = noise(600, columns=3).round()
    fit(frame, "--algorithm", "knn")
    assert [predict(frame[row : row + 1])[0] for row in range(8)] == predict(frame)[:8]


@pytest.mark.parametrize("algorithm", ["sgd", "linear-svc", "perceptron"])
@pytest.mark.parametrize(("multiclass", "models"), [("ovr", 10), ("ovo", 45)])
@pytest.mark.slow
def test_ten_classes_make_10_or_45_models(algorithm, multiclass, models):
    digits = pd.read_csv(EXAMPLES / "digits.csv")[:800]
    report = fit(digits, "--algorithm", algorithm, "--multiclass", multiclass)
    assert report["details"]["binary_models"] == models
    assert report["score"]["value"] > 0.82
    assert predict(digits[:5], "--reasons", 1)[0]["reason_1"].startswith("p")


def test_ovo_is_refused_where_it_does_not_apply():
    assert "applies to" in refusal("fit", save(fruit()), "--algorithm", "knn", "--multiclass", "ovo")


@pytest.mark.parametrize(
    ("algorithm", "details"),
    [
        ("sgd", {"loss", "epochs"}),
        ("linear-svc", {"margin_width", "support_vectors"}),
        ("naive-bayes", {"smoothing"}),
        ("knn", {"k", "error_by_k"}),
        ("perceptron", {"epochs"}),
        ("batch-gd", {"loss_by_epoch"}),
        ("blend", {"weights"}),
    ],
)
def test_each_algorithm_adds_its_own_details(algorithm, details):
    assert details <= fit(fruit(), "--algorithm", algorithm)["details"].keys()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_tiny_data_with_a_class_of_one_still_fits(algorithm):
    frame = checkerboard(9)
    frame.loc[0, "label"] = "lonely"
    assert len(fit(frame, "--algorithm", algorithm)["classes"]) == 3
    assert len(predictions(frame)) == 9


def test_a_rare_class_gets_a_cut_off_unless_the_metric_is_accuracy():
    frame = noise(3_000)
    frame["label"] = np.where(frame["f0"] + noise(3_000, 1)["f0"] > 2.4, "fraud", "fine")
    assert fit(frame)["details"]["prior_power"] > 0
    assert any(float(row["confidence"]) < 0.5 for row in predict(frame))
    fit(frame, "--metric", "accuracy")
    assert all(float(row["confidence"]) >= 0.5 for row in predict(frame))


def test_a_text_that_says_nothing_does_not_drown_the_other_columns():
    assert fit(mixed(90).assign(width=fruit(90, labels=list("abc"))["width"]))["score"]["value"] > 0.85
