"""The contract between an algorithm and the training code."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from scipy import sparse

from selector.algorithms.multiclass import binary_problems
from selector.model.features.encoder import Features, View
from selector.options import Multiclass
from selector.report import Curve
from selector.workers import Workers

Parameters = dict[str, Any]


class Step(Protocol):
    @property
    def view(self) -> View: ...

    def __call__(self, weights: np.ndarray, features: Features, y: np.ndarray, seed: int) -> np.ndarray: ...


@dataclass
class Epoch:
    weights: np.ndarray
    halfway: np.ndarray | None = None  # of a very long epoch: the weights had it ended half way
    missed: float = 1.0  # at most this share of all rows was left out


class Feed(Protocol):
    """Training rows that are not in memory."""

    def sweep(self, step: Step, weights: np.ndarray, turn: int) -> Epoch:
        """One pass: `step` on every shard of rows, and the results averaged."""


@dataclass
class Task:
    """Rows to learn from. Every class from 0 to `classes - 1` occurs in them."""

    features: Features
    y: np.ndarray
    classes: int
    seed: int
    multiclass: Multiclass
    workers: Workers
    feed: Feed | None = None  # all the rows, when `features` is a sample

    @property
    def problems(self) -> list[tuple[int, int]]:
        return binary_problems(self.classes, self.multiclass)

    def sample(self, most: int) -> "Task":
        """About `most` rows, with a few of every class."""
        if len(self.y) <= most:
            return replace(self, feed=None)
        order = np.random.default_rng(self.seed).permutation(len(self.y))
        by_class = order[np.argsort(self.y[order], kind="stable")]
        rank = np.arange(len(order)) - np.searchsorted(self.y[by_class], self.y[by_class])
        rows = np.union1d(order[:most], by_class[rank < np.clip(most // (10 * self.classes), 1, 20)])
        return replace(self, features=self.features.take(rows), y=self.y[rows], feed=None)


@dataclass
class Fold:
    number: int
    train: Task
    test: Features
    truth: np.ndarray
    present: np.ndarray  # the real class behind each of `train`'s

    def widen(self, scores: np.ndarray, classes: int) -> np.ndarray:
        """Give the classes that this fold could not learn each row's lowest score."""
        if len(self.present) == classes:
            return scores
        wide = np.repeat(scores.min(axis=1, keepdims=True) - 1e-3, classes, axis=1)
        wide[:, self.present] = scores
        return wide


@dataclass
class Outcome:
    """A candidate's held-out results."""

    score: float
    loss: float  # log loss once calibrated: steadier than the score on few rows
    scores: np.ndarray
    predicted: np.ndarray
    calibration: Any


@dataclass
class Trial:
    algorithm: str
    parameters: Parameters
    outcome: Outcome
    curve: Curve | None = None
    notes: list[str] = field(default_factory=list)
    start: Any = None  # what the final fit may continue from
    members: list["Trial"] = field(default_factory=list)  # of a blend
    factors: list[float] = field(default_factory=list)  # what each member's class scores are multiplied by

    def afresh(self) -> "Trial":
        """This trial without anything learned from particular rows."""
        return replace(self, start=None, members=[member.afresh() for member in self.members])


class Bench(Protocol):
    """The shared folds, and the judge of every candidate."""

    whole: Task
    folds: list[Fold]
    is_text: bool
    has_copies: bool  # identical rows were kept in one fold, so no fold shows what a twin is worth
    metric_title: str
    trials: dict[str, Trial]

    def judge(self, scores: Sequence[np.ndarray]) -> Outcome:
        """Judge class scores for the held-out rows of the first `len(scores)` folds."""

    def out_of_time(self) -> bool: ...

    def each_fold(self, work: Callable[[Fold], Any], inside: bool = False) -> list[Any]:
        """Run `work` on the folds side by side, or in turn if it shares out its own work `inside`."""


@dataclass
class Effects:
    """How far each column, and each term of each text, pushes rows towards given classes."""

    columns: np.ndarray
    terms: list[sparse.csr_array] = field(default_factory=list)  # empty: texts count as whole columns


@dataclass
class Learner(ABC):
    """A fitted model. Its fields are plain data and are what the model file holds."""

    kind: ClassVar[str]

    @abstractmethod
    def decide(self, features: Features) -> np.ndarray:
        """A score for each row and class; calibration turns them into probabilities."""

    @abstractmethod
    def effects(self, features: Features, classes: np.ndarray) -> Effects: ...

    def influence(self, features: Features, y: np.ndarray) -> Effects:
        """Effects on labelled rows, only to rank columns and words; it may be rougher, to be quick."""
        return self.effects(features, y)

    def state(self) -> dict[str, Any]:
        return {"kind": self.kind} | {one.name: getattr(self, one.name) for one in fields(self)}

    @classmethod
    def restore(cls, state: dict[str, Any], restore_any: Callable[[dict[str, Any]], "Learner"]) -> Self:
        return cls(**{name: value for name, value in state.items() if name != "kind"})


@dataclass
class Description:
    details: dict[str, Any] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)


class Algorithm(ABC):
    name: ClassVar[str]

    def objection(self, bench: Bench, forced: bool) -> str | None:
        """Why this algorithm should not run on this data, if so."""
        return None

    @abstractmethod
    def tune(self, bench: Bench) -> Trial: ...

    @abstractmethod
    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        """Fit on all of `task` as the trial found best, and say what `explain` adds for this algorithm."""


class SingleAlgorithm(Algorithm):
    """An algorithm that parameters alone describe, which a blend is not."""

    @abstractmethod
    def fit(self, task: Task, parameters: Parameters) -> Learner: ...
