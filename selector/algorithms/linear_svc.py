"""LinearSVC, with C by cross-validation."""

from dataclasses import replace

import numpy as np

from selector.algorithms.base import Algorithm, CrossValidation, Description, Parameters, Trial
from selector.algorithms.data import TrainingSet
from selector.algorithms.embeddings import SHARE, attempt_embeddings, has_embeddings
from selector.algorithms.feature_sets import MIN_SPLINE_ROWS, PLAIN
from selector.algorithms.interactions.trial import attempt_pairs, has_interactions, reusable_interactions
from selector.algorithms.liblinear import fit_linear_svc, suits_dual
from selector.algorithms.linear import TINY_NORM, describe_binary_models, mean_squared_norm
from selector.algorithms.search import Search, significant
from selector.messages import algorithms
from selector.messages.base import Message
from selector.messages.common import sentences
from selector.model.features.splines import Splines
from selector.model.features.terms import TermCounter
from selector.model.learners.linear import Linear
from selector.model.learners.multiclass import REST, binary_problems
from selector.util.workers import gen_batches

# Work is matrix entries times binary models.
_FULL_SEARCH_WORK = 1_500_000
_SAMPLE_WORK = 12_000_000
_PRIMAL_SAMPLE_WORK = 4_000_000  # that solver passes over the matrix several times as often
_SPLINE_WORK_FACTOR = 3
_MAX_COUNTED_MODELS = 30  # with more classes, each model learns from few of the rows
_MIN_JUDGED_ROWS = 2_000
_MIN_SAMPLE_ROWS = 1_000
_MIN_SAMPLE_ROWS_A_CLASS = 10
_MAX_CLASSES_BY_FOLD = 4  # with more, threads share out the binary models rather than the folds

_C_FACTOR = 4
_C_FACTOR_FOR_TEXT = 3
_C_STEPS = 4
_C_WITHOUT_TEXT = 32  # times the first
_DAMPED_TEXT_WEIGHT = 0.1
_CLOSE_SHORTFALL = 0.1
_C_FOR_FEW_TEXTS = 0.12  # times the root of the classes, since each model then has fewer positive rows
_C_FOR_MANY_MODELS = 4  # times the first
_C_WITH_EMBEDDINGS = 2  # times that of words, since the vectors of all texts are partly alike
_NAIVE_BAYES_SHARE = 0.25
_MAX_NAIVE_BAYES_CLASSES = 20  # with more it gains nothing
_CHUNK_MARGINS = 5_000_000


class LinearSvc(Algorithm):
    """Searches C, the weights of terms, embeddings and interactions, each only where it may help."""

    name = "linear-svc"
    learner = Linear
    supports_ovo = True
    supports_embeddings = True

    def tune(self, cv: CrossValidation) -> Trial:
        data = cv.data
        first_fold = cv.folds[0].train
        start: Parameters = {
            "C": significant(1 / mean_squared_norm(first_fold.matrix(PLAIN)), 1),
            "splines": len(data) >= MIN_SPLINE_ROWS and len(data.blocks[Splines].sources) > 0,
            "term_weights": False,
            "dual": suits_dual(data),
        }
        if data.has_few_texts and len(data.X[TermCounter]) == len(data.X.encoders.columns):
            C = significant(_C_FOR_FEW_TEXTS * data.n_classes**0.5, 1)
            return self._untuned(cv, start | {"C": C}, algorithms.UntunedOnFewTexts())
        if data.has_many_models:
            C = significant(_C_FOR_MANY_MODELS * start["C"], 1)
            return self._untuned(cv, start | {"C": C, "splines": False}, algorithms.UntunedWithManyModels())
        search = Search(fit_linear_svc, cv, _sample_rows(cv, start), in_turn=data.n_classes > _MAX_CLASSES_BY_FOLD)
        search.attempt(start)
        if 0 < len(data.X[TermCounter]) < len(data.X.encoders.columns):
            _try_less_text(search, start)
        if data.is_text:
            search.attempt(start | {"term_weights": True})
        if _can_judge_text_options(search):
            _try_text_length(search)
        factor = _C_FACTOR_FOR_TEXT if data.is_text else _C_FACTOR
        search.climb("C", factor, _C_STEPS)
        if _can_judge_text_options(search):
            _try_naive_bayes(search)
        attempt_embeddings(search)
        if SHARE in search.best.parameters:
            search.climb("C", factor, _C_STEPS)
        if search.has_room_to_gain and has_interactions(cv):
            attempt_pairs(search)
            if "pairs" in search.best.parameters:
                search.climb("C", factor, _C_STEPS, down_first=True)
            search.keep_if_clear_gain("pairs")
        trial = search.finish(self.name, "C")
        trial.interactions = reusable_interactions(cv, trial)
        return trial

    def _untuned(self, cv: CrossValidation, parameters: Parameters, why: Message) -> Trial:
        in_turn = cv.data.n_classes > _MAX_CLASSES_BY_FOLD
        search = Search(fit_linear_svc, cv, in_turn=in_turn, has_few_rows=cv.data.has_few_texts)
        search.attempt(parameters)
        attempt_embeddings(search, {"C": _C_WITH_EMBEDDINGS * parameters["C"]})
        trial = search.finish(self.name, "C")
        trial.notes.append(why)
        return trial

    def refit(self, data: TrainingSet, trial: Trial) -> tuple[Linear, Description]:
        learner = fit_linear_svc(replace(data, interactions=trial.interactions), trial.parameters)
        width = float(np.median(2 / np.maximum(np.linalg.norm(learner.state.coef, axis=0), TINY_NORM)))
        support = _count_support_vectors(learner, data)
        description = describe_binary_models(learner)
        description.details |= {"margin_width": significant(width, 4), "support_vectors": support}
        margin = algorithms.MedianMarginWidth(width=width) if data.n_models > 1 else algorithms.MarginWidth(width=width)
        description.lines.append(sentences(margin, algorithms.SupportVectorCount(n_vectors=support, n_rows=len(data))))
        return learner, description


