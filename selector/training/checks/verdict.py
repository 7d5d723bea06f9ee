"""`no-better-than-guessing`, and the verdict in plain words."""

from collections.abc import Sequence

from selector.errors import listing
from selector.report import LEAK, METRIC_TITLES, NO_BETTER, Assessment, Notice, Score, notice

_GRADES = [
    (0.9, "This model is very reliable on data like this"),
    (0.6, "This model is good on data like this"),
    (0.3, "This model is useful but often wrong"),
    (0.0, "This model is weak, though better than guessing"),
]
_ROUGH_INTERVAL = 0.2
_MISSED_RECALL = 0.3


def no_better_than_guessing(score: Score) -> list[Notice]:
    if score["low"] > score["baseline"]:
        return []
    message = (
        f"This model is no better than guessing: its {METRIC_TITLES[score['metric']]} could be as low as "
        f"{score['low']:.3f}, and a guess scores {score['baseline']:.3f}. "
        "Check the target, and add rows or columns that bear on it."
    )
    return [notice(NO_BETTER, message)]


def verdict(assessment: Assessment, notices: Sequence[Notice]) -> str:
    score, codes = assessment["score"], {found["code"] for found in notices}
    if NO_BETTER in codes:
        return "Do not trust this model: it has not been shown to beat guessing."
    if LEAK in codes:
        return "Do not trust this score yet: a column may give the answer away. See the leak notice."
    if score["baseline"] >= 1:
        return f"All of these rows have one class, so they cannot show much: {score['accuracy']:.0%} were right."
    # Judge by the low end, so that few rows cannot earn high praise.
    skill = (score["low"] - score["baseline"]) / (1 - score["baseline"])
    grade = next(words for least, words in _GRADES if skill >= least)
    right = min(round(100 * score["accuracy"]), 99)
    sentence = f"{grade}: expect about {right} in 100 predictions to be right."
    if missed := [one["label"] for one in assessment["per_class"] if one["rows"] and one["recall"] < _MISSED_RECALL]:
        return f"{sentence} It misses most rows of {listing(missed, 3)}."
    if score["high"] - score["low"] > _ROUGH_INTERVAL:
        return f"{sentence} The interval is wide, so that figure is rough."
    return sentence
