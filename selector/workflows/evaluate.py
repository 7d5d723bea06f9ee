"""Score a saved model on a labelled file."""

from collections import Counter
from typing import cast

import numpy as np

from selector.errors import ClassifyError, listing, plural, quote
from selector.model.model import Model
from selector.options import Metric
from selector.progress import Progress
from selector.report import Evaluation, notice
from selector.tables.dataset import Dataset
from selector.training.assessment import BLOCKS, Tally
from selector.training.checks.verdict import no_better_than_guessing, verdict
from selector.training.target import check_class_count, class_numbers, count_labels, read_labels
from selector.workflows.intake import Findings, Intake


def evaluate(
    model: Model, dataset: Dataset, target: str | None, metric: Metric | None, progress: Progress
) -> Evaluation:
    intake, findings, tally = Intake(model, dataset), Findings(), Tally(model.labels)
    target = intake.label_column(target)
    counts: Counter[str] = Counter()
    progress.stage("Evaluating")
    for batch, fraction in dataset.batches():
        labels = read_labels(batch.cells[target])
        counts += count_labels(labels)
        check_class_count(counts, target)
        known = {"", *tally.labels}
        tally.labels += [label for label in labels.keys if label not in known]
        truth = class_numbers(labels, tally.labels)
        table, truth = batch.take(truth >= 0), truth[truth >= 0]
        for start in range(0, len(table), model.batch_rows):
            rows = slice(start, min(start + model.batch_rows, len(table)))
            parsed = intake.parse(table.slice(rows.start, rows.stop))
            probabilities = model.probabilities(parsed.encode(model))
            chosen = model.calibration.choose(probabilities)
            order = np.arange(len(chosen))
            blocks = np.random.default_rng(tally.rows).permutation(len(chosen) + BLOCKS)[: len(chosen)] % BLOCKS
            tally.add(truth[rows], chosen, probabilities[order, chosen], blocks)
            findings.merge(parsed.findings)
        progress.advance(counts.total(), fraction)
    if not tally.rows:
        raise ClassifyError(f"{dataset.title} has no labels: column {quote(target)} is empty. Use classify predict.")

    assessment = tally.assess(metric or cast(Metric, model.report["score"]["metric"]), "the rows of this file")
    is_one_class = len(counts.keys() - {""}) == 1  # then always naming it scores 1, which says nothing
    notices = ([] if is_one_class else no_better_than_guessing(assessment["score"])) + intake.notices(findings)
    unseen = {label: counts[label] for label in tally.labels[len(model.labels) :]}
    if unseen:
        message = (
            f"{plural(sum(unseen.values()), 'row')} had a label that the model never saw, and count as wrong: "
            f"{listing(unseen, 10)}. Spell them as in training, or fit again with these rows."
        )
        notices.append(notice("unseen-labels", message))
    if counts[""]:
        notices.append(
            notice("unlabelled-rows", f"Left out {plural(counts[''], 'row')} with no label in {quote(target)}.")
        )
    return {
        "algorithm": model.report["algorithm"],
        "target": target,
        "rows": tally.rows,
        **assessment,
        "verdict": verdict(assessment, notices),
        "unseen_labels": unseen,
        "notices": notices,
    }
