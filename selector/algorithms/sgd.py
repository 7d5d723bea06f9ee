"""SGDClassifier on shuffled rows, averaged, in epochs until the held-out rows stop improving."""

import operator
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from selector.algorithms import hard_negatives
from selector.algorithms.base import Algorithm, CrossValidation, Description, Parameters, Trial
from selector.algorithms.data import EPOCH_SEED_STEP, Epoch, Fold, Targets, TrainingSet
from selector.algorithms.embeddings import attempt_embeddings, with_share
from selector.algorithms.feature_sets import MIN_SPLINE_ROWS, PLAIN, WITH_BIN_PAIRS, WITH_SPLINES
from selector.algorithms.interactions.trial import attempt_pairs, has_interactions, reusable_interactions, with_pairs
from selector.algorithms.linear import describe_binary_models, make_linear, mean_squared_norm
from selector.algorithms.search import Search, selection_score, significant
from selector.algorithms.sgd_pass import SgdPass
from selector.messages import algorithms
from selector.messages.base import Message
from selector.messages.common import MetricName, sentences
from selector.model.features.base import Encoded
from selector.model.features.union import FeatureUnion
from selector.model.learners.base import Learner
from selector.model.learners.linear import Linear, SgdSettings
from selector.options import usable_cores
from selector.report import Curve
from selector.util.workers import Workers

_FEATURE_SETS = {"plain": PLAIN, "curved": WITH_SPLINES, "crossed": WITH_BIN_PAIRS}  # by their names in the report
_MIN_BIN_PAIR_ROWS = 20_000
_MAX_TUNING_ROWS = 40_000
_MIN_TUNING_ROWS = 5_000
_MAX_TUNING_SCORES = 400_000
_ALPHA_TIMES_ROWS = 0.02
_HINGE_RATE = 0.2  # of that under the log loss, whose gradient is less steep
_TUNING_EPOCHS = 2
_PROBED_EPOCHS = 5
_MAX_EPOCHS = 20
_MIN_RELATIVE_GAIN = 0.004  # of the log loss, for another epoch
_MIN_GAIN = 3e-4
# Of what the second half of a long epoch gained: the same rows again teach less than new ones, and take long.
_WORTH_OF_A_LONG_EPOCH = 1 / 8
_FEW_LEFT_OUT = 0.08  # of all rows: too few to read the whole file again for


def _settings(parameters: Parameters) -> SgdSettings:
    return SgdSettings(parameters["loss"], parameters["alpha"], parameters["rate"], parameters["epochs"])


def _features(data: TrainingSet, parameters: Parameters) -> FeatureUnion:
    return with_share(with_pairs(data, parameters), parameters).features(_FEATURE_SETS[parameters["features"]])


def _run_epoch(data: TrainingSet, parameters: Parameters, weights: np.ndarray | None, number: int) -> Epoch:
    features = _features(data, parameters)
    one_pass = SgdPass(_settings(parameters), features, data.n_classes, data.multiclass, data.workers.local, number)
    if weights is None:
        weights = one_pass.zeros(features.width)
    if data.stream:
        return data.stream.epoch(replace(one_pass, rows_come_shuffled=True), weights, number)
    return Epoch(one_pass(weights, data.X, data.targets, data.seed + EPOCH_SEED_STEP * number))


def _learner(data: TrainingSet, parameters: Parameters, weights: np.ndarray) -> Linear:
    return make_linear(data, _features(data, parameters), weights, _settings(parameters))


def _fit(data: TrainingSet, parameters: Parameters) -> Linear:
    weights = _run_epoch(data, parameters, None, 0).weights
    for number in range(1, parameters["epochs"]):
        weights = _run_epoch(data, parameters, weights, number).weights
    return _learner(data, parameters, weights)


def _class_scores(fold: Fold, parameters: Parameters, weights: np.ndarray) -> np.ndarray:
    state = Linear.State(weights[:-1], weights[-1], fold.train.multiclass, means=np.zeros(0))
    features = _features(fold.train, parameters)
    return Linear(state, features, fold.train.n_classes).decision_function(fold.X_test)


def _next_epoch(parameters: Parameters, before: list[Epoch], number: int, fold: Fold) -> tuple[Epoch, np.ndarray]:
    epoch = _run_epoch(fold.train, parameters, before[fold.number].weights if before else None, number)
    return epoch, _class_scores(fold, parameters, epoch.weights)


