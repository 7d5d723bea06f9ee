"""Where rows share a subject, the stated score is for new subjects. This adds the score for known ones."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from selector.algorithms.base import CVResult, Trial
from selector.algorithms.registry import ALGORITHMS
from selector.options import FitOptions
from selector.progress import Progress
from selector.training.checks.verdict import no_better_than_guessing
from selector.training.cross_validation import SharedFolds
from selector.training.metrics import score_rows
from selector.training.prepare import Prepared
from selector.training.selection import Selection, select_model
from selector.training.stated_score import assess
from selector.training.validation import Validation


def _result_on(cv: SharedFolds, trial: Trial) -> CVResult:
    """On other folds than the trial was tuned on, with its own calibration and decision rule."""
    parts = []
    for fold in cv.folds:
        learner, _ = ALGORITHMS[trial.algorithm].refit(fold.train, trial.unfitted())
        parts.append(fold.with_all_classes(learner.decision_function(fold.X_test), cv.data.n_classes))
    class_scores = np.vstack(parts)
    predicted = trial.result.decision.choose(trial.result.calibration.predict_proba(class_scores))
    result = replace(trial.result, class_scores=class_scores, predicted=predicted)
    return replace(result, score=score_rows(cv.metric, cv.held_out(result)))


def with_known_subjects(
    for_new: Selection,
    data: Prepared,
    folds_of: Callable[[Validation], SharedFolds],
    options: FitOptions,
    progress: Progress,
) -> Selection:
    """If no model beats guessing on new subjects, the one to keep is the best on known ones."""
    known = data.validation.known_subjects
    if known is None:
        return for_new
    if not no_better_than_guessing(for_new.assessment["score"]):
        for_new.assessment["score"]["known_subjects"] = round(_result_on(folds_of(known), for_new.best).score, 4)
        return for_new
    for_known = select_model(replace(data, validation=known), folds_of(known), options, progress, "known subjects")
    grouped = folds_of(data.validation)
    best = replace(for_known.best, result=_result_on(grouped, for_known.best))
    assessment, _ = assess(data, grouped, None, best)
    assessment["score"]["known_subjects"] = for_known.assessment["score"]["value"]
    line = "No model beat guessing on new subjects, so the best one for known subjects was kept."
    return replace(
        for_known, best=best, held_out=grouped.held_out(best.result), assessment=assessment, about_the_score=[line]
    )
