"""What Naive Bayes lends to a linear SVM on text, after Wang and Manning (2012): scales for terms, and weights."""

import numpy as np
from scipy import sparse

from selector.algorithms.data import TrainingSet
from selector.model.features.counting import document_frequency

_MIN_LOG_RATIO = 0.1  # so that no term drops out
_SMOOTHING = 0.3  # of an average entry
_TINY = 1e-9


def log_count_ratios(inside: np.ndarray, totals: np.ndarray, first_term: int) -> np.ndarray:
    """As in NBSVM: a term's scale is the root of its Naive Bayes log-count ratio. Other features keep theirs."""
    ratio = (inside + 1) / (totals - inside + 1)
    ratio *= (totals.sum() - inside.sum() + len(totals)) / (inside.sum() + len(totals))
    scale = np.abs(np.log(ratio)) + _MIN_LOG_RATIO
    scale /= max(np.average(scale[first_term:], weights=totals[first_term:] + _TINY), _TINY)
    scale[:first_term] = 1
    return np.sqrt(scale)


def _naive_bayes_weights(matrix: sparse.csr_array, data: TrainingSet, first_term: int) -> np.ndarray:
    """Terms by binary models: the log probability of each term in a class, less the mean of all classes."""
    from sklearn.naive_bayes import MultinomialNB

    terms = matrix[:, first_term:]
    model = MultinomialNB(alpha=_SMOOTHING * terms.data.mean()).fit(terms, data.y, data.X.sample_weight)
    weights = (model.feature_log_prob_ - model.feature_log_prob_.mean(axis=0)).T
    # A term that these rows lack would be given to the class with the least text.
    weights[document_frequency(terms) == 0] = 0
    return weights[:, -data.n_models :]


def interpolate(
    weights: np.ndarray, matrix: sparse.csr_array, data: TrainingSet, first_term: int, share: float
) -> np.ndarray:
    """Give Naive Bayes a `share` of the SVM's `weights`, once its scores are scaled to spread as far."""
    of_naive_bayes = np.zeros_like(weights)
    of_naive_bayes[first_term:-1] = _naive_bayes_weights(matrix, data, first_term)
    svm_spread = (matrix @ weights[:-1]).std(axis=0).mean()
    naive_bayes_spread = (matrix @ of_naive_bayes[:-1]).std(axis=0).mean()
    of_naive_bayes *= svm_spread / max(naive_bayes_spread, _TINY)
    return (1 - share) * weights + share * of_naive_bayes