def _with_pairs_if_better(search: Search) -> Parameters:
    """The cells of a grid fill slowly, so they are tried on all the rows in memory, and with longer steps."""
    cv = search.cv
    plain = search.best.parameters
    if not has_interactions(cv):
        return plain
    if search.sample:
        search = Search(_fit, cv, len(cv.folds[0].train))
        search.attempt(plain | {"epochs": 1})
    attempt_pairs(search)
    if "pairs" in search.best.parameters:
        search.climb("rate", factor=3, steps=3)
    search.keep_if_clear_gain("pairs")
    return search.best.parameters


def _cost_of_stopping(cv: CrossValidation, parameters: Parameters, curve: Curve) -> Message:
    """After one epoch there is no curve to go by, so a small sample is taken through several."""
    scores = curve["y"]
    if len(scores) > 1:
        return algorithms.StoppedAfterEpochs(n_epochs=len(scores), metric=cv.metric, change=scores[-1] - scores[-2])
    fold = cv.folds[0]
    sample = fold.train.sample(_MIN_TUNING_ROWS)

    def score_after(n_epochs: int) -> float:
        learner = _fit(sample, parameters | {"epochs": n_epochs})
        return cv.score([learner.decision_function(fold.X_test)]).score

    first = score_after(1)
    change = score_after(_PROBED_EPOCHS) - first
    return algorithms.StoppedAfterOneEpoch(n_rows=len(sample), n_epochs=_PROBED_EPOCHS, metric=cv.metric, change=change)


def _feature_set_for(n_rows: int) -> str:
    if n_rows >= _MIN_BIN_PAIR_ROWS:
        return "crossed"
    return "curved" if n_rows >= MIN_SPLINE_ROWS else "plain"


def _tune_rate(search: Search) -> None:
    data = search.cv.data
    features = _feature_set_for(len(data))
    norm = mean_squared_norm((search.sample or data).matrix(_FEATURE_SETS[features]))
    start = {"features": features, "alpha": significant(_ALPHA_TIMES_ROWS / len(data), 1), "epochs": _TUNING_EPOCHS}
    if data.Y is not None and data.n_classes >= hard_negatives.MIN_LABELS:
        search.attempt(start | {"loss": "modified_huber", "rate": significant(_HINGE_RATE / norm, 1)})
    else:
        search.attempt(start | {"loss": "log_loss", "rate": significant(1 / norm, 1)})
    search.climb("rate", factor=3, steps=0 if data.has_many_models else 2)


