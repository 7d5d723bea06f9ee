"""The score that a fit states: held-out results, less the luck of choosing, with room for what folds cannot show."""

import numpy as np

from selector.algorithms.base import Trial
from selector.report import Assessment, Score
from selector.training.assessment import Tally, selection_gain, to_blocks
from selector.training.bench import SharedFolds
from selector.training.prepare import Prepared
from selector.training.twins import REMEMBER_ROWS, Twins

_LEARNING_EXPONENT = 0.25  # error falls as a power of the rows: 0 on a plateau, about 0.5 far from one


def assess(data: Prepared, bench: SharedFolds, twins: Twins | None, best: Trial) -> tuple[Assessment, list[str]]:
    """The assessment, and any lines that `explain` adds about it."""
    held_out, outcome = data.plan.held_out, best.outcome
    truth, blocks = data.y[held_out], to_blocks(data.plan.units[held_out])
    confidence = outcome.calibration.probabilities(outcome.scores)[np.arange(len(truth)), outcome.predicted]
    luck = selection_gain(bench.metric, truth, blocks, outcome.predicted, bench.contenders, bench.whole.classes)

    def of(actual: np.ndarray, predicted: np.ndarray) -> Assessment:
        tally = Tally(list(data.source.classes))
        tally.add(actual, predicted, confidence, blocks)
        return tally.assess(bench.metric, data.plan.method, luck)

    assessment, lines = of(truth, outcome.predicted), []
    score = assessment["score"]
    if twins and best.algorithm in REMEMBER_ROWS:
        with_twins = of(twins.truth, twins.predicted(best))["score"]
        score["high"] = max(score["high"], with_twins["high"])
        score["method"] += ", as if no row repeated a training row"
        lines.append(
            f"{twins.share:.0%} of the rows have an identical twin, so models were compared as if new rows will repeat "
            f"the training rows as often. On such rows, expect {with_twins['value']:.3f}; the stated score is for rows "
            "with no twin. If the repeats are a mistake, remove them and fit again."
        )
    if not bench.whole.feed:
        _allow_for_more_rows(score, len(data.plan.splits[0][0]) / len(data.y))
    return assessment, lines


def _allow_for_more_rows(score: Score, share: float) -> None:
    """Each fold learned from only a `share` of the rows, and the saved model learns from all.

    More rows help as far as there is something to learn, so a model that only guesses gets no allowance.
    """
    skill = max(score["value"] - score["baseline"], 0) / max(1 - score["baseline"], 1e-9)
    score["high"] = round(score["high"] + skill * (1 - score["high"]) * (1 - share**_LEARNING_EXPONENT), 4)
