"""Rules of a few conditions. Every two coarse conditions are scored at once, and the best are then refined."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cache, reduce

import numpy as np
from scipy import sparse

from selector.algorithms.interactions.binning import BinnedColumn, BinnedNumber
from selector.algorithms.interactions.residuals import LONGEST_STEP, PENALTY, Residuals, gain
from selector.model.features.interactions import MAX_AXES, Grid

_COARSE_CONDITIONS, _COARSE_A_COLUMN = 120, (2, 7)  # in all, and at least and at most of one column
_GROUPED_CATEGORIES = 5  # among so few, any group of them is a condition
_MAX_SEED_ROWS = 10_000
_MIN_ROWS = 4
_ANOTHER_CONDITION, _HOPEFUL, _MAX_MISSES = 0.7, 0.5, 5
_SEEDS_A_RULE = 2

Rule = list[int]  # conditions. Of the n that there are, number n + i is the opposite of number i.


def _conditions(column: BinnedColumn) -> np.ndarray:
    """Conditions by bins."""
    count = column.n_bins
    if isinstance(column, BinnedNumber):
        return np.tri(count - 1, count, dtype=bool)
    if count > _GROUPED_CATEGORIES:
        return np.eye(count - 1, count, dtype=bool)
    groups = [[*chosen, False] for chosen in itertools.product([False, True], repeat=count - 1)][1:]
    return np.array(sorted(groups, key=sum))


def _coarse(column: BinnedColumn, n_conditions: int, most: int) -> np.ndarray:
    if isinstance(column, BinnedNumber) and n_conditions > most:
        return np.arange(1, most + 1) * (n_conditions + 1) // (most + 1) - 1
    return np.arange(min(n_conditions, most))


@cache
def _design(n_conditions: int) -> np.ndarray:
    """Patterns by weights: an intercept, each condition, and last the whole rule."""
    bits = np.arange(2**n_conditions)[:, None] >> np.arange(n_conditions) & 1
    return np.column_stack([np.ones(len(bits)), bits, bits.all(axis=1)])


class RuleFinder:
    def __init__(self, columns: Sequence[BinnedColumn]) -> None:
        self.columns, tables = columns, [_conditions(column) for column in columns]
        self._bins_of = [*itertools.chain(*tables), *(~bins for table in tables for bins in table)]
        counts = [len(table) for table in tables]
        self._n, self._column_of = sum(counts), np.tile(np.repeat(np.arange(len(columns)), counts), 2)
        self._is_number = np.array([isinstance(column, BinnedNumber) for column in columns])
        self._sums = sparse.block_diag([sparse.csr_array(table) for table in tables], format="csr", dtype=float)
        first_bins = np.cumsum([0, *(column.n_bins for column in columns)])[:-1]
        self._bins = np.column_stack([column.bins for column in columns]) + first_bins
        most = int(np.clip(_COARSE_CONDITIONS // len(columns), *_COARSE_A_COLUMN))
        coarse = [_coarse(column, count, most) for column, count in zip(columns, counts, strict=True)]
        self._coarse = np.concatenate([one + sum(counts[:i]) for i, one in enumerate(coarse)])
        self._seed_rows = slice(None, None, len(self._bins) // _MAX_SEED_ROWS + 1)
        self._holds = np.array([self._mask(one)[self._seed_rows] for one in self._coarse], dtype=np.float32)

    def _mask(self, condition: int) -> np.ndarray:
        return self._bins_of[condition].take(self.columns[self._column_of[condition]].bins)

    def _rows(self, rule: Rule) -> np.ndarray:
        return np.flatnonzero(np.logical_and.reduce([self._mask(condition) for condition in rule]))

    def _four_cells(self, values: np.ndarray) -> np.ndarray:
        """The sums of `values` for every two coarse conditions, each as it is and reversed."""
        weighted = self._holds * values[self._seed_rows].astype(np.float32)
        both, each, total = weighted @ self._holds.T, weighted.sum(axis=1), values[self._seed_rows].sum()
        first, second = each[:, None], each[None]
        return np.block([[both, first - both], [second - both, total - first - second + both]])

    def _seeds(self, residuals: Residuals, count: int) -> list[tuple[int, Rule]]:
        """The most promising: for each binary model, one for each two columns."""
        conditions = np.concatenate([self._coarse, self._coarse + self._n])
        columns, found = self._column_of[conditions], {}
        for model, (gradient, hessian) in enumerate(zip(residuals.gradient, residuals.hessian, strict=True)):
            gains = gain(self._four_cells(gradient), self._four_cells(hessian)) * (columns[:, None] < columns)
            best = np.argpartition(-gains.ravel(), most := min(20 * count, gains.size - 1))[:most]
            for first, second in zip(*np.divmod(best[np.argsort(gains.ravel()[best])], len(gains)), strict=True):
                if gains[first, second]:
                    rule = [int(conditions[first]), int(conditions[second])]
                    found[model, columns[first], columns[second]] = gains[first, second], model, rule
        return [(model, rule) for _, model, rule in sorted(found.values(), reverse=True)[:count]]

    def _best_addition(self, rule: Rule, gradient: np.ndarray, hessian: np.ndarray) -> Rule:
        rows = self._rows(rule)
        bins, sums = self._bins[rows].ravel(), []
        for values in (gradient[rows], hessian[rows]):
            inside = self._sums @ np.bincount(bins, np.repeat(values, len(self.columns)), self._sums.shape[1])
            sums.append(np.concatenate([inside, values.sum() - inside]))
        gains = gain(*sums)
        for used in rule:  # a number may be bounded on its other side too
            is_other_side = self._is_number[self._column_of] & ((np.arange(2 * self._n) < self._n) != (used < self._n))
            gains[(self._column_of == self._column_of[used]) & ~is_other_side] = 0
        return [*rule, int(gains.argmax())]

    def _patterns(self, rule: Rule) -> np.ndarray:
        """For each row, a bit for each condition that it meets."""
        return reduce(np.add, (self._mask(condition).view(np.uint8) << bit for bit, condition in enumerate(rule)))

    def _judge(self, rule: Rule, gradient: np.ndarray, hessian: np.ndarray) -> tuple[float, np.ndarray]:
        """The rule's gain, and the step in log-odds for each pattern.

        Once its conditions have weights of their own, less is left to chance, so the same misfit counts for more.
        """
        patterns, size = self._patterns(rule), 2 ** len(rule)
        gradient, hessian = np.bincount(patterns, gradient, size), np.bincount(patterns, hessian, size)
        design = _design(len(rule))
        covariance = np.linalg.inv(design.T * hessian @ design + PENALTY * np.eye(design.shape[1]))
        weights = covariance @ (gradient @ design)
        found = max(weights[-1] ** 2 / covariance[-1, -1], gain(gradient[-1], hessian[-1]))
        return float(found), np.clip(design @ weights, -LONGEST_STEP, LONGEST_STEP)

    def _refine(self, rule: Rule, gradient: np.ndarray, hessian: np.ndarray, price: float) -> tuple[Rule, float]:
        """Replace each condition by the best one for the others, and add more while each is worth its `price`."""
        for _ in range(2):
            rule = self._best_addition(rule[1:], gradient, hessian)
        best = self._judge(rule, gradient, hessian)[0]
        while len(rule) < MAX_AXES and best > price * _HOPEFUL:
            longer = self._best_addition(rule, gradient, hessian)
            if (more := self._judge(longer, gradient, hessian)[0]) < best + price * _ANOTHER_CONDITION:
                break
            rule, best = longer, more
        return rule, best / (price * (2 + _ANOTHER_CONDITION * (len(rule) - 2)))

    def _as_grid(self, rule: Rule) -> Grid:
        by_column: dict[int, np.ndarray] = {}
        for condition in sorted(rule, key=lambda one: (self._is_number[self._column_of[one]], self._column_of[one])):
            column = self._column_of[condition]
            by_column[column] = by_column.get(column, True) & self._bins_of[condition]
        axes, parts = zip(
            *(self.columns[i].axis(np.flatnonzero(bins).tolist()) for i, bins in by_column.items()), strict=True
        )
        return Grid(list(axes), [int(np.ravel_multi_index(parts, [axis.n_parts for axis in axes]))])

    def find(self, residuals: Residuals, count: int, least: float) -> Iterator[tuple[Grid, float]]:
        """Up to `count` rules that gain `least` times what the best would by chance. Each is learned in turn."""
        misses = 0
        for model, seed in self._seeds(residuals, _SEEDS_A_RULE * count):
            gradient, hessian = residuals.gradient[model], residuals.hessian[model]
            price = 2 * np.log(len(self._coarse) + 1) * residuals.dispersion[model]
            if not count or misses > _MAX_MISSES:
                return
            if self._judge(seed, gradient, hessian)[0] < price * _HOPEFUL:
                continue
            rule, found = self._refine(seed, gradient, hessian, price)
            if found < least or not _MIN_ROWS <= len(self._rows(rule)) < len(gradient):
                misses += 1
                continue
            residuals.learn(model, self._judge(rule, gradient, hessian)[1][self._patterns(rule)])
            count, misses = count - 1, 0
            yield self._as_grid(rule), found