class Sgd(Algorithm):
    """Tunes the step size on a sample, and then runs epochs while the held-out rows gain."""

    name = "sgd"
    learner = Linear
    supports_ovo = True
    supports_embeddings = True
    can_stream = True
    can_update = True

    def tune(self, cv: CrossValidation) -> Trial:
        parameters, notes = self._search(cv)
        trial = self._stop_early(cv, parameters)
        trial.interactions = reusable_interactions(cv, trial, must=trial.warm_start is not None)
        trial.notes += notes
        return trial

    def _search(self, cv: CrossValidation) -> tuple[Parameters, list[Message]]:
        """All settings but the epochs, and any note on how they were found."""
        n_rows = len(cv.data)
        sample_rows = int(np.clip(_MAX_TUNING_SCORES // cv.data.n_classes, _MIN_TUNING_ROWS, _MAX_TUNING_ROWS))
        search = Search(_fit, cv, sample_rows if n_rows > _MAX_TUNING_ROWS or cv.data.stream else None)
        if search.sample and cv.data.n_models == 1:  # each step then keeps only one core busy
            steps = [partial(_tune_rate, search), partial(has_interactions, cv)]
            cv.data.workers.local.map(operator.call, steps)
        else:
            _tune_rate(search)
        attempt_embeddings(search)
        notes: list[Message] = [algorithms.StepSizeFromSample(n_rows=len(search.sample))] if search.sample else []
        return _with_pairs_if_better(search), notes

    def _stop_early(self, cv: CrossValidation, parameters: Parameters) -> Trial:
        curve: Curve = {
            "x_name": algorithms.EpochAxis(),
            "y_name": MetricName(metric=cv.metric),
            "x": [],
            "y": [],
            "chosen": 1,
        }
        can_warm_start = len(cv.folds) == 1 and cv.folds[0].train.n_classes == cv.data.n_classes
        epochs: list[Epoch] = []
        best: Trial | None = None
        for number in range(_MAX_EPOCHS):
            by_fold = cv.each_fold(partial(_next_epoch, parameters, epochs, number))
            epochs = [epoch for epoch, _ in by_fold]
            result = cv.score([scores for _, scores in by_fold])
            curve["x"].append(number + 1)
            curve["y"].append(round(result.score, 4))
            gain = np.inf if best is None else best.result.log_loss - result.log_loss
            if best is None and len(epochs) == 1 and epochs[0].halfway is not None:
                halfway = cv.score([_class_scores(cv.folds[0], parameters, epochs[0].halfway)])
                # A rise means noise, which a slower epoch would settle.
                gain = _WORTH_OF_A_LONG_EPOCH * abs(halfway.log_loss - result.log_loss)
            if best is None or selection_score(result) > selection_score(best.result):
                curve["chosen"] = number + 1
                best = Trial(self.name, parameters | {"epochs": number + 1}, result, curve)
                best.warm_start = (epochs[0], cv.folds[0].X_test, cv.folds[0].y_test) if can_warm_start else None
            assert best is not None
            if gain < max(_MIN_RELATIVE_GAIN * result.log_loss, _MIN_GAIN):
                break
            if cv.out_of_time():
                best.cost_of_stopping = _cost_of_stopping(cv, parameters, curve)
                break
        assert best is not None
        return best

    def refit(self, data: TrainingSet, trial: Trial) -> tuple[Linear, Description]:
        loss = trial.parameters["loss"]
        epochs = trial.parameters["epochs"]
        line: Message = algorithms.SgdEpochs(n_epochs=epochs, loss=loss)
        data = replace(data, interactions=trial.interactions)
        if trial.warm_start is None:
            learner = _fit(data, trial.parameters)
        else:
            weights, how = _learn_held_out(data, trial.parameters, *trial.warm_start)
            learner = _learner(data.sample(_MAX_TUNING_ROWS), trial.parameters, weights)
            line = sentences(line, how)
        description = describe_binary_models(learner)
        return learner, Description(description.details | {"loss": loss, "epochs": epochs}, [line, *description.lines])

    def resume(self, learner: Learner, n_rows: int, seed: int) -> "_RunningAverage | None":
        if not isinstance(learner, Linear) or not learner.state.sgd:
            return None
        sgd = learner.state.sgd
        one_pass = SgdPass(
            sgd, learner.features, learner.n_classes, learner.state.multiclass, Workers(usable_cores()), sgd.epochs
        )
        return _RunningAverage(learner, one_pass, n_rows, seed)


def _learn_held_out(
    data: TrainingSet, parameters: Parameters, start: Epoch, X_test: Encoded, y_test: Targets
) -> tuple[np.ndarray, Message]:
    if start.left_out > _FEW_LEFT_OUT:
        weights = _run_epoch(data, parameters, start.weights, parameters["epochs"]).weights
        return weights, algorithms.OneMoreEpoch()
    held_out = replace(data, X=X_test, stream=None)
    held_out = replace(held_out, y=y_test) if data.Y is None else replace(held_out, Y=y_test)
    moved = _run_epoch(held_out, parameters, start.weights, parameters["epochs"]).weights
    weights = start.weights + start.left_out * (moved - start.weights)
    return weights, algorithms.HeldOutLearnedLast()


class _RunningAverage:
    """The model is an average over all rows so far, so a few new ones cannot undo what many taught."""

    def __init__(self, learner: Linear, one_pass: SgdPass, n_rows: int, seed: int) -> None:
        self.learner = learner
        self.one_pass = one_pass
        self.n_rows = n_rows
        self.seed = seed
        self.latest = self.average = np.vstack([learner.state.coef, learner.state.intercept])

    def partial_fit(self, X: Encoded, y: Targets) -> None:
        self.n_rows += len(X)
        self.latest = self.one_pass(self.latest, X, y, self.seed + self.n_rows)
        share = np.float32(len(X) / self.n_rows)
        self.average = (1 - share) * self.average + share * self.latest
        state = msgspec.structs.replace(self.learner.state, coef=self.average[:-1], intercept=self.average[-1])
        self.learner = Linear(state, self.learner.features, self.learner.n_classes)
