"""Find a column that says whose row it is, where the rows of one subject would give each other away."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from selector.model.columns.categories import parse_categories
from selector.model.columns.cells import PLACEHOLDERS, as_strings
from selector.model.columns.column import Column
from selector.model.features.base import Encoded
from selector.model.features.categories import OrdinalEncoder
from selector.model.features.numbers import NumberScaler
from selector.model.features.terms import TermCounter
from selector.spelling import fold
from selector.tables.table import Table
from selector.training.kinds.words import named_like_an_id

_SUBJECT_NAME = re.compile(
    r"(patient|subject|subj|participant|person|user|customer|client|student|employee|member|respondent|speaker"
    r"|author|writer|player|account|device|machine|animal|session|household)[\W_]?(id|no\.?|num|number|name|code|nbr)?"
    r"|name|username|(患者|病人|用户|客户|会员|学生|员工|受试者|被试|设备)(id|编号|号|姓名|名)?|姓名"
)
_CODE = re.compile(r"[a-z]{1,8}[-_ ]?\d{2,}|(?=.*\d)[0-9a-f-]{8,}")
_FIRST_LOOK_ROWS, _MAX_CANDIDATES = 20, 10
_MIN_SUBJECTS, _MIN_PAIRS, _MAX_PAIRS, _MAX_COLUMNS = 10, 20, 3_000, 200
_MIN_PAIRED_SHARE = 0.15  # of the rows, that follow another of their subject
# A resemblance is the share of the difference between two strangers' rows that is gone between two of one subject.
_ALIKE, _SOMEWHAT_ALIKE, _CONSTANT, _SHARED_LABEL = 0.4, 0.2, 0.7, 0.2

Pairs = tuple[np.ndarray, np.ndarray]


def _is_named_a_subject(name: str) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(fold(name)))


def _is_id_like(column: Column, table: Table) -> bool:
    if column.kind == "id" or named_like_an_id(column.name) or _is_named_a_subject(column.name):
        return True
    cells = as_strings(table.cells[column.name][:_FIRST_LOOK_ROWS]).to_pylist() if column.kind == "category" else []
    return bool(cells) and all(_CODE.fullmatch(fold(cell)) for cell in cells)


def _pairs_within(keys: np.ndarray, rows: np.ndarray) -> Pairs:
    """Each of the shuffled `rows` beside another that has its key."""
    order = rows[np.argsort(keys[rows], kind="stable")]
    same = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
    return order[same], order[same + 1]


def _thinned(pairs: Pairs) -> Pairs:
    step = len(pairs[0]) // _MAX_PAIRS + 1
    return pairs[0][::step], pairs[1][::step]


def _text_differences(counts: sparse.csr_array, pairs: Pairs) -> float:
    one, other = (counts[rows] > 0 for rows in pairs)
    return float((one != other).sum() / max(one.sum() + other.sum(), 1))


def _differences(X: Encoded, pairs: Pairs, without: str) -> np.ndarray:
    """The mean difference in each column, but for the one that names the subjects."""
    names, (one, other) = [column.name for column in X.encoders.columns], _thinned(pairs)
    numbers = [
        i for i, source in enumerate(X.encoders[NumberScaler].numbers[:_MAX_COLUMNS]) if names[source] != without
    ]
    codes = [
        i for i, source in enumerate(X.encoders[OrdinalEncoder].sources[:_MAX_COLUMNS]) if names[source] != without
    ]
    texts = zip(X.encoders[TermCounter].sources, X[TermCounter], strict=True)
    return np.concatenate(
        [
            np.abs(X[NumberScaler][one[:, None], numbers] - X[NumberScaler][other[:, None], numbers]).mean(axis=0),
            (X[OrdinalEncoder][one[:, None], codes] != X[OrdinalEncoder][other[:, None], codes]).mean(axis=0),
            [_text_differences(counts, (one, other)) for source, counts in texts if names[source] != without],
        ]
    )


def _resemblance(own: np.ndarray, strangers: np.ndarray, n_pairs: int) -> np.ndarray:
    """Less what so few pairs could show by chance."""
    varies = strangers > 0
    return 1 - own[varies] / strangers[varies] - 1 / np.sqrt(n_pairs)


def _rows_resemble(name: str, subjects: np.ndarray, rows: np.ndarray, X: Encoded, y: np.ndarray) -> bool:
    one, other = _pairs_within(subjects, rows)
    by_chance = 1 - np.square(np.bincount(y[rows]) / len(rows)).sum()
    labels = _resemblance(np.array([(y[one] != y[other]).mean()]), np.array([by_chance]), len(one))
    share_a_label = labels.max(initial=0) >= _SHARED_LABEL
    if share_a_label and _is_named_a_subject(name):
        return True
    # Rows of one class resemble each other anyway, so set them beside strangers of that class.
    own = _pairs_within(subjects.astype(np.int64) * (int(y.max()) + 1) + y, rows)
    if len(own[0]) < _MIN_PAIRS:
        return False
    columns = _resemblance(_differences(X, own, name), _differences(X, _pairs_within(y, rows), name), len(own[0]))
    if not len(columns):
        return False
    has_a_mark = columns.mean() >= _SOMEWHAT_ALIKE or (named_like_an_id(name) and columns.max() >= _CONSTANT)
    return bool(columns.mean() >= _ALIKE or (share_a_label and has_a_mark))


def find_subject(
    table: Table, columns: Sequence[Column], X: Encoded, y: np.ndarray, row_hashes: np.ndarray, total_rows: int
) -> str | None:
    """Among `columns`, the one with the fewest subjects. `table` may be a sample, in which fewer rows meet."""
    found: dict[str, int] = {}
    for column in [column for column in columns if _is_id_like(column, table)][:_MAX_CANDIDATES]:
        subjects = parse_categories(table.cells[column.name])
        if not _MIN_SUBJECTS <= len(subjects.categories) <= len(table) - _MIN_PAIRS:
            continue
        rows = np.random.default_rng(0).permutation(np.unique(row_hashes, return_index=True)[1])  # copies prove nothing
        rows = rows[np.array([name not in PLACEHOLDERS for name in subjects.categories])[subjects.codes[rows]]]
        n_pairs = len(rows) - len(np.unique(subjects.codes[rows]))
        is_common = n_pairs >= max(_MIN_PAIRED_SHARE * len(rows) * len(table) / total_rows, _MIN_PAIRS)
        if is_common and _rows_resemble(column.name, subjects.codes, rows, X, y):
            found[column.name] = len(subjects.categories)
    return min(found, key=found.__getitem__, default=None)
