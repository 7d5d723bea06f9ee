"""Independent units: the rows of one subject, with all their copies and near copies, count as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from selector.detect.kinds.words import is_text_data
from selector.detect.profile import Profile
from selector.detect.resemblance import RowPairs, pairs_within
from selector.model.columns.column import Column
from selector.model.columns.values import Categorical, Values, hash_rows
from selector.training.data.near_copies import NearCopies, Space, find_near_copies
from selector.training.data.table_space import TableSpace
from selector.training.data.text_space import TextSpace
from selector.util.arrays import distinct_integers

_JUDGED_ROWS = 20_000
_MEASURED_VALUES = 20
_FEW_MEASURED_VALUES = 5
_MEASURED_VARIETY = 0.9
_MIN_CHANCE_DUPLICATES = 0.1  # that a row expects
_STOCK_TEXT_ROWS = 10  # texts that each come so often are a fixed list of answers
# A larger family is a pattern of the data, which new rows will follow too, and not one row copied.
_MAX_FAMILY_SHARE = 0.1
_SMALL_FAMILY = 10
_MAX_JOINED_SHARE = 0.2  # of the rows, in subjects that copies chain together


@dataclass
class Copies:
    """Which rows copy each other. `families` numbers them by first appearance, so the columns' order has no say."""

    row_hashes: np.ndarray
    families: np.ndarray
    are_natural: bool  # so few rows are possible that repeats are independent evidence
    near: NearCopies | None = None
    has_near_copy: np.ndarray | None = None  # of each row

    @property
    def exact_share(self) -> float:
        """The share of the rows that repeat an earlier one."""
        return 1 - len(distinct_integers(self.row_hashes)) / len(self.row_hashes)

    @property
    def near_share(self) -> float:
        """The share of the rows that are all but the same as an earlier one, and repeat none."""
        if not self.near:
            return 0.0
        n_families = int(self.families.max()) + 1
        return 1 - n_families / len(self.families) - self.exact_share


def number_by_first_row(keys: np.ndarray) -> np.ndarray:
    """Number the distinct keys from 0, in the order in which they first appear."""
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]


def _connected_components(n_rows: int, *links: RowPairs) -> np.ndarray:
    """A number for each row, which it shares with every row that these pairs of rows link it to."""
    from scipy.sparse.csgraph import connected_components

    first = np.concatenate([pairs.first for pairs in links])
    second = np.concatenate([pairs.second for pairs in links])
    graph = sparse.coo_array((np.ones(len(first), dtype=np.float32), (first, second)), shape=(n_rows, n_rows))
    return number_by_first_row(connected_components(graph, directed=False)[1])


def repeats_are_natural(
    columns: Sequence[Column], values: Sequence[Values], row_hashes: np.ndarray, total_rows: int
) -> bool:
    """Whether so few different rows are possible that new data will repeat the training rows too.

    Then holding repeats out together would understate the score. The test: were the columns independent,
    would a row expect a duplicate by chance?
    """
    rows = np.sort(np.unique(row_hashes, return_index=True)[1])[:_JUDGED_ROWS]
    chance = 1.0
    n_measured = 0
    for column, cells in zip(columns, values, strict=True):
        if column.kind == "text":
            return False
        keys = cells.codes if isinstance(cells, Categorical) else cells
        distinct, counts = np.unique(keys[rows], return_counts=True)
        chance *= float(np.square(counts / len(rows)).sum())
        varies = len(distinct) > max(_FEW_MEASURED_VALUES, _MEASURED_VARIETY * len(rows))
        if column.kind == "number" and varies and (distinct % 1 > 0).any():
            n_measured += 1
            if n_measured > 1 or len(distinct) > _MEASURED_VALUES:
                return False
        if chance * total_rows < _MIN_CHANCE_DUPLICATES:
            return False
    return True


def _space_for(profile: Profile, total_rows: int) -> Space | None:
    """Where to look for near copies, or None if the rows are alike by nature."""
    is_text, _ = is_text_data(profile.columns)
    if is_text:
        n_distinct = max(len(texts.categories) for texts in profile.texts)
        return TextSpace(profile) if _STOCK_TEXT_ROWS * n_distinct > len(profile) else None
    positions = [position for position, column in enumerate(profile.columns) if column.kind in ("number", "category")]
    if not positions:
        return None
    columns = [profile.columns[position] for position in positions]
    values = [profile.values[position] for position in positions]
    if len(columns) < len(profile.columns) and repeats_are_natural(columns, values, hash_rows(values), total_rows):
        return None
    return TableSpace(profile)


def find_copies(profile: Profile, y: np.ndarray, total_rows: int, are_natural: bool | None = None) -> Copies:
    """`profile` is all `total_rows` rows or a random sample. A saved model says whether its repeats `are_natural`."""
    hashes = hash_rows(list(profile.values))
    if are_natural is None:
        are_natural = repeats_are_natural(profile.columns, profile.values, hashes, total_rows)
    if are_natural:
        return Copies(hashes, np.arange(len(hashes)), are_natural=True)
    exact = Copies(hashes, number_by_first_row(hashes), are_natural=False)
    space = _space_for(profile, total_rows)
    if space is None:
        return exact
    firsts = np.unique(exact.families, return_index=True)[1]
    points = space.points(profile)
    if len(firsts) < len(hashes):
        points = points[firsts]
    near_copies = find_near_copies(space, points, y[firsts], coverage=len(hashes) / total_rows)
    if near_copies is None:
        return exact

    near, pairs = near_copies
    families = _connected_components(len(firsts), pairs)
    is_pattern = np.bincount(families)[families] > max(_MAX_FAMILY_SHARE * len(firsts), _SMALL_FAMILY)
    pairs = pairs.take(~is_pattern[pairs.first])
    if not pairs.n_pairs:
        return exact
    families = _connected_components(len(firsts), pairs)
    has_near_copy = np.bincount(families)[families] > 1
    return Copies(
        hashes, families[exact.families], are_natural=False, near=near, has_near_copy=has_near_copy[exact.families]
    )


def join_subjects(subjects: np.ndarray, copies: Copies) -> np.ndarray:
    """Two subjects that share a row are one unit, unless such rows are so common that they chain many together."""
    subjects = np.unique(subjects, return_inverse=True)[1]
    rows = np.arange(len(subjects))
    shared = pairs_within(copies.families, rows).across(subjects)
    if not shared.n_pairs:
        return subjects
    joined = _connected_components(len(rows), pairs_within(subjects, rows), shared)
    largest_allowed = max(_MAX_JOINED_SHARE * len(rows), np.bincount(subjects).max())
    return joined if np.bincount(joined).max() <= largest_allowed else subjects
