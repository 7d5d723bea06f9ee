"""Score a saved model on a labelled file."""

from collections import Counter

import numpy as np

from selector.errors import ClassifyError, listing, plural, quote
from selector.model.model import Model
from selector.options import Metric
from selector.progress import Progress
from selector.report import Evaluation, Notice, notice
from selector.tables.dataset import Dataset
from selector.training.assessment import N_BUCKETS, PredictionCounts
from selector.training.checks.verdict import no_better_than_guessing, verdict
from selector.training.target import check_class_count, count_labels, labelled_rows, unlabelled_rows
from selector.workflows.new_data import InputChecks, NewData


def evaluate(
    model: Model, dataset: Dataset, target: str | None, metric: Metric | None, progress: Progress
) -> Evaluation:
    data, checks, counts = NewData(model, dataset), InputChecks(), PredictionCounts(model.classes)
    target = data.label_column(target)
    labels: Counter[str] = Counter()
    progress.stage("Evaluating")
    for table, fraction in dataset.batches():
        labels += count_labels(table.cells[target])
        check_class_count(labels, target)
        counts.labels = list(dict.fromkeys([*counts.labels, *filter(None, labels)]))
        table, y = labelled_rows(table, target, counts.labels)
        for rows, batch, parser in data.batches(table, model.batch_rows):
            answers = model.answer(batch, parser)
            buckets = np.random.default_rng(counts.rows).permutation(len(batch) + N_BUCKETS)[: len(batch)] % N_BUCKETS
            counts.add(y[rows], answers.predicted, answers.confidence, buckets)
            checks.merge(InputChecks.of(model, answers.inputs))
        progress.advance(labels.total(), fraction)
    if not counts.rows:
        raise ClassifyError(f"{dataset.title} has no labels: column {quote(target)} is empty. Use classify predict.")

    assessment = counts.assess(metric or model.state.training.metric, "the rows of this file")
    is_one_class = len(labels.keys() - {""}) == 1  # then always naming it scores 1, which says nothing
    unseen = {label: labels[label] for label in counts.labels[len(model.classes) :]}
    notices = [] if is_one_class else no_better_than_guessing(assessment["score"])
    notices += data.notices(checks) + _unseen_labels(unseen) + unlabelled_rows(labels[""], target)
    return {
        "algorithm": model.state.training.algorithm,
        "target": target,
        "rows": counts.rows,
        **assessment,
        "verdict": verdict(assessment, notices),
        "unseen_labels": unseen,
        "notices": notices,
    }


def _unseen_labels(unseen: dict[str, int]) -> list[Notice]:
    message = (
        f"{plural(sum(unseen.values()), 'row')} had a label that the model never saw, and count as wrong: "
        f"{listing(unseen, 10)}. Spell them as in training, or fit again with these rows."
    )
    return [notice("unseen-labels", message)] if unseen else []