def _work(train: TrainingSet, has_splines: bool) -> int:
    n_models = min(train.n_models, _MAX_COUNTED_MODELS)
    return int(train.matrix(PLAIN).size) * n_models * (_SPLINE_WORK_FACTOR if has_splines else 1)


def _sample_rows(cv: CrossValidation, start: Parameters) -> int | None:
    """How many rows of the first fold to compare settings on, or None to use all folds."""
    first_fold = cv.folds[0].train
    work = _work(first_fold, start["splines"] and not cv.data.is_text)
    # With several labels a row, one fold judges each candidate on every label of each row.
    n_judged = len(cv.data) if cv.data.Y is None else cv.data.Y.nnz
    if work <= _FULL_SEARCH_WORK or n_judged < _MIN_JUDGED_ROWS:
        return None
    budget = _SAMPLE_WORK if start["dual"] else _PRIMAL_SAMPLE_WORK
    affordable = len(first_fold) * budget // work
    return max(affordable, _MIN_SAMPLE_ROWS, _MIN_SAMPLE_ROWS_A_CLASS * cv.data.n_classes)


def _try_less_text(search: Search, start: Parameters) -> None:
    """A text that says little must not drown the columns beside it.

    Damping it is slow to fit, so first see whether those columns come close without it.
    """
    without_text = start | {"C": _C_WITHOUT_TEXT * start["C"], "text_weight": 0, "dual": False}
    search.attempt(without_text)
    if search.shortfall(without_text) < _CLOSE_SHORTFALL:
        search.attempt(without_text | {"text_weight": _DAMPED_TEXT_WEIGHT})


def _can_judge_text_options(search: Search) -> bool:
    """A text's length and the weights of Naive Bayes help on some data only, and few rows would choose by luck."""
    data = search.cv.data
    is_by_words = data.is_text and not has_embeddings(data) and "text_weight" not in search.best.parameters
    return is_by_words and data.Y is None and len(data) >= _MIN_JUDGED_ROWS


def _try_text_length(search: Search) -> None:
    search.attempt(search.best.parameters | {"text_length": True})
    search.keep_if_clear_gain("text_length")


def _try_naive_bayes(search: Search) -> None:
    data = search.cv.data
    if data.multiclass != "ovr" or data.n_classes > _MAX_NAIVE_BAYES_CLASSES:
        return
    search.attempt(search.best.parameters | {"naive_bayes_share": _NAIVE_BAYES_SHARE})
    search.keep_if_clear_gain("naive_bayes_share")
    if "naive_bayes_share" in search.best.parameters:
        search.climb("C", _C_FACTOR_FOR_TEXT, _C_STEPS)


def _count_support_vectors(learner: Linear, data: TrainingSet) -> int:
    positive, negative = np.array(binary_problems(data.n_classes, data.multiclass)).T
    count = 0
    for rows in gen_batches(len(data), _CHUNK_MARGINS // len(positive)):
        y = data.y[rows, None]
        margins = learner.margins(data.X.take(rows))
        is_positive = y == positive if data.Y is None else data.Y[rows].toarray()
        is_negative = (y == negative) | ((negative == REST) & ~is_positive)
        is_inside = (is_positive & (margins <= 1)) | (is_negative & (margins >= -1))
        count += int(is_inside.any(axis=1).sum())
    return count
