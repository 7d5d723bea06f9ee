"""Splits into training and held-out rows: stratified folds that keep groups together, or later rows only."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from selector.flowchart import LARGE_ROWS
from selector.messages import held_out as messages
from selector.messages.base import Message

_MIN_SPLITS = 3
_MEDIUM_SPLITS = 4
_MAX_SPLITS = 5
_MEDIUM_ROWS = 2_000
_MANY_ROWS = 20_000
# Where a fit is much work (matrix entries times binary models), two folds are enough rows to judge by.
_TWO_FOLDS_FROM = ((1_000, 12_000_000), (4_000, 4_000_000), (_MANY_ROWS, 0))  # rows, work
_ONE_FOLD_ROWS = 60_000  # a fifth of them are nearly as many as two folds would be scored on
_MAX_TEST_ROWS_ALONE = 50_000
_MAX_TEST_ROWS_A_FOLD = 8_000
_MIN_TEST_ROWS = 400
_MAX_TEST_SCORES = 8_000_000  # rows times classes
_MAX_LABEL_SCORES = 4_000_000  # rows times labels, whose calibration takes more copies
_TIME_CUTS = (0.55, 0.7, 0.85)
_TIME_CUTS_IF_LARGE = (0.8,)
_MAX_GAP_SHARE = 0.2  # of the rows that a fold could be judged on
_SUBJECT_PARTS = 3

FoldRows = tuple[np.ndarray, np.ndarray]  # training rows, held-out rows


@dataclass
class Splits:
    """The training rows and the held-out rows of each fold, and the name of the method that chose them."""

    pairs: list[FoldRows]  # one for each fold
    groups: np.ndarray  # rows of one group are not independent evidence
    method: Message

    @property
    def held_out(self) -> np.ndarray:
        """The held-out rows, fold after fold."""
        return np.concatenate([test for _, test in self.pairs])


def assign_folds(y: np.ndarray, groups: np.ndarray, n_splits: int, seed: int) -> np.ndarray:
    """A fold for each row: groups are dealt out in turn, class by class and largest first.

    `StratifiedGroupKFold` loops over the groups in Python, which often takes longer than the whole fit.
    """
    sizes = np.bincount(groups)
    group_labels = np.empty(len(sizes), dtype=y.dtype)
    rarest_last = np.argsort(-np.bincount(y)[y], kind="stable") if len(sizes) < len(y) else np.arange(len(y))
    group_labels[groups[rarest_last]] = y[rarest_last]  # a group goes by its rarest class
    order = np.random.default_rng(seed).permutation(len(sizes))
    rough_sizes = np.log2(sizes[order]).astype(int)  # so that groups of about one size stay in random order
    order = order[np.lexsort((-rough_sizes, group_labels[order]))]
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


def _scoring_budget(n_rows: int, total_rows: int, n_classes: int, n_splits: int, size: int) -> tuple[int, int]:
    """How many of the folds are scored, and on how many rows each at most."""
    n_models = 1 if n_classes == 2 else n_classes
    work = size * n_models
    n_scored = n_splits
    if any(n_rows >= min_rows and work > max_work for min_rows, max_work in _TWO_FOLDS_FROM):
        n_scored = min(n_splits, 2)
    max_rows = _MAX_TEST_ROWS_A_FOLD
    if total_rows >= LARGE_ROWS:
        n_scored = 1
        max_rows = _MAX_TEST_ROWS_ALONE
    elif n_rows >= _ONE_FOLD_ROWS:
        n_scored = 1
        max_rows = 2 * _MAX_TEST_ROWS_A_FOLD
    affordable_rows = max(_MAX_TEST_SCORES // n_classes // n_scored, _MIN_TEST_ROWS)
    return n_scored, min(max_rows, affordable_rows)


def _without_unlearned_classes(folds: list[FoldRows], y: np.ndarray, n_classes: int) -> list[FoldRows]:
    """A class with one row, or one group, cannot be both learned and held out."""
    kept = []
    for train, test in folds:
        is_learned = np.bincount(y[train], minlength=n_classes) > 0
        judged = test[is_learned[y[test]]]
        if len(judged):
            kept.append((train, judged))
    return kept or folds


def _method(n_scored: int, n_splits: int) -> Message:
    if n_scored >= n_splits:
        return messages.CrossValidation(n_folds=n_splits)
    if n_scored == 1:
        return messages.OneSplit()
    return messages.SomeFolds(n_scored=n_scored, n_folds=n_splits)


def stratified_splits(
    y: np.ndarray, groups: np.ndarray, total_rows: int, seed: int, size: int | None, n_labels: int = 0
) -> Splits:
    """Fewer folds are scored as the rows and the matrix's `size` grow. With None, every row is held out once."""
    n_classes = int(y.max()) + 1
    n_splits = _count_splits(y, groups, all_scored=size is None)
    n_scored = n_splits
    max_rows = len(y)
    if size is not None:
        n_scored, max_rows = _scoring_budget(len(y), total_rows, n_labels or n_classes, n_splits, size)

    fold_of_row = assign_folds(y, groups, n_splits, seed)
    random = np.random.default_rng(seed)
    folds = []
    for fold in range(n_scored):
        train = np.flatnonzero(fold_of_row != fold)
        test = np.flatnonzero(fold_of_row == fold)
        if len(test) > max_rows:
            test = np.sort(random.choice(test, max_rows, replace=False))
        folds.append((train, test))
    return Splits(_without_unlearned_classes(folds, y, n_classes), groups, _method(n_scored, n_splits))


