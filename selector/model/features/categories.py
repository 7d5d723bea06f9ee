"""Categories as one-hot features, kept sparse and capped."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selector.model.columns.column import Coded
from selector.tables.cells import PLACEHOLDERS

_MOST_LEVELS = 5_000
_MOST_REMEMBERED = 50_000


@dataclass
class CategoryEncoder:
    """Levels come most frequent first. One more feature stands for all rare and unseen categories."""

    levels: list[str]
    rare: list[str]  # seen, but too seldom for a feature

    @classmethod
    def fit(cls, values: Coded, most: int) -> "CategoryEncoder":
        counts = np.bincount(values.codes, minlength=len(values.keys)).tolist()
        order = sorted(range(len(counts)), key=lambda i: (-counts[i], values.keys[i]))
        kept = len(counts) if len(counts) <= 30 else sum(count > 1 for count in counts)
        kept = min(kept, most, _MOST_LEVELS)
        keys = [values.keys[i] for i in order[:_MOST_REMEMBERED]]
        return cls(keys[:kept], keys[kept:])

    @property
    def width(self) -> int:
        return len(self.levels) + 1

    @cached_property
    def _positions(self) -> dict[str, int]:
        positions = dict.fromkeys(self.rare, len(self.levels)) | {key: i for i, key in enumerate(self.levels)}
        empty = positions.get("", next((positions[key] for key in ("?", "n/a", "null") if key in positions), None))
        return dict.fromkeys(PLACEHOLDERS, empty) | positions if empty is not None else positions

    def encode(self, values: Coded) -> np.ndarray:
        other = len(self.levels)
        return np.array([self._positions.get(key, other) for key in values.keys], dtype=np.int32)[values.codes]

    def unseen_rows(self, values: Coded) -> np.ndarray:
        unseen = np.array([key != "" and key not in self._positions for key in values.keys], dtype=bool)
        return np.flatnonzero(unseen[values.codes])
