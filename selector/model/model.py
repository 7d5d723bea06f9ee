"""A trained model: column rules, encoders, the learner, its calibration, and the report."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from selector.algorithms.base import Learner
from selector.algorithms.registry import restore_learner
from selector.model.columns.column import Column
from selector.model.features.encoder import Encoder, Features
from selector.model.file import Saved
from selector.report import Report
from selector.tables.header import Expected
from selector.training.calibration import Calibration
from selector.training.checks.drift import Profile
from selector.training.checks.overlap import Sketch

_BATCH_CELLS = 2_000_000  # rows times classes, or times binary models


@dataclass
class Model:
    report: Report
    columns: list[Column]
    encoder: Encoder
    learner: Learner
    calibration: Calibration
    profile: Profile | None
    sketch: Sketch | None  # only for models that `update` can continue
    layout: dict[str, Any]  # of the training file: names, header, delimiter
    row_names: list[str]  # only for KNN, whose reasons are training rows
    python: dict[str, Any] = field(default_factory=dict)  # only when fitted through FlowchartClassifier

    @property
    def labels(self) -> list[str]:
        return list(self.report["classes"])

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.is_used]

    @property
    def batch_rows(self) -> int:
        """How many rows to answer at once, so that many classes do not exhaust memory."""
        return max(_BATCH_CELLS // max(len(self.labels), self.report["details"].get("binary_models", 1)), 1)

    def expected(self, *also: str) -> Expected:
        """What a reader should look for in a later file."""
        ids = [column.name for column in self.columns if column.kind == "id"]
        names = (*(column.name for column in self.used), *ids, *also)
        positions = () if self.layout["header"] else tuple(self.layout["names"])
        return Expected(names, True, positions, self.report["target"], self.layout["delimiter"])

    def probabilities(self, features: Features) -> np.ndarray:
        step = self.batch_rows
        if len(features) <= step:
            return self.calibration.probabilities(self.learner.decide(features))
        return np.vstack([self.probabilities(features.take(slice(i, i + step))) for i in range(0, len(features), step)])

    def to_saved(self) -> Saved:
        state = {
            "columns": [vars(column) for column in self.columns],
            "encoder": self.encoder.state(),
            "learner": self.learner.state(),
            "calibration": vars(self.calibration),
            "profile": self.profile and vars(self.profile),
            "sketch": self.sketch and vars(self.sketch),
            "layout": self.layout,
            "row_names": self.row_names,
            "python": self.python,
        }
        return Saved.pack(self.report, state)

    @classmethod
    def from_saved(cls, saved: Saved) -> "Model":
        with saved.unpacked() as state:
            return cls(
                saved.report,
                [Column(**column) for column in state["columns"]],
                Encoder.restore(state["encoder"]),
                restore_learner(state["learner"]),
                Calibration(**state["calibration"]),
                state["profile"] and Profile(**state["profile"]),
                state["sketch"] and Sketch(**state["sketch"]),
                state["layout"],
                state["row_names"],
                state["python"],
            )
