"""Gradient-boosted trees, by LightGBM: its text format is stable, and it gives exact contributions."""

import itertools
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from selector.algorithms.base import (
    Bench,
    Description,
    Effects,
    Fold,
    Learner,
    Parameters,
    SingleAlgorithm,
    Task,
    Trial,
)
from selector.algorithms.linear import grouping
from selector.algorithms.multiclass import class_scores
from selector.algorithms.search import merit
from selector.errors import ClassifyError
from selector.model.features.encoder import Features

_MOST_TREES = 4_000  # rounds times classes
_MOST_CLASSES = 200


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise ClassifyError(
            f"Boosted trees need the OpenMP library, which did not load ({error}). Install it "
            "(macOS: brew install libomp; Debian: apt install libgomp1), or leave out --extended."
        ) from None
    return lightgbm


def _threads(task: Task) -> int:
    """On little data, threads spend longer waiting for each other than working."""
    return task.workers.threads if task.features.entries > 100_000 else 1


def _input(features: Features) -> Any:
    matrix = features.matrix("compact")
    return sparse.csr_matrix(matrix) if sparse.issparse(matrix) else matrix


def _scores_at(rounds: int, models: list[str], fold: Fold) -> np.ndarray:
    booster = _lightgbm().Booster(model_str=models[fold.number])
    raw = booster.predict(_input(fold.test), num_iteration=rounds, raw_score=True, num_threads=_threads(fold.train))
    return class_scores(raw.reshape(len(fold.test), -1), fold.train.classes, "ovr")


@dataclass
class Trees(Learner):
    kind = "boosted-trees"
    text: str
    classes: int

    @cached_property
    def _booster(self) -> Any:
        return _lightgbm().Booster(model_str=self.text)

    def decide(self, features: Features) -> np.ndarray:
        raw = self._booster.predict(_input(features), raw_score=True)
        return class_scores(raw.reshape(len(features), -1), self.classes, "ovr")

    def effects(self, features: Features, classes: np.ndarray) -> Effects:
        """TreeSHAP values. What a word's absence adds goes to its column, since no word can stand for it."""
        matrix = sparse.csr_array(features.matrix("compact"))
        found = self._booster.predict(sparse.csr_matrix(matrix), pred_contrib=True)
        if self.classes == 2:
            found, shares = [found], (2.0 * classes - 1)[:, None]
        else:
            shares = np.where(np.arange(self.classes) == classes[:, None], 1, -1 / (self.classes - 1))
        parts = sparse.csr_array(matrix.shape)
        for own, values in enumerate(found):
            parts += sparse.diags_array(shares[:, own]) @ sparse.csr_array(values)[:, :-1]
        widths = features.text_widths("compact")
        bounds = np.cumsum([matrix.shape[1] - sum(widths), *widths])
        terms = [(parts * matrix.sign())[:, start:stop] for start, stop in itertools.pairwise(bounds)]
        columns = (parts @ grouping(features, "compact")).toarray()
        for column, words in zip(features.encoder.columns_of("text"), terms, strict=True):
            columns[:, column] -= words.sum(axis=1)
        return Effects(columns, terms)


class BoostedTrees(SingleAlgorithm):
    name = "boosted-trees"

    def objection(self, bench: Bench, forced: bool) -> str | None:
        too_many = bench.whole.classes > _MOST_CLASSES and not forced
        return f"it is too slow on more than {_MOST_CLASSES} classes" if too_many else None

    def tune(self, bench: Bench) -> Trial:
        rows = len(bench.whole.y)
        rounds = int(np.clip(_MOST_TREES // bench.whole.classes, 20, 400))
        usual = {"leaves": 63 if rows > 50_000 else 31, "rate": 0.1 if rows > 5_000 else 0.06, "rounds": rounds}
        if bench.whole.classes > 10:
            usual["rate"] = 0.15
        candidates = [usual | {"random_splits": False}]
        if rows <= 10_000 and bench.whole.classes <= 10:
            candidates += [usual | {"leaves": 6, "random_splits": False}, usual | {"random_splits": True}]
        trials: list[Trial] = []
        for parameters in candidates:
            if trials and bench.out_of_time():
                break
            boosters = bench.each_fold(partial(self._boost_fold, parameters))
            # Every fold is scored at the same round: each at its own best would flatter the trees.
            rounds = round(float(np.mean([best for best, _ in boosters])))
            scores = bench.each_fold(partial(_scores_at, rounds, [booster for _, booster in boosters]))
            trials.append(Trial(self.name, parameters | {"rounds": round(1.1 * rounds)}, bench.judge(scores)))
        return max(trials, key=lambda trial: merit(trial.outcome))

    def _boost_fold(self, parameters: Parameters, fold: Fold) -> tuple[int, str]:
        """The fold's best round, and its trees up to where they stopped helping."""
        booster = self._boost(fold.train, parameters, fold)
        return max(booster.best_iteration or booster.current_iteration(), 1), booster.model_to_string(num_iteration=-1)

    def _boost(self, task: Task, parameters: Parameters, fold: Fold | None = None) -> Any:
        lightgbm = _lightgbm()
        settings = {
            "objective": "binary" if task.classes == 2 else "multiclass",
            "num_class": 1 if task.classes == 2 else task.classes,
            "num_leaves": parameters["leaves"],
            "learning_rate": parameters["rate"],
            "extra_trees": parameters["random_splits"],
            "min_data_in_leaf": int(np.clip(len(task.y) // 100, 2, 5 if parameters["random_splits"] else 20)),
            "min_data_in_bin": 1,
            "feature_fraction_bynode": 0.5 if task.features.matrix("compact").shape[1] < 200 else 1,
            "feature_fraction": min(200 / task.features.matrix("compact").shape[1], 1),
            "max_bin": 255 if task.features.scaled.shape[1] < 100 else 31,
            "lambda_l2": 1.0,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": _threads(task),
            "seed": task.seed % 2**31,
            "verbosity": -1,
        }
        data = lightgbm.Dataset(_input(task.features), task.y, params=settings)
        watched, callbacks = [], []
        if fold is not None and len(known := np.flatnonzero(np.isin(fold.truth, fold.present))):
            truth = np.searchsorted(fold.present, fold.truth[known])
            watched = [data.create_valid(_input(fold.test)[known], truth)]
            callbacks = [lightgbm.early_stopping(20, verbose=False, min_delta=1e-4)]
        rounds = parameters["rounds"]
        return lightgbm.train(settings, data, rounds, watched, callbacks=callbacks, keep_training_booster=True)

    def fit(self, task: Task, parameters: Parameters) -> Trees:
        return Trees(self._boost(task, parameters).model_to_string(), task.classes)

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        rounds, leaves = trial.parameters["rounds"], trial.parameters["leaves"]
        line = f"{rounds} rounds of trees with up to {leaves} leaves; more did not help the held-out rows."
        return self.fit(task, trial.parameters), Description({}, [line])
