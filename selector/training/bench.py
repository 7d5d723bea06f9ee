"""The folds that every trial shares, and the judge of their held-out scores."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from selector.algorithms.base import Feed, Fold, Outcome, Task, Trial
from selector.errors import ClassifyError
from selector.options import Metric
from selector.report import METRIC_TITLES
from selector.training.calibration import calibrate
from selector.training.folds import Plan
from selector.training.metrics import score
from selector.workers import Workers

_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)


def make_fold(number: int, whole: Task, train: np.ndarray, test: np.ndarray, feed: Feed | None = None) -> Fold:
    present, y = np.unique(whole.y[train], return_inverse=True)
    if len(present) < 2 or (feed and len(present) < whole.classes):
        # A fold needs two classes to learn from, and a streamed one needs all: lend it a row of each missing.
        _, firsts = np.unique(whole.y, return_index=True)
        train = np.union1d(train, np.delete(firsts, present)[: None if feed else 2 - len(present)])
        present, y = np.unique(whole.y[train], return_inverse=True)
    task = replace(whole, features=whole.features.take(train), y=y.astype(np.int32), classes=len(present), feed=feed)
    return Fold(number, task, whole.features.take(test), whole.y[test], present)


class SharedFolds:
    def __init__(
        self,
        whole: Task,
        plan: Plan,
        priors: np.ndarray,
        metric: Metric,
        is_text: bool,
        deadline: float | None,
        feed: Feed | None = None,
    ) -> None:
        if not all(len(train) and len(test) for train, test in plan.splits):
            raise ClassifyError("The rows are all alike, so none can be held out to test on. Add different rows.")
        self.whole = whole
        self.folds = [make_fold(number, whole, *split, feed) for number, split in enumerate(plan.splits)]
        self.priors = priors
        self.metric: Metric = metric
        self.metric_title = METRIC_TITLES[metric]
        self.is_text = is_text
        self.has_copies = plan.units.max() + 1 < 0.97 * len(plan.units)
        self.deadline = deadline
        self.was_cut_short = False
        self.trials: dict[str, Trial] = {}
        # The predictions of everything that could have been chosen, to measure what choosing flatters.
        self.contenders: list[np.ndarray] = []

    def out_of_time(self) -> bool:
        self.was_cut_short = self.deadline is not None and time.monotonic() >= self.deadline
        return self.was_cut_short

    def each_fold(self, work: Callable[[Fold], Any], inside: bool = False) -> list[Any]:
        workers = self.whole.workers
        if len(self.folds) == 1 or (inside and not workers.on_cluster):
            return [work(fold) for fold in self.folds]
        return workers.map(work, [replace(fold, train=replace(fold.train, workers=Workers())) for fold in self.folds])

    def free_matrices(self) -> None:
        for fold in self.folds:
            fold.train.features.forget_views()
            fold.test.forget_views()

    def judge(self, scores: Sequence[np.ndarray]) -> Outcome:
        classes, folds = self.whole.classes, self.folds[: len(scores)]
        parts = [
            part if part.shape[1] == classes else fold.widen(part, classes)
            for fold, part in zip(folds, scores, strict=True)
        ]
        stacked = np.vstack(parts).astype(np.float32, copy=False)
        truth = np.concatenate([fold.truth for fold in folds])
        calibration, loss = calibrate(stacked, truth, self.priors)
        logits = calibration.logits(stacked).astype(np.float32)

        is_even = self.priors.max() < 1.1 * self.priors.min()
        powers = (0.0,) if self.metric == "accuracy" or is_even else _POWERS
        shifts = [(power * np.log(self.priors)).astype(np.float32) for power in powers]
        choices = [(logits - shift).argmax(axis=1).astype(np.int16) for shift in shifts]
        results = [score(self.metric, truth, predicted, classes) for predicted in choices]
        best = int(np.argmax(results))
        if len(folds) == len(self.folds):
            self.contenders += choices
        return Outcome(results[best], loss, stacked, choices[best], replace(calibration, power=powers[best]))
