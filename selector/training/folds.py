"""Which rows are held out: stratified folds that keep related rows together, or later rows only."""

from dataclasses import dataclass

import numpy as np

from selector.errors import ClassifyError
from selector.flowchart import LARGE_ROWS
from selector.model.columns.column import Coded, Values

_ALL_FOLDS_ROWS = 20_000
_HALF_IS_ENOUGH_ROWS = 4_000
_ALL_FOLDS_WORK = 4_000_000  # matrix entries times binary models
_HELD_OUT_CELLS = 8_000_000  # rows times classes


@dataclass
class Plan:
    splits: list[tuple[np.ndarray, np.ndarray]]  # training rows, held-out rows
    units: np.ndarray  # rows with one number are not independent evidence
    method: str

    @property
    def held_out(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.splits])


def repeats_are_natural(values: list[Values], kinds: list[str], distinct_rows: np.ndarray, total_rows: int) -> bool:
    """Whether so few different rows are possible that new data will repeat the training rows too.

    Then holding repeats out together would understate the score. The test: were the columns independent,
    would a row expect a twin by chance?
    """
    chance, rows = 1.0, distinct_rows[:20_000]
    for column, kind in zip(values, kinds, strict=True):
        cells = column.codes[rows] if isinstance(column, Coded) else column[rows]
        different, counts = np.unique(cells, return_counts=True)
        is_measured = kind == "number" and len(different) > 20 and bool((different % 1 > 0).any())
        if kind == "text" or (is_measured and len(different) > 0.9 * len(rows)):
            return False
        chance *= float(np.square(counts / len(rows)).sum())
        if chance * total_rows < 0.1:
            return False
    return True


def assign_folds(y: np.ndarray, units: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold number for each row. Units are dealt out in turn, class by class and largest first."""
    sizes = np.bincount(units)
    rarity = np.bincount(y)[y]
    label = np.empty(len(sizes), dtype=y.dtype)
    by_rarity = np.argsort(-rarity, kind="stable") if len(sizes) < len(y) else np.arange(len(y))
    label[units[by_rarity]] = y[by_rarity]  # a unit goes by its rarest class
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.lexsort((-np.log2(sizes[order]).astype(int), label[order]))]
    folds = np.empty(len(sizes), dtype=int)
    folds[order] = np.arange(len(sizes)) % count
    return folds[units]


def plan_folds(y: np.ndarray, units: np.ndarray, total_rows: int, seed: int, entries: int | None) -> Plan:
    """Fewer folds are scored as rows and matrix `entries` grow. With None, every row is held out once."""
    complete = entries is None
    rows, counts = len(y), np.bincount(y)
    wanted = 4 if 2_000 <= rows < _ALL_FOLDS_ROWS or (complete and rows >= 2_000) else 5
    # Folds shrink for a small class, but one tiny class must not halve what the others learn from.
    count = int(min(wanted, max(counts.min(), 3 if rows < 2_000 else 4), max(counts.max(), 2), units.max() + 1))
    folds = assign_folds(y, units, count, seed)
    scored, most = count, rows
    if entries is not None:
        work = entries * (1 if len(counts) == 2 else len(counts))
        most_work = _ALL_FOLDS_WORK * (1 if rows >= _HALF_IS_ENOUGH_ROWS else 3)
        if rows >= _ALL_FOLDS_ROWS or (rows >= 1_000 and work > most_work):
            scored = min(count, 2)
        if total_rows >= LARGE_ROWS:
            scored = 1
        most = min(50_000 if scored == 1 else 8_000, max(_HELD_OUT_CELLS // len(counts) // scored, 400))
    random, splits = np.random.default_rng(seed), []
    for fold in range(scored):
        test = np.flatnonzero(folds == fold)
        if len(test) > most:
            test = np.sort(random.choice(test, most, replace=False))
        splits.append((np.flatnonzero(folds != fold), test))
    method = f"{count}-fold cross-validation"
    if scored < count:
        method = "one validation split" if scored == 1 else f"{scored} of {count} cross-validation folds"
    return Plan(splits, units, method)


def plan_by_time(times: np.ndarray, groups: np.ndarray | None, total_rows: int, column: str) -> Plan:
    """Each fold learns from the rows before a moment and is judged on the rows just after it."""
    ordered = np.sort(times[~np.isnan(times)])
    shares = [0.8] if total_rows >= LARGE_ROWS else [0.55, 0.7, 0.85]
    later = ordered[ordered > ordered[0]] if len(ordered) else ordered
    cuts = sorted({max(ordered[int(share * len(ordered))], later[0]) for share in shares}) if len(later) else []
    splits = []
    for start, stop in zip(cuts, [*cuts[1:], np.inf], strict=False):
        train, test = np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < stop))
        if groups is not None:
            test = test[~np.isin(groups[test], groups[train])]
        if len(test):
            splits.append((train, test[:: len(test) // 50_000 + 1]))
    if not splits:
        fix = "Leave out --group or --time" if groups is not None else "Choose a column with several different times"
        raise ClassifyError(f'--time: column "{column}" leaves no later rows to validate on. {fix}.')
    units = np.arange(len(times)) if groups is None else groups
    return Plan(splits[::-1], units, f'validation on later rows only, by "{column}"')
