"""One output row for each input row, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from selector.errors import plural
from selector.model.columns.cells import as_strings
from selector.model.columns.parser import Parser
from selector.model.model import Model
from selector.model.reasons.rows import reasons
from selector.progress import Progress
from selector.report import NO_BETTER, Notice, notice
from selector.tables.dataset import Dataset
from selector.tables.table import Table, beside, find_column
from selector.tables.writers import Writer
from selector.workers import read_ahead
from selector.workflows.new_data import InputChecks, NewData

_DECIMALS = 6
_MAX_REASON_ROWS, _MAX_REASON_CELLS = 5_000, 500_000  # in a batch


@dataclass(frozen=True)
class PredictOptions:
    probabilities: bool = False
    keep: tuple[str, ...] = ()
    reasons: int = 0
    min_confidence: float | None = None


@dataclass
class OutputBatch:
    rows: pa.Table
    checks: InputChecks
    unsure: int
    fraction: float | None  # of the input, once these rows are done


class Predictor:
    def __init__(self, model: Model, dataset: Dataset, options: PredictOptions) -> None:
        self.model, self.options, self.data = model, options, NewData(model, dataset)
        ids = [self.data.find(column.name) for column in model.state.columns if column.kind == "id"]
        kept = [find_column(name, dataset.names, "--keep") for name in options.keep]
        self.copied = list(dict.fromkeys([*filter(None, ids), *kept]))

    def answer_all(self, tables: Iterable[tuple[Table, float | None]], threads: int = 1) -> Iterator[OutputBatch]:
        max_rows = self.model.batch_rows
        if self.options.reasons:
            max_rows = min(max_rows, _MAX_REASON_ROWS, _MAX_REASON_CELLS // len(self.model.columns))
        batches = (
            (batch, parser, fraction)
            for table, fraction in tables
            for _, batch, parser in self.data.batches(table, max_rows)
        )
        return read_ahead(lambda one: self._answer(*one), batches, 1 if self.model.learner.uses_all_cores else threads)

    def _answer(self, table: Table, parser: Parser, fraction: float | None) -> OutputBatch:
        model, options = self.model, self.options
        answers = model.answer(table, parser)
        confidence = answers.confidence.round(_DECIMALS)
        unsure = confidence < (options.min_confidence or 0)
        labels = pa.DictionaryArray.from_arrays(
            pa.array(answers.predicted.astype(np.int32), mask=unsure), model.classes
        )
        own = {"prediction": labels, "confidence": pa.array(confidence)}
        if options.probabilities:
            for label, column in zip(model.classes, answers.probabilities.T, strict=True):
                own[f"p_{label}"] = pa.array(column.round(_DECIMALS))
        if options.reasons:
            by_row = reasons(model, answers, options.reasons)
            for i in range(options.reasons):
                own[f"reason_{i + 1}"] = pa.array([row[i] if i < len(row) else "" for row in by_row], pa.string())
        copied = beside({name: as_strings(table.cells[name]) for name in self.copied}, own)
        return OutputBatch(
            pa.table(copied | own),
            InputChecks.of(model, answers.inputs, answers.predicted),
            int(unsure.sum()),
            fraction,
        )

    def write(self, batches: Iterable[OutputBatch], writer: Writer, progress: Progress) -> tuple[int, list[Notice]]:
        """The number of rows written, and the notices."""
        checks, rows, unsure = InputChecks(), 0, 0
        progress.stage("Predicting")
        for batch in batches:
            writer.write(batch.rows)
            checks.merge(batch.checks)
            rows, unsure = rows + len(batch.rows), unsure + batch.unsure
            progress.advance(rows, batch.fraction)
        notices = [found for found in self.model.report["notices"] if found["code"] == NO_BETTER]
        notices += self.data.notices(checks)
        if (least := self.options.min_confidence) is not None:
            message = f"{unsure:,} of {plural(rows, 'row')} had a confidence under {least:g} and got no prediction."
            notices.append(notice("unsure", message))
        return rows, notices
