"""`--check`: set an export's answers beside `predict`'s, on the user's own rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from selector.errors import ClassifyError, plural, quote
from selector.export.engines import Engine, Result, typed_rows
from selector.model.model import Answers, Model
from selector.progress import Progress
from selector.report import Notice
from selector.spelling import fold
from selector.tables.dataset import Dataset
from selector.tables.table import Table
from selector.workflows.new_data import InputChecks, NewData

TOLERANCE = 1e-4  # of a probability
_BATCH_CELLS, _MAX_BATCH_ROWS = 5_000_000, 100_000  # a database plans the query again for each batch


@dataclass
class Agreement:
    rows: int = 0
    largest_gap: float = 0.0
    n_differing: int = 0
    first_difference: str = ""

    def add(self, model: Model, answers: Answers, result: Result, place_of: Callable[[int], str]) -> None:
        labels = np.where(answers.is_answered, np.array(model.classes, dtype=object)[answers.predicted], "")
        gaps = np.nan_to_num(np.abs(result.probabilities - answers.probabilities), nan=1).max(axis=1)
        differing = np.flatnonzero((gaps > TOLERANCE) | (labels != np.array(result.labels, dtype=object)))
        if len(differing) and not self.n_differing:
            row = int(differing[0])
            self.first_difference = (
                f"The first is {place_of(row)}: predict answers {quote(labels[row])} and the export "
                f"{quote(result.labels[row])}, with probabilities up to {gaps[row]:.2g} apart."
            )
        self.rows, self.n_differing = self.rows + len(labels), self.n_differing + len(differing)
        self.largest_gap = max(self.largest_gap, float(gaps.max()))


def _place(dataset: Dataset, batch: Table, row: int) -> str:
    return dataset.describe(int(batch.places[row]))


def check_export(
    model: Model, engine: Engine, dataset: Dataset, copied: Sequence[str], progress: Progress
) -> tuple[Agreement, list[Notice]]:
    data, agreement, checks = NewData(model, dataset), Agreement(), InputChecks()
    max_rows = min(_BATCH_CELLS // (len(model.columns) + len(model.classes)), _MAX_BATCH_ROWS)
    absent = [name for name in copied if fold(name) not in map(fold, model.parser.names)]
    progress.stage("Checking the export")
    for table, fraction in dataset.batches():
        for _, batch, parser in data.batches(table, max_rows):
            answers = model.answer(batch, parser)
            rows = typed_rows(model, answers.inputs)
            for name in absent:
                rows = rows.append_column(name, pa.nulls(len(rows), pa.string()))
            agreement.add(model, answers, engine(rows), partial(_place, dataset, batch))
            checks.merge(InputChecks.of_answers(model, answers))
        progress.advance(agreement.rows, fraction)
    if agreement.n_differing:
        raise ClassifyError(
            f"--check: the export and predict disagree on {agreement.n_differing:,} of "
            f"{plural(agreement.rows, 'row')}, so nothing was written. {agreement.first_difference} Look in that row "
            "for a category that is spelled otherwise than in training; docs/export.md lists the differences."
        )
    return agreement, data.notices(checks)
