"""Interactions as a candidate: sought inside each fold, and kept only if they gain on the held-out rows."""

from dataclasses import replace

from selector.algorithms.base import CrossValidation, Parameters, Trial
from selector.algorithms.data import TrainingSet
from selector.algorithms.interactions.rounds import find_interactions
from selector.algorithms.search import Search
from selector.model.features.interactions import Interactions

_ENOUGH_ROWS = 5_000


def _seek(data: TrainingSet) -> Interactions:
    return data.interactions or Interactions(Interactions.State(find_interactions(data)), data.X.encoders)


def with_pairs(data: TrainingSet, parameters: Parameters) -> TrainingSet:
    """With the interactions of these rows among its blocks, if the parameters ask for them."""
    if not parameters.get("pairs"):
        return data
    data.interactions = _seek(data)
    return replace(data, blocks={**data.blocks, Interactions: data.interactions})


def has_interactions(cv: CrossValidation) -> bool:
    """Whether the first fold shows any. The others are not searched unless it does."""
    if cv.data.has_many_models or cv.out_of_time():
        return False
    first = cv.folds[0].train
    first.interactions = _seek(first)
    return bool(first.interactions.state.grids)


def attempt_pairs(search: Search) -> None:
    """Try the best candidate so far, with the interactions that each fold finds for itself."""
    if search.sample:
        search.sample.interactions = search.cv.folds[0].train.interactions
    search.attempt_if_promising(search.best.parameters | {"pairs": True})


def reusable_interactions(cv: CrossValidation, trial: Trial, must: bool = False) -> Interactions | None:
    """A large fold has found what all rows would show."""
    first = cv.folds[0].train
    return first.interactions if trial.parameters.get("pairs") and (must or len(first) >= _ENOUGH_ROWS) else None
