"""Splits into training and held-out rows: stratified folds that keep groups together, or later rows only."""

from dataclasses import dataclass

import numpy as np

from selector.errors import ClassifyError
from selector.flowchart import LARGE_ROWS

_MIN_SPLITS, _MEDIUM_SPLITS, _MAX_SPLITS = 3, 4, 5
_MEDIUM_ROWS, _MANY_ROWS = 2_000, 20_000
# Where a fit is much work (matrix entries times binary models), two folds are enough rows to judge by.
_TWO_FOLDS_FROM = ((1_000, 12_000_000), (4_000, 4_000_000), (_MANY_ROWS, 0))  # rows, work
_MAX_TEST_ROWS_ALONE, _MAX_TEST_ROWS_A_FOLD, _MIN_TEST_ROWS = 50_000, 8_000, 400
_MAX_TEST_SCORES = 8_000_000  # rows times classes
_TIME_CUTS, _TIME_CUTS_IF_LARGE = (0.55, 0.7, 0.85), (0.8,)


@dataclass
class Splits:
    pairs: list[tuple[np.ndarray, np.ndarray]]  # training rows, held-out rows
    groups: np.ndarray  # rows of one group are not independent evidence
    method: str

    @property
    def held_out(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.pairs])


def assign_folds(y: np.ndarray, groups: np.ndarray, n_splits: int, seed: int) -> np.ndarray:
    """A fold for each row: groups are dealt out in turn, class by class and largest first.

    `StratifiedGroupKFold` loops over the groups in Python, which often takes longer than the whole fit.
    """
    sizes = np.bincount(groups)
    label = np.empty(len(sizes), dtype=y.dtype)
    rarest_last = np.argsort(-np.bincount(y)[y], kind="stable") if len(sizes) < len(y) else np.arange(len(y))
    label[groups[rarest_last]] = y[rarest_last]  # a group goes by its rarest class
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.lexsort((-np.log2(sizes[order]).astype(int), label[order]))]
    folds = np.empty(len(sizes), dtype=int)
    folds[order] = np.arange(len(sizes)) % n_splits
    return folds[groups]


def _count_splits(y: np.ndarray, groups: np.ndarray, all_scored: bool) -> int:
    """Folds shrink for a small class, but one tiny class must not halve what the others learn from."""
    counts = np.bincount(y)
    if len(y) < _MEDIUM_ROWS:
        wanted = np.clip(counts.min(), _MIN_SPLITS, _MAX_SPLITS)
    else:
        most = _MEDIUM_SPLITS if all_scored or len(y) < _MANY_ROWS else _MAX_SPLITS
        wanted = np.clip(counts.min(), _MEDIUM_SPLITS, most)
    return int(min(wanted, max(counts.max(), 2), groups.max() + 1))


def stratified_splits(y: np.ndarray, groups: np.ndarray, total_rows: int, seed: int, size: int | None) -> Splits:
    """Fewer folds are scored as the rows and the matrix's `size` grow. With None, every row is held out once."""
    n_splits, n_classes = _count_splits(y, groups, size is None), int(y.max()) + 1
    n_scored, max_rows = n_splits, len(y)
    if size is not None:
        work = size * (1 if n_classes == 2 else n_classes)
        if any(len(y) >= rows and work > most for rows, most in _TWO_FOLDS_FROM):
            n_scored = min(n_splits, 2)
        if total_rows >= LARGE_ROWS:
            n_scored = 1
        max_rows = _MAX_TEST_ROWS_ALONE if n_scored == 1 else _MAX_TEST_ROWS_A_FOLD
        max_rows = min(max_rows, max(_MAX_TEST_SCORES // n_classes // n_scored, _MIN_TEST_ROWS))
    folds, random, pairs = assign_folds(y, groups, n_splits, seed), np.random.default_rng(seed), []
    for fold in range(n_scored):
        test = np.flatnonzero(folds == fold)
        if len(test) > max_rows:
            test = np.sort(random.choice(test, max_rows, replace=False))
        pairs.append((np.flatnonzero(folds != fold), test))
    # A class with one row, or one group, cannot be both learned and held out.
    judged = [(train, test[np.bincount(y[train], minlength=n_classes)[y[test]] > 0]) for train, test in pairs]
    pairs = [(train, test) for train, test in judged if len(test)] or pairs
    method = f"{n_splits}-fold cross-validation"
    if n_scored < n_splits:
        method = "one validation split" if n_scored == 1 else f"{n_scored} of {n_splits} cross-validation folds"
    return Splits(pairs, groups, method)


def time_splits(times: np.ndarray, groups: np.ndarray | None, total_rows: int, column: str) -> Splits:
    """Each fold learns from the rows before a moment and is judged on the rows just after it.

    `TimeSeriesSplit` would cut between two rows of the same moment, and knows no groups.
    """
    ordered = np.sort(times[~np.isnan(times)])
    shares = _TIME_CUTS_IF_LARGE if total_rows >= LARGE_ROWS else _TIME_CUTS
    later = ordered[ordered > ordered[0]] if len(ordered) else ordered
    cuts = sorted({max(ordered[int(share * len(ordered))], later[0]) for share in shares}) if len(later) else []
    pairs = []
    for start, stop in zip(cuts, [*cuts[1:], np.inf], strict=False):
        train, test = np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < stop))
        if groups is not None:
            test = test[~np.isin(groups[test], groups[train])]
        if len(test):
            pairs.append((train, test[:: len(test) // _MAX_TEST_ROWS_ALONE + 1]))
    if not pairs:
        fix = "Leave out --group or --time" if groups is not None else "Choose a column with several different times"
        raise ClassifyError(f'--time: column "{column}" leaves no later rows to validate on. {fix}.')
    groups = np.arange(len(times)) if groups is None else groups
    return Splits(pairs[::-1], groups, f'validation on later rows only, by "{column}"')
