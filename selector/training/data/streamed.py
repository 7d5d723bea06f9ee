"""Keep a fold's held-out rows, and all that would give them away, out of training rows that are not in memory."""

from collections.abc import Sequence

import numpy as np

from selector.algorithms.data import Targets
from selector.detect.profile import Profile
from selector.detect.subjects import group_hashes
from selector.model.columns.values import Values, hash_rows
from selector.model.features.base import Encoded
from selector.tables.table import Table
from selector.training.data.near_copies import CopyIndex
from selector.training.data.plan import Validation
from selector.util.arrays import distinct_integers

_LOW_BITS = 2**20 - 1


class Holdout:
    """One fold of a plan that was made on a sample, as a rule for any row."""

    def __init__(self, validation: Validation, fold: int, table: Table, profile: Profile, y: np.ndarray) -> None:
        train, test = validation.splits.pairs[fold]
        copies = validation.copies
        self.scheme = validation.scheme
        self.places = np.sort(table.places[test])
        self.groups = None
        self.latest = None  # for each class, the last moment that may be learned
        self.row_hashes = None
        self.near_copies: CopyIndex | None = None

        if self.scheme.group:
            self.groups = distinct_integers(group_hashes(table.take(test), self.scheme.group))
        if self.scheme.is_by_time:
            times = self.scheme.times(table)
            self.latest = np.full(int(y.max()) + 1, -np.inf if validation.is_by_class else times[train].max())
            np.maximum.at(self.latest, y[train], times[train])
        elif not copies.are_natural:
            # A copy that the plan itself left among the training rows is a natural one.
            held_out = distinct_integers(copies.row_hashes[test])
            self.row_hashes = held_out[~_is_in(held_out, np.sort(copies.row_hashes[train]))]
            if copies.near:
                self.near_copies = copies.near.index(copies.near.space.points(profile)[test])

    def training_rows(self, table: Table, values: Sequence[Values], X: Encoded, y: Targets) -> np.ndarray:
        """The positions of those of these rows that the fold may learn from."""
        is_allowed = ~_is_in(table.places, self.places)
        if self.scheme.group and self.groups is not None:
            is_allowed &= ~_is_in(group_hashes(table, self.scheme.group), self.groups)
        if self.latest is not None:
            latest = self.latest[0] if self.scheme.n_labels else self.latest.take(y, mode="clip")
            is_allowed &= self.scheme.times(table) <= latest
        if self.row_hashes is not None:
            is_allowed &= ~_is_in(hash_rows(list(values)), self.row_hashes)
        if self.near_copies:
            is_allowed &= ~self.near_copies.has_copy(Profile.of_encoded(values, X))
        return np.flatnonzero(is_allowed)


def holdouts(validation: Validation, table: Table, profile: Profile, y: np.ndarray) -> list[Holdout]:
    """The rule of each fold. `table`, `profile` and `y` are the sample that the plan was made on."""
    return [Holdout(validation, fold, table, profile, y) for fold in range(len(validation.splits.pairs))]


def _is_in(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` for sorted values. A search is slow in random order, so their low bits first rule out most keys."""
    has_low_bits = np.zeros(_LOW_BITS + 1, dtype=bool)
    has_low_bits[ordered.astype(np.uint64) & _LOW_BITS] = True
    is_in = has_low_bits[keys.astype(np.uint64) & _LOW_BITS]
    candidates = keys[is_in]
    nearest = np.minimum(np.searchsorted(ordered, candidates), len(ordered) - 1)
    is_in[is_in] = ordered[nearest] == candidates
    return is_in
