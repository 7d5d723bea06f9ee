"""A saved model answers from plain arrays, and must agree with the library that fitted it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.svm import SVC, LinearSVC
from support import fit, fruit, messages, training_set

from selector.algorithms import distance, knn
from selector.algorithms.boosted_trees import boost
from selector.algorithms.feature_sets import NARROW
from selector.algorithms.forest import feature_importances, fit_forest
from selector.algorithms.liblinear import fit_linear_svc
from selector.algorithms.naive_bayes import fit_naive_bayes
from selector.algorithms.registry import ALGORITHMS
from selector.algorithms.svc import fit_svc
from selector.model.calibration import Calibration
from selector.model.features.numbers import NumberScaler
from selector.model.learners.trees import Trees
from selector.training.data.folds import stratified_splits
from selector.training.selection import cross_validation, decision_rule
from selector.util.workers import Workers


def numbers(rows=300, classes=3, separation=1.0):
    X, y = make_classification(
        rows, 8, n_informative=6, n_classes=classes, n_clusters_per_class=1, class_sep=separation, random_state=0
    )
    return training_set(y, numbers=X.T)


def texts():
    frame = messages(200, flipped=0.1)
    return training_set((frame["label"] == "billing").to_numpy(int), texts=[frame["message"]])


@pytest.mark.parametrize("weights", knn.WEIGHTS)
def test_one_query_a_fold_scores_every_k_as_plain_cross_validation_does(weights, monkeypatch):
    data, queries, query = numbers(classes=2), [], NearestNeighbors.kneighbors
    splits = stratified_splits(data.y, np.arange(300), 300, 0, None)
    with monkeypatch.context() as patch:
        patch.setattr(knn, "WEIGHTS", (weights,))
        patch.setattr(distance, "select_features", lambda _: (np.arange(8), np.ones(8, dtype=np.float32)))
        patch.setattr(decision_rule, "calibrate", lambda *_: (Calibration(1.0, np.zeros(2)), 0.0))
        patch.setattr(NearestNeighbors, "kneighbors", lambda *given: queries.append(1) or query(*given))
        cv = cross_validation.SharedFolds(data, splits, np.bincount(data.y) / 300, "accuracy")
        curve = ALGORITHMS["knn"].tune(cv).curve
    assert len(queries) == len(splits.pairs)
    for k, error in zip(curve["x"], curve["y"], strict=True):
        scores = cross_val_score(
            KNeighborsClassifier(k, weights=weights), data.X[NumberScaler], data.y, cv=splits.pairs
        )
        assert error == pytest.approx(1 - np.average(scores, weights=[len(test) for _, test in splits.pairs]), abs=1e-4)


@pytest.mark.parametrize("classes", [2, 4])
def test_svc(classes):
    data = numbers(classes=classes)
    learner = fit_svc(data, {"C": 3.0, "sharpness": 1.0})
    points, scores = learner.points(data.X), learner.decision_function(data.X)
    wins_every_pair = scores.max(axis=1) > 0
    expected = SVC(C=3, gamma=learner.state.gamma, tol=1e-2).fit(points, data.y).predict(points)
    assert wins_every_pair.mean() > 0.95
    assert (scores.argmax(axis=1) == expected)[wins_every_pair].all()


def test_many_classes_on_a_working_set_match_a_fit_on_all_rows():
    data = numbers(3_200, 20, 2.0)
    learner = fit_linear_svc(data, {"C": 1.0, "splines": False, "term_weights": False, "dual": False})
    plain = LinearSVC(dual=False).fit(data.X[NumberScaler], data.y).predict(data.X[NumberScaler])
    assert (learner.decision_function(data.X).argmax(axis=1) == plain).mean() > 0.97


@pytest.mark.parametrize("n_classes", [2, 3])
def test_linear_svc_with_all_its_weights_from_naive_bayes_scores_as_that_does(n_classes):
    y = np.arange(120) % n_classes
    data = training_set(y, texts=[messages(120)["message"]])
    parameters = {"C": 1.0, "splines": False, "term_weights": False, "dual": True, "naive_bayes_share": 1.0}
    learner = fit_linear_svc(data, parameters)
    matrix = learner.features.transform(data.X)
    naive_bayes = MultinomialNB(alpha=0.3 * matrix.data.mean()).fit(matrix, y)
    ours = np.diff(learner.decision_function(data.X)).ravel()
    theirs = np.diff(naive_bayes.predict_joint_log_proba(matrix)).ravel()
    assert np.corrcoef(ours, theirs)[0, 1] > 0.9999


def test_naive_bayes_on_a_table_is_gaussian_however_its_rows_arrive():
    data = numbers()
    first = fit_naive_bayes(replace(data, X=data.X.take(slice(100)), y=data.y[:100]), {"alpha": 1.0, "gaussian": True})
    continued = ALGORITHMS["naive-bayes"].resume(first, 100, 0)
    continued.partial_fit(data.X.take(slice(100, 300)), data.y[100:])
    expected = GaussianNB(var_smoothing=0).fit(data.X[NumberScaler].astype(float), data.y)
    np.testing.assert_allclose(continued.learner.state.theta, expected.theta_, atol=1e-9)
    np.testing.assert_allclose(continued.learner.state.var, expected.var_, atol=1e-9)
    expected.var_ += 0.01
    ours = softmax(continued.learner.joint_log_likelihood(data.X), axis=1)
    np.testing.assert_allclose(ours, expected.predict_proba(data.X[NumberScaler]), atol=1e-6)
    assert fit(fruit(), "--algorithm", "naive-bayes")["details"]["gaussian"]


def test_naive_bayes_on_text_is_multinomial():
    data = texts()
    learner = fit_naive_bayes(data, {"alpha": 0.5, "gaussian": False})
    matrix = learner.features.transform(data.X)
    expected = MultinomialNB(alpha=0.5).fit(matrix, data.y).predict_proba(matrix)
    np.testing.assert_allclose(softmax(learner.joint_log_likelihood(data.X), axis=1), expected, atol=1e-4)


@pytest.mark.parametrize(
    "make", [lambda: numbers(classes=2), lambda: numbers(classes=4), texts, lambda: numbers(4, 2)], ids=range(4)
)
def test_trees_walked_in_numpy_score_and_explain_as_lightgbm_does(make):
    data = make()
    booster = boost(data, {"leaves": 31, "rate": 0.1, "rounds": 30, "random_splits": False})
    learner = Trees(Trees.State(booster.model_to_string()), data.features(NARROW), data.n_classes)
    matrix = data.matrix(NARROW)
    matrix = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    scores, expected = learner.decision_function(data.X), booster.predict(matrix, raw_score=True)
    np.testing.assert_allclose(np.diff(scores)[:, 0] if data.n_classes == 2 else scores, expected, atol=1e-12)

    found = learner.contributions(data.X, np.ones(len(data), dtype=int))
    shap = booster.predict(matrix, pred_contrib=True).reshape(len(data), -1, matrix.shape[1] + 1)[:, :, :-1].sum(axis=2)
    lead = shap[:, 0] if data.n_classes == 2 else shap[:, 1] - np.delete(shap, 1, axis=1).mean(axis=1)
    totals = found.columns.sum(axis=1) + sum(terms.sum(axis=1) for terms in found.terms)
    np.testing.assert_allclose(totals, lead, atol=1e-5)


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_array])
def test_the_forest_is_that_of_extra_trees(as_matrix):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 6)).round()
    y = (X[:, 0] + X[:, 1] * X[:, 2] > 0).astype(int)
    settings = {"max_features": 3, "min_samples_leaf": 2}
    theirs = ExtraTreesClassifier(7, random_state=5, **settings).fit(as_matrix(X), y)
    ours = fit_forest(as_matrix(X), y, None, 7, 5, Workers(2), **settings)
    np.testing.assert_array_equal(feature_importances(ours), theirs.feature_importances_)
