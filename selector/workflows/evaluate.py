"""Score a saved model on a labelled file."""

from collections import Counter

import numpy as np

from selector.errors import ClassifyError, listing, plural, quote
from selector.model.columns.values import hash_rows
from selector.model.model import Model
from selector.options import Metric
from selector.progress import Progress
from selector.report import Evaluation, Notice, notice
from selector.tables.dataset import Dataset
from selector.training.assessment import N_BUCKETS, PredictionCounts
from selector.training.checks.overlap import Overlap, learned_rows
from selector.training.checks.verdict import fallen_score, no_better_than_guessing, verdict
from selector.training.classes import check_class_count
from selector.training.labels import LaterLabels, count_labels, labelled_rows, match_labels
from selector.workflows.new_data import InputChecks, NewData

_METHOD = "the rows of this file"


def evaluate(
    model: Model, dataset: Dataset, target: str | None, metric: Metric | None, progress: Progress
) -> Evaluation:
    data, checks, counts = NewData(model, dataset), InputChecks(), PredictionCounts(model.classes)
    target = data.label_column(target)
    labels, overlap = Counter[str](), Overlap(model.state.row_sample)
    progress.stage("Evaluating")
    for table, fraction in dataset.batches():
        labels += count_labels(table.cells[target])
        check_class_count(labels, target)
        later = LaterLabels(labels, model.classes)
        positions = match_labels(later.unseen, counts.labels)
        counts.labels += [label for label, position in zip(later.unseen, positions, strict=True) if position < 0]
        table, y = labelled_rows(table, target, counts.labels, loosely=True)
        for rows, batch, parser in data.batches(table, model.batch_rows):
            answers = model.answer(batch, parser)
            buckets = np.random.default_rng(counts.rows).permutation(len(batch) + N_BUCKETS)[: len(batch)] % N_BUCKETS
            counts.add(y[rows], answers.predicted, answers.confidence, buckets)
            checks.merge(InputChecks.of(model, answers.inputs, answers.predicted))
            overlap.add(hash_rows(answers.inputs.values))
        progress.advance(labels.total(), fraction)
    _check_some_are_known(later, model, dataset, target)

    own_metric = model.state.training.metric
    assessment, unseen = counts.assess(metric or own_metric, _METHOD), later.unseen
    notices = learned_rows(overlap)
    if len(assessment["per_class"]) > 1:  # else always naming the one class scores 1, which says nothing
        comparable = assessment if metric in (None, own_metric) else counts.assess(own_metric, _METHOD)
        notices += no_better_than_guessing(assessment["score"]) + fallen_score(comparable["score"], model.report)
    notices += data.notices(checks) + _unseen_labels(unseen) + later.notices(target)
    return {
        "algorithm": model.state.training.algorithm,
        "target": target,
        "rows": counts.rows,
        **assessment,
        "verdict": verdict(assessment, notices),
        "unseen_labels": unseen,
        "notices": notices,
    }


def _check_some_are_known(labels: LaterLabels, model: Model, dataset: Dataset, target: str) -> None:
    if labels.unseen and not labels.known:
        raise ClassifyError(
            f"None of the labels in {dataset.title} is one that the model knows. Column {quote(target)} has "
            f"{listing(labels.unseen)}, and the model has {listing(model.classes)}. Spell them as in training, "
            "or name another column with --target."
        )
    if not labels.known:
        raise ClassifyError(f"{dataset.title} has no labels: column {quote(target)} is empty. Use classify predict.")


def _unseen_labels(unseen: dict[str, int]) -> list[Notice]:
    message = (
        f"{plural(sum(unseen.values()), 'row')} had a label that the model never saw, and count as wrong: "
        f"{listing(unseen, 10)}. Spell them as in training, or fit again with these rows."
    )
    return [notice("unseen-labels", message)] if unseen else []
