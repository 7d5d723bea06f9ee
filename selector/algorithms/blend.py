"""A weighted sum of the class scores of the models already tried."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from selector.algorithms.base import Algorithm, Bench, Description, Effects, Learner, Task, Trial
from selector.flowchart import TITLES
from selector.model.features.encoder import Features

_LEAST_SHARE = 0.05
_FITTED_CELLS = 400_000


@dataclass
class Blended(Learner):
    kind = "blend"
    members: list[Learner]
    factors: list[float]

    def decide(self, features: Features) -> np.ndarray:
        scores = [member.decide(features) for member in self.members]
        return np.tensordot(self.factors, scores, axes=1)

    def effects(self, features: Features, classes: np.ndarray) -> Effects:
        return self._add([member.effects(features, classes) for member in self.members], features)

    def influence(self, features: Features, y: np.ndarray) -> Effects:
        return self._add([member.influence(features, y) for member in self.members], features)

    def _add(self, parts: list[Effects], features: Features) -> Effects:
        total = Effects(np.tensordot(self.factors, [part.columns for part in parts], axes=1))
        for number, text in enumerate(features.encoder.texts if any(part.terms for part in parts) else []):
            total.terms.append(sparse.csr_array((len(features), text.width)))
            for part, factor in zip(parts, self.factors, strict=True):
                if part.terms:
                    part.terms[number].resize((len(features), text.width))
                    total.terms[number] += factor * part.terms[number]
        return total

    def state(self) -> dict[str, Any]:
        return {"kind": self.kind, "members": [member.state() for member in self.members], "factors": self.factors}

    @classmethod
    def restore(cls, state: dict[str, Any], restore_any: Callable[[dict[str, Any]], Learner]) -> Self:
        return cls([restore_any(member) for member in state["members"]], state["factors"])


def _best_shares(members: list[Trial], truth: np.ndarray) -> np.ndarray:
    """The weights of calibrated members that give the least held-out log loss."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    rows = np.arange(0, len(truth), members[0].outcome.scores.size // _FITTED_CELLS + 1)
    logits = np.array([trial.outcome.calibration.logits(trial.outcome.scores[rows]) for trial in members], dtype=float)
    own = logits[:, np.arange(len(rows)), truth[rows]].mean(axis=1)

    def loss(shares: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(shares, logits, axes=1), axis=1)
        return -logs[np.arange(len(rows)), truth[rows]].mean(), np.tensordot(logits, np.exp(logs)) / len(rows) - own

    even = np.full(len(members), 1 / len(members))
    shares = minimize(loss, even, jac=True, method="L-BFGS-B", bounds=[(1e-3, 2)] * len(members)).x
    return shares / shares.sum()


class Blend(Algorithm):
    name = "blend"

    def __init__(self, algorithms: Mapping[str, Algorithm]) -> None:
        self.algorithms = algorithms

    def objection(self, bench: Bench, forced: bool) -> str | None:
        return "only one model was tried" if len(bench.trials) < 2 else None

    def tune(self, bench: Bench) -> Trial:
        tried = list(bench.trials.values())
        shares = _best_shares(tried, np.concatenate([fold.truth for fold in bench.folds]))
        kept = np.flatnonzero(shares >= min(_LEAST_SHARE, np.sort(shares)[-2]))
        members, shares = [tried[i] for i in kept], shares[kept] / shares[kept].sum()
        weights = {trial.algorithm: round(float(share), 3) for trial, share in zip(members, shares, strict=True)}
        factors = [weights[trial.algorithm] * trial.outcome.calibration.scale for trial in members]
        scores = np.tensordot(factors, [trial.outcome.scores for trial in members], axes=1)
        by_fold = np.split(scores, np.cumsum([len(fold.truth) for fold in bench.folds])[:-1])
        return Trial(self.name, {"weights": weights}, bench.judge(by_fold), members=members, factors=factors)

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        members, weights = trial.members, trial.parameters["weights"]
        learners = [self.algorithms[member.algorithm].refit(task, member)[0] for member in members]
        line = "The blend's weights: " + ", ".join(f"{TITLES[name]} {share:.0%}" for name, share in weights.items())
        return Blended(learners, trial.factors), Description({"weights": weights}, [line + "."])
