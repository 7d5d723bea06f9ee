import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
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

from selector.algorithms import knn
from selector.algorithms.base import Task
from selector.algorithms.registry import ALGORITHMS as TABLE
from selector.model.features.encoder import fit_features
from selector.training import bench
from selector.training.bench import SharedFolds
from selector.training.calibration import Calibration
from selector.training.folds import plan_folds
from selector.workers import Workers


def task_of(rows=300, classes=3, separation=1.0):
    X, y = make_classification(
        rows, 8, n_informative=6, n_classes=classes, n_clusters_per_class=1, class_sep=separation, random_state=0
    )
    return Task(fit_features(["number"] * 8, list(X.T), classes, rows, False), y, classes, 0, "ovr", Workers())


@pytest.mark.parametrize("weights", knn.WEIGHTINGS)
def test_one_query_a_fold_scores_every_k_as_plain_cross_validation_does(weights, monkeypatch):
    task, queries, query = task_of(classes=2), [], KNeighborsClassifier.kneighbors
    plan = plan_folds(task.y, np.arange(300), 300, 0, None)
    with monkeypatch.context() as patch:
        patch.setattr(knn, "WEIGHTINGS", (weights,))
        patch.setattr(knn, "weigh_features", lambda _: (np.arange(8), np.ones(8, dtype=np.float32)))
        patch.setattr(bench, "calibrate", lambda scores, truth, priors: (Calibration(1.0, np.zeros(2), priors), 0.0))
        patch.setattr(KNeighborsClassifier, "kneighbors", lambda *given: queries.append(1) or query(*given))
        curve = TABLE["knn"].tune(SharedFolds(task, plan, np.bincount(task.y) / 300, "accuracy", False, None)).curve
    assert len(queries) == len(plan.splits)
    for k, error in zip(curve["x"], curve["y"], strict=True):
        scores = cross_val_score(KNeighborsClassifier(k, weights=weights), task.features.scaled, task.y, cv=plan.splits)
        assert error == pytest.approx(1 - np.average(scores, weights=[len(test) for _, test in plan.splits]), abs=1e-4)


def test_the_lowest_error_by_k_is_the_score_of_the_trial():
    trial = fit(readings(400), "--algorithm", "knn")["trials"][0]
    assert min(trial["curve"]["y"]) == pytest.approx(1 - trial["score"], abs=2e-4)


def test_text_on_the_dual_solver_gives_one_answer_with_any_jobs():
    random = np.random.default_rng(0)
    y = random.integers(6, size=1_500)
    texts = [" ".join(f"w{word}x" for word in random.integers(own * 20, own * 20 + 400, 12)) for own in y]
    frame, answers = pd.DataFrame({"text": texts, "label": y}), []
    for jobs in (1, 2):
        assert fit(frame, "--algorithm", "linear-svc", "--jobs", jobs)["parameters"]["dual"]
        answers.append(predict(frame, "--probabilities"))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("classes", [2, 4])
def test_svc_from_plain_arrays_answers_as_scikit_learns_does(classes):
    task = task_of(classes=classes)
    learner = TABLE["svc"].fit(task, {"C": 3.0, "sharpness": 1.0})
    points = learner.points(task.features)
    scores = learner.decide(task.features)
    wins_every_duel = scores.max(axis=1) > 0
    expected = SVC(C=3, gamma=learner.gamma, tol=1e-2).fit(points, task.y).predict(points)
    assert wins_every_duel.mean() > 0.95
    assert (scores.argmax(axis=1) == expected)[wins_every_duel].all()


def test_many_classes_on_likely_support_vectors_match_a_fit_on_all_rows():
    task = task_of(3_200, 20, 2.0)
    ours = TABLE["linear-svc"].fit(task, {"C": 1.0, "splines": False, "term_weights": False}).decide(task.features)
    plain = LinearSVC(dual=False).fit(task.features.scaled, task.y).predict(task.features.scaled)
    assert (ours.argmax(axis=1) == plain).mean() > 0.97


def test_naive_bayes_on_a_table_is_gaussian_however_its_rows_arrive():
    task = task_of()
    first = Task(task.features.take(slice(0, 100)), task.y[:100], 3, 0, "ovr", Workers())
    learner = TABLE["naive-bayes"].fit(first, {"alpha": 1.0, "gaussian": True})
    learner = learner.continued(task.features.take(slice(100, 300)), task.y[100:])
    expected = GaussianNB(var_smoothing=0).fit(task.features.scaled.astype(float), task.y)
    np.testing.assert_allclose(learner.centres, expected.theta_, atol=1e-9)
    np.testing.assert_allclose(learner.variances, expected.var_, atol=1e-9)
    assert fit(fruit(), "--algorithm", "naive-bayes")["details"]["gaussian"]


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
def test_ten_classes_make_10_or_45_models(algorithm, multiclass, models):
    report = fit(EXAMPLES / "digits.csv", "--algorithm", algorithm, "--multiclass", multiclass)
    assert report["details"]["binary_models"] == models
    assert report["score"]["value"] > 0.82
    assert predict(EXAMPLES / "digits.csv", "--reasons", 1)[0]["reason_1"].startswith("p")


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
