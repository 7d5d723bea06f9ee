"""Rows that are all but the same: other capitals, one other word, a little noise.

Near copies stand apart: they are much nearer to each other than to any other row, and have the same label. A few rows
are probed for that. Only if enough show it are all rows searched, by hashing, as comparing every pair would be slow.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from selector.detect.profile import Profile
from selector.detect.resemblance import RowPairs, label_difference_by_chance, pairs_within
from selector.model.features.base import Matrix
from selector.util.arrays import distinct_integers
from selector.util.workers import gen_batches

_MIN_ROWS = 12
_MIN_PROBES = 60
_MAX_PROBES = 240
_PROBED_PAIRS = 3_000_000
_MAX_NEIGHBORS = 64
_ROWS_A_NEIGHBOR = 4
_COMPARED_NEIGHBORS = 8_000  # at once
_MIN_SHARE = 0.05
_MIN_PROBES_WITH_COPIES = 3
_MIN_RADIUS = 1e-3  # of the distance to strangers
_RADIUS_OVER_COPIES = 1.5
_USUAL_COPIES = 0.9
_PAIRS_A_BATCH = 50_000
_STRICTNESS = (1, 1 / 3, 1 / 10)  # of the gap; true copies may hide among rows that are fairly near by nature
_MAX_LABEL_DIFFERENCE = 0.25  # of that between strangers
_CLEAR_HELP = 0.04  # how much more often than the nearest stranger a copy must have the row's label
_PLAIN_GAPS = ((1, 0.8), (1 / 3, 0.6))  # where such a share of rows has so strict a gap, the labels need not show it


class Space(Protocol):
    """A way to place rows as points, so that near copies lie close together."""

    max_radius: float  # rows further apart are never copies
    max_gap_ratio: float  # the distance to a row's last copy, over that to the first stranger

    def points(self, profile: Profile) -> Matrix: ...

    def rough_distances(self, points: Matrix, probes: np.ndarray) -> np.ndarray:
        """A matrix of probes by points, with any figure that puts each probe's neighbours in order."""

    def distances(self, first: Matrix, second: Matrix) -> np.ndarray:
        """The distance from each point of `first` to the point in the same row of `second`."""

    def keys(self, points: Matrix, radius: float) -> np.ndarray:
        """A matrix of hash keys by points. Points within the radius are likely to agree in one key at least."""


@dataclass
class NearCopies:
    """The rule that rows within `radius` of each other are copies."""

    space: Space
    radius: float

    def are_near(self, first: Matrix, second: Matrix, pairs: RowPairs) -> np.ndarray:
        """For each pair of rows, one of `first` and one of `second`, whether they are copies."""
        are_near = np.empty(pairs.n_pairs, dtype=bool)
        for batch in gen_batches(pairs.n_pairs, _PAIRS_A_BATCH):
            distances = self.space.distances(first[pairs.first[batch]], second[pairs.second[batch]])
            are_near[batch] = distances <= self.radius
        return are_near

    def pairs_among(self, points: Matrix) -> RowPairs:
        """Pairs of rows that are copies: not all of them, but enough to join each family."""
        n_rows = points.shape[0]
        random = np.random.default_rng(0)
        candidates = []
        for keys in self.space.keys(points, self.radius):
            first, second = pairs_within(keys, random.permutation(n_rows))
            candidates.append(np.minimum(first, second) * n_rows + np.maximum(first, second))
        pairs = RowPairs(*np.divmod(distinct_integers(np.concatenate(candidates)), n_rows))
        return pairs.take(self.are_near(points, points, pairs))

    def index(self, points: Matrix) -> "CopyIndex":
        keys = self.space.keys(points, self.radius)
        order = np.argsort(keys, axis=1)
        return CopyIndex(self, points, np.take_along_axis(keys, order, axis=1), order)


@dataclass
class CopyIndex:
    """Some rows, ready to be found again among others."""

    rule: NearCopies
    points: Matrix
    sorted_keys: np.ndarray
    order: np.ndarray  # the point behind each of those keys

    def has_copy(self, profile: Profile) -> np.ndarray:
        """For each row of the profile, whether it is a copy of one of the indexed rows."""
        points = self.rule.space.points(profile)
        has_copy = np.zeros(len(profile), dtype=bool)
        all_keys = self.rule.space.keys(points, self.rule.radius)
        for keys, known, order in zip(all_keys, self.sorted_keys, self.order, strict=True):
            nearest = np.minimum(np.searchsorted(known, keys), len(known) - 1)
            rows = np.flatnonzero((known[nearest] == keys) & ~has_copy)
            has_copy[rows] = self.rule.are_near(points, self.points, RowPairs(rows, order[nearest[rows]]))
        return has_copy


