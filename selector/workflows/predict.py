"""One output row for each input row, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from selector.algorithms.knn import Neighbours
from selector.errors import plural
from selector.model.features.encoder import Features
from selector.model.model import Model
from selector.model.reasons.rows import nearest_rows, strongest_effects
from selector.progress import Progress
from selector.report import NO_BETTER, Notice, notice
from selector.spelling import fold
from selector.tables.dataset import Dataset
from selector.tables.table import Table, as_strings, beside, find_column
from selector.tables.writers import Writer
from selector.workers import read_ahead
from selector.workflows.intake import Findings, Intake, Parsed

_DECIMALS = 6
_REASON_CELLS = 500_000


@dataclass(frozen=True)
class PredictOptions:
    probabilities: bool = False
    keep: tuple[str, ...] = ()
    reasons: int = 0
    min_confidence: float | None = None


@dataclass
class Answers:
    rows: pa.Table
    findings: Findings
    unsure: int
    fraction: float | None  # of the input, once these rows are done


class Predictor:
    def __init__(self, model: Model, dataset: Dataset, options: PredictOptions) -> None:
        self.model = model
        self.options = options
        self.intake = Intake(model, dataset)
        by_folded = {fold(name): name for name in dataset.names}
        ids = [by_folded.get(fold(column.name)) for column in model.columns if column.kind == "id"]
        kept = [find_column(name, dataset.names, "--keep") for name in options.keep]
        self.copied = list(dict.fromkeys([*filter(None, ids), *kept]))

    def answer_all(self, batches: Iterable[tuple[Table, float | None]], threads: int = 1) -> Iterator[Answers]:
        step = self.model.batch_rows
        if self.options.reasons:
            step = min(step, 5_000, max(_REASON_CELLS // len(self.model.used), 1))

        def parsed() -> Iterator[tuple[Parsed, float | None]]:
            for table, fraction in batches:
                for start in range(0, len(table), step):
                    yield self.intake.parse(table.slice(start, min(start + step, len(table)))), fraction

        # Neighbour queries and trees use every core by themselves.
        is_light = self.model.learner.kind in ("linear", "naive-bayes")
        return read_ahead(lambda item: self._answer(*item), parsed(), threads if is_light else 1)

    def _answer(self, parsed: Parsed, fraction: float | None) -> Answers:
        model, options = self.model, self.options
        features = parsed.encode(model)
        probabilities = model.probabilities(features)
        chosen = model.calibration.choose(probabilities)
        confidence = probabilities[np.arange(len(chosen)), chosen].round(_DECIMALS)
        unsure = confidence < (options.min_confidence or 0)
        labels = pa.DictionaryArray.from_arrays(pa.array(chosen.astype(np.int32), mask=unsure), model.labels)
        own = {"prediction": labels, "confidence": pa.array(confidence)}
        if options.probabilities:
            own |= {
                f"p_{label}": pa.array(probabilities[:, i].round(_DECIMALS)) for i, label in enumerate(model.labels)
            }
        if options.reasons:
            reasons = self._reasons(parsed, features, chosen)
            for i in range(options.reasons):
                own[f"reason_{i + 1}"] = pa.array([row[i] if i < len(row) else "" for row in reasons], pa.string())
        copied = beside({name: as_strings(parsed.table.cells[name]) for name in self.copied}, own)
        return Answers(pa.table(copied | own), parsed.findings, int(unsure.sum()), fraction)

    def _reasons(self, parsed: Parsed, features: Features, chosen: np.ndarray) -> list[list[str]]:
        model, count = self.model, self.options.reasons
        if isinstance(model.learner, Neighbours):
            return nearest_rows(model.learner, features, count, model.row_names, model.labels)
        names, scale = [column.name for column in model.used], model.calibration.scale
        return strongest_effects(model.learner, features, chosen, count, names, parsed.cells, parsed.values, scale)

    def write(self, answers: Iterable[Answers], writer: Writer, progress: Progress) -> tuple[int, list[Notice]]:
        """The number of rows written, and the notices."""
        findings, rows, unsure = Findings(), 0, 0
        progress.stage("Predicting")
        for batch in answers:
            writer.write(batch.rows)
            findings.merge(batch.findings)
            rows, unsure = rows + len(batch.rows), unsure + batch.unsure
            progress.advance(rows, batch.fraction)
        notices = [found for found in self.model.report["notices"] if found["code"] == NO_BETTER]
        notices += self.intake.notices(findings)
        if (least := self.options.min_confidence) is not None:
            message = f"{unsure:,} of {plural(rows, 'row')} had a confidence under {least:g} and got no prediction."
            notices.append(notice("unsure", message))
        return rows, notices
