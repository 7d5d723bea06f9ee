"""The score that a fit states: held-out results, less the luck of choosing, with room for what folds cannot show."""

import numpy as np

from selector.algorithms.base import Trial
from selector.checks.rows import MANY_REPEATS
from selector.report import Assessment, Score
from selector.training.assessment import Tally, selection_gain, to_blocks
from selector.training.bench import SharedFolds
from selector.training.prepare import Prepared

_REMEMBER_ROWS = ("knn", "svc", "boosted-trees", "blend")
_LEARNING_EXPONENT = 0.25  # error falls as a power of the rows: 0 on a plateau, about 0.5 far from one


def assess(data: Prepared, bench: SharedFolds, best: Trial) -> tuple[Assessment, list[str]]:
    """The assessment, and any lines that `explain` adds about it."""
    held_out, outcome = data.plan.held_out, best.outcome
    truth, blocks = data.y[held_out], to_blocks(data.plan.units[held_out])
    confidence = outcome.calibration.probabilities(outcome.scores)[np.arange(len(truth)), outcome.predicted]
    luck = selection_gain(bench.metric, truth, blocks, outcome.predicted, bench.contenders, bench.whole.classes)

    def of(predicted: np.ndarray) -> Assessment:
        tally = Tally(list(data.source.classes))
        tally.add(truth, predicted, confidence, blocks)
        return tally.assess(bench.metric, data.plan.method, luck)

    assessment, lines = of(outcome.predicted), []
    score = assessment["score"]
    if best.algorithm in _REMEMBER_ROWS and bench.has_copies and (twins := _labels_of_twins(data)) is not None:
        with_twins = of(np.where(twins[held_out] < 0, outcome.predicted, twins[held_out]))["score"]
        score["high"] = max(score["high"], with_twins["high"])
        lines.append(
            f"{(twins >= 0).mean():.0%} of the rows have an identical twin. The score is for rows that have none; "
            f"on new rows that repeat the training rows as often, it could reach {with_twins['value']:.3f}."
        )
    if not bench.whole.feed:
        _allow_for_more_rows(score, len(data.plan.splits[0][0]) / len(data.y))
    return assessment, lines


def _labels_of_twins(data: Prepared) -> np.ndarray | None:
    """For each row, the label of another that is identical, or -1. None where new rows may well have no twins."""
    units = data.plan.units
    if data.group or data.time or units.max() + 1 <= (1 - MANY_REPEATS) * len(units):
        return None
    order = np.argsort(units, kind="stable")
    pairs = np.flatnonzero(np.diff(units[order]) == 0)
    labels = np.full(len(units), -1)
    labels[order[pairs]], labels[order[pairs + 1]] = data.y[order[pairs + 1]], data.y[order[pairs]]
    return labels


def _allow_for_more_rows(score: Score, share: float) -> None:
    """Each fold learned from only a `share` of the rows, and the saved model learns from all.

    More rows help as far as there is something to learn, so a model that only guesses gets no allowance.
    """
    skill = max(score["value"] - score["baseline"], 0) / max(1 - score["baseline"], 1e-9)
    score["high"] = round(score["high"] + skill * (1 - score["high"]) * (1 - share**_LEARNING_EXPONENT), 4)