@dataclass
class _Probes:
    """Some rows, each with its nearest others."""

    distances: np.ndarray  # probes by neighbours, nearest first
    shares_label: np.ndarray  # whether the probe has the label of each of those


def _probe(space: Space, points: Matrix, y: np.ndarray) -> _Probes:
    n_rows = points.shape[0]
    n_probes = int(np.clip(_PROBED_PAIRS // n_rows, _MIN_PROBES, _MAX_PROBES))
    probes = np.random.default_rng(0).permutation(n_rows)[:n_probes]
    n_neighbors = min(_MAX_NEIGHBORS, n_rows // _ROWS_A_NEIGHBOR)
    neighbors = np.empty((len(probes), n_neighbors), dtype=int)
    distances = np.empty(neighbors.shape)
    for batch in gen_batches(len(probes), min(_PROBED_PAIRS // n_rows, _COMPARED_NEIGHBORS // n_neighbors)):
        rows = probes[batch]
        rough = space.rough_distances(points, rows)
        rough[np.arange(len(rows)), rows] = np.inf
        neighbors[batch] = np.argpartition(rough, n_neighbors, axis=1)[:, :n_neighbors]
        exact = space.distances(points[rows.repeat(n_neighbors)], points[neighbors[batch].ravel()])
        distances[batch] = exact.reshape(-1, n_neighbors)
    neighbors = np.take_along_axis(neighbors, distances.argsort(axis=1), axis=1)
    return _Probes(np.sort(distances, axis=1), y[probes, None] == y[neighbors])


def _labels_look_copied(shares_label: np.ndarray, y: np.ndarray) -> bool:
    """Rows that are alike by nature differ in label far more often than copies do."""
    return bool(len(shares_label)) and 1 - shares_label.mean() <= _MAX_LABEL_DIFFERENCE * label_difference_by_chance(y)


def _radius(space: Space, inner: np.ndarray, outer: np.ndarray, gap_ratio: float) -> float:
    """Somewhat past the usual copy, and well short of the usual stranger."""
    to_strangers = np.median(outer)
    past_copies = _RADIUS_OVER_COPIES * np.quantile(inner, _USUAL_COPIES)
    radius = np.clip(past_copies, _MIN_RADIUS * to_strangers, gap_ratio * to_strangers)
    return min(float(radius), space.max_radius)


def _is_gap(space: Space, inner: np.ndarray, outer: np.ndarray, gap_ratio: float) -> np.ndarray:
    """Whether each neighbour, at `inner`, is near enough to be a copy, and far nearer than the next, at `outer`."""
    return (inner < gap_ratio * outer) & (inner <= space.max_radius)


def _gaps_are_plain(space: Space, inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether so many probes have so wide a gap that they must be copies, whatever their labels."""
    for strictness, min_share in _PLAIN_GAPS:
        has_gap = _is_gap(space, inner, outer, strictness * space.max_gap_ratio).any(axis=1)
        if has_gap.mean() >= min_share:
            return True
    return False


def find_near_copies(
    space: Space, points: Matrix, y: np.ndarray, coverage: float
) -> tuple[NearCopies, RowPairs] | None:
    """The rule, and the pairs of `points` that it joins.

    `points` has no exact copies. It is a share `coverage` of all rows, so only that share of the copies is in it.
    """
    if points.shape[0] < _MIN_ROWS:
        return None
    probes = _probe(space, points, y)
    inner = probes.distances[:, :-1]
    outer = probes.distances[:, 1:]
    are_plain = _gaps_are_plain(space, inner, outer)
    for strictness in _STRICTNESS:
        gap_ratio = strictness * space.max_gap_ratio
        is_gap = _is_gap(space, inner, outer, gap_ratio)
        with_gap = np.flatnonzero(is_gap.any(axis=1))
        if len(with_gap) < max(_MIN_SHARE * coverage * len(inner), _MIN_PROBES_WITH_COPIES):
            return None
        widest = np.where(is_gap, outer - inner, 0)[with_gap].argmax(axis=1)
        with_copy = probes.shares_label[with_gap, 0]
        with_stranger = probes.shares_label[with_gap, widest + 1]
        copies_help = with_copy.mean() > with_stranger.mean() + _CLEAR_HELP
        gives_label_away = copies_help and _labels_look_copied(with_copy, y)
        if are_plain or gives_label_away:
            rule = NearCopies(space, _radius(space, inner[with_gap, widest], outer[with_gap, widest], gap_ratio))
            pairs = rule.pairs_among(points)
            if are_plain or _labels_look_copied(y[pairs.first] == y[pairs.second], y):
                return rule, pairs
    return None
