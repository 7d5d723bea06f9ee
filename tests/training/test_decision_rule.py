"""How the rule that turns probabilities into labels is chosen."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import balanced_accuracy_score, f1_score

from selector.model.calibration import Calibration
from selector.model.decision import DecisionRule
from selector.scoring.metrics import expected_score
from selector.training.selection.decision_rule import HeldOutScores

POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
AS_THEY_ARE = Calibration(1.0, np.zeros(2))


def macro_f1(y, predicted, sample_weight=None):
    return f1_score(y, predicted, average="macro", sample_weight=sample_weight)


@pytest.mark.parametrize(("metric", "theirs"), [("f1-macro", macro_f1), ("balanced-accuracy", balanced_accuracy_score)])
@given(seed=st.integers(0, 1_000))
def test_an_expected_score_counts_each_row_once_for_each_class(metric, theirs, seed):
    random = np.random.default_rng(seed)
    probabilities = random.dirichlet(np.ones(3), 20)
    predicted = random.integers(3, size=20)
    weights = random.uniform(0.5, 2, 20)
    shares = (probabilities * weights[:, None]).ravel()
    spelled_out = theirs(np.tile(np.arange(3), 20), predicted.repeat(3), sample_weight=shares)
    assert expected_score(metric, probabilities, predicted, weights) == pytest.approx(spelled_out)


def true_scores(rows, seed):
    """Log-odds that are exactly right, for a class of about one row in five."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(-2.5, 2.5, rows)
    return np.column_stack([np.zeros(rows), log_odds]), (random.random(rows) < expit(log_odds)).astype(int)


def test_the_rule_from_few_rows_does_better_on_new_ones_than_the_rule_that_suits_those_rows_best():
    new_scores, new_y = true_scores(100_000, 0)
    priors = np.bincount(new_y) / len(new_y)
    rules = [DecisionRule(priors, power) for power in POWERS]
    on_new_rows = [macro_f1(new_y, rule.choose(AS_THEY_ARE.predict_proba(new_scores))) for rule in rules]
    gains = []
    for seed in range(1, 41):
        scores, y = true_scores(150, seed)
        result, predictions = HeldOutScores(scores, y, None, priors, "f1-macro").best_of(POWERS, AS_THEY_ARE, 0.0)
        in_hindsight = np.argmax([macro_f1(y, predicted) for predicted in predictions])
        gains.append(on_new_rows[POWERS.index(result.decision.prior_power)] - on_new_rows[in_hindsight])
    assert np.mean(gains) > 0.001