def with_fewer_held_out(folds: list[FoldRows], n_labels: int) -> list[FoldRows]:
    """Thin the held-out rows until a score for each of them and each label fits in memory."""
    n_scores = n_labels * sum(len(test) for _, test in folds)
    step = math.ceil(n_scores / _MAX_LABEL_SCORES)
    return [(train, test[::step]) for train, test in folds]


def _with_subjects_apart(train: np.ndarray, test: np.ndarray, subjects: np.ndarray, fold: int) -> FoldRows:
    """Hold out the newcomers. Where they are few, as when every subject stays throughout, set some subjects aside."""
    is_new = ~np.isin(subjects[test], subjects[train])
    if is_new.mean() < 1 / _SUBJECT_PARTS:
        present = np.unique(subjects[test][~is_new])
        set_aside = present[fold % len(present) :: _SUBJECT_PARTS]
        is_new |= np.isin(subjects[test], set_aside)
        train = train[~np.isin(subjects[train], set_aside)]
    return train, test[is_new]


def time_splits(times: np.ndarray, subjects: np.ndarray | None, total_rows: int, gap: int = 0) -> list[FoldRows]:
    """Each fold learns from the rows before a moment, and is judged on rows after it. There may be no such fold.

    The first `gap` rows after the moment still resemble the last ones learned, and are skipped.
    `TimeSeriesSplit` would cut between two rows of the same moment, and knows no subjects.
    """
    ordered = np.sort(times[~np.isnan(times)])
    if not len(ordered) or ordered[0] == ordered[-1]:
        return []
    second_moment = ordered[ordered > ordered[0]][0]
    shares = _TIME_CUTS_IF_LARGE if total_rows >= LARGE_ROWS else _TIME_CUTS
    cuts = sorted({max(ordered[int(share * len(ordered))], second_moment) for share in shares})
    folds = []
    for fold, (start, stop) in enumerate(pairwise([*cuts, np.inf])):
        train = np.flatnonzero(times < start)
        test = np.flatnonzero((times >= start) & (times < stop))
        n_skipped = min(gap, int(_MAX_GAP_SHARE * len(test)))
        after_the_gap = np.sort(times[test])[n_skipped]
        test = test[times[test] >= after_the_gap]
        if subjects is not None:
            train, test = _with_subjects_apart(train, test, subjects, fold)
        if len(train) and len(test):
            folds.append((train, test[:: len(test) // _MAX_TEST_ROWS_ALONE + 1]))
    return folds[::-1]  # the largest first, since settings may be compared on that one alone
