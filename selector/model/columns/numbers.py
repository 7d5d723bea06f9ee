"""Numbers as people type them."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.spelling import fold
from selector.tables.cells import PLACEHOLDERS
from selector.tables.table import distinct, is_numeric

LARGEST = 1e30  # beyond this, sums of squares would overflow

_CURRENCY = r"(?:us\$|r\$|hk\$|nt\$|[$€£¥₹₩₽₺฿₫元円]|usd|eur|gbp|cny|rmb|jpy|chf)"
_DRESSED = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?{_CURRENCY}? ?(?P<inner>[-+(])? ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?\.?)(?P<exponent>e[-+]?[0-9]+)? ?(?P<times>[万亿])?"
    rf" ?(?P<after>-)? ?(?:{_CURRENCY}|(?P<unit>%|[^\W\d]{{1,8}}[23]?(?:/[^\W\d]{{1,4}}[23]?)?|°[cf]?))?"
    r" ?(?P<last>[-)])?"
)
_CLOCK = re.compile(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9]))?")
_MULTIPLES = {None: 1, "万": 1e4, "亿": 1e8}
_OTHER = {".": ",", ",": "."}
_WHOLE = r"(?:[0-9]*|[1-9][0-9]{0,2}(?:G[0-9]{2,3})*G[0-9]{3})"
_SPELLINGS = {
    mark: re.compile(_WHOLE.replace("G", f"[{other} '’]") + f"(?:[{mark}][0-9]*)?") for mark, other in _OTHER.items()
}
_AMBIGUOUS = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,e]*$"


def _only_reads_with(mark: str) -> str:
    m, g = f"[{mark}]", f"[{_OTHER[mark]}]"
    unmistakable = (
        rf"\d*{m}(\d\d?|\d{{4,}})|(0|\d{{4,}}){m}\d+|\d+({g}\d{{3}})+{m}\d+|\d+({g}\d{{3}}){{2,}}"
        rf"|\d+([\s\x{{a0}}\x{{202f}}']\d{{3}})+{m}\d+"
    )
    return rf"^[^\d.,]*({unmistakable})[^\d.,]*$"


def _floats(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _tamed(values: np.ndarray) -> np.ndarray:
    if len(values) and not (values.min() >= -LARGEST and values.max() <= LARGEST):
        return np.where(np.isfinite(values), np.clip(values, -LARGEST, LARGEST), np.nan)
    return values


def plain_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    """The column's values if each cell is a number as a program writes it."""
    try:
        if len(cells) > 1000:
            _floats(cells.slice(0, 50))  # a cast is slow to fail, so fail on a few cells
        return _tamed(_floats(cells))
    except pa.ArrowInvalid:
        return None


def read_number(cell: str, decimal: str) -> tuple[float, str] | None:
    """A cell's value and unit; NaN for a placeholder; None for anything else."""
    text = fold(cell[:100]).replace("−", "-").replace("–", "-")
    if text in PLACEHOLDERS:
        return math.nan, ""
    if clock := _CLOCK.fullmatch(text):
        return sum(int(part or 0) / 60**i for i, part in enumerate(clock.groups())), ""
    if not (found := _DRESSED.fullmatch(text)):
        return None
    signs = "".join(found[name] or "" for name in ("open", "sign", "inner", "after", "last"))
    mark = next((m for m in (decimal, _OTHER[decimal]) if _SPELLINGS[m].fullmatch(found["digits"])), None)
    if mark is None or signs not in ("", "+", "-", "()"):
        return None
    digits = re.sub(f"[^0-9{mark}]", "", found["digits"]).replace(",", ".")
    unit = found["unit"] or ""
    value = float(digits + (found["exponent"] or "")) * _MULTIPLES[found["times"]]
    return (-value if signs in ("-", "()") else value) / (100 if unit == "%" else 1), unit


def parse_numbers(cells: pa.ChunkedArray, decimal: str, unit: str = "") -> tuple[np.ndarray, np.ndarray]:
    """Values with NaN for empty, and the rows whose cell is neither a number nor a placeholder."""
    if (decimal == "." or is_numeric(cells)) and (values := plain_numbers(cells)) is not None:
        return values, np.zeros(0, dtype=int)
    trimmed = pc.ascii_trim_whitespace(cells)
    simple = pc.match_substring_regex(trimmed, rf"^-?\d+([{decimal}]\d+)?([eE][-+]?\d+)?$")
    digits = pc.if_else(simple, trimmed, pa.scalar(None, pa.string()))
    values = np.array(_floats(pc.replace_substring(digits, ",", ".") if decimal == "," else digits))
    rest = np.flatnonzero(np.isnan(values))
    codes, spellings = distinct(cells.take(rest))
    readings = [read_number(cell, decimal) for cell in spellings.to_pylist()]
    usable = [found[0] if found and found[1] in ("", "%", unit) else None for found in readings]
    values[rest] = np.array(usable, dtype=float)[codes]
    return _tamed(values), rest[np.array([value is None for value in usable], dtype=bool)[codes]]


def typical_size(values: np.ndarray) -> float | None:
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.partition(sizes, len(sizes) // 2)[len(sizes) // 2]) if len(sizes) else None


@dataclass
class Spelling:
    """What some cells show of how their column writes numbers."""

    cells: pa.ChunkedArray

    @cached_property
    def plain(self) -> np.ndarray | None:
        return plain_numbers(self.cells)

    def _matching(self, pattern: str) -> pa.ChunkedArray:
        return self.cells.filter(pc.match_substring_regex(self.cells, pattern))

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, where some cell allows only one."""
        if is_numeric(self.cells):
            return None
        points, commas = (len(self._matching(_only_reads_with(mark))) for mark in ".,")
        return None if points == commas else "." if points > commas else ","

    @cached_property
    def ambiguous(self) -> str | None:
        """A cell such as 1,234, which is a thousand times larger under one mark than under the other."""
        found = [] if is_numeric(self.cells) else self._matching(_AMBIGUOUS)
        return found[0].as_py().strip() if len(found) else None

    @cached_property
    def mostly_whole(self) -> bool:
        """Whether bare numbers such as 950 are too common beside 1,234 for it to be a decimal."""
        return len(self._matching(r"^[^\d.,]*[1-9]\d{0,2}[^\d.,]*$")) > 0.1 * len(self.cells)

    @cached_property
    def unit(self) -> str:
        """The unit that follows the numbers, if they agree on one."""
        if self.plain is not None:
            return ""
        readings = (read_number(cell, ".") for cell in self.cells.slice(0, 300).to_pylist())
        units = Counter(found[1] for found in readings if found and not math.isnan(found[0]))
        unit, count = units.most_common(1)[0] if units else ("", 0)
        return unit if count >= 0.8 * units.total() else ""


class Marks:
    """Settle each column's decimal mark from its own cells, then from the rest of its file."""

    def __init__(self, columns: list[Spelling], delimiter: str | None, forced: str | None) -> None:
        self.columns = columns
        self.forced = forced
        self.semicolons = delimiter == ";"
        self.has_commas = any(column.plain is None and column.decimal == "," for column in columns)

    @cached_property
    def has_points(self) -> bool:
        return any(column.decimal == "." for column in self.columns[:200])

    def settle(self, column: Spelling, trained: str = ".", typical: float | None = None) -> tuple[str, bool]:
        """The mark, and whether it is a guess that changes some value."""
        if self.forced:
            return self.forced, False
        if column.plain is not None and not (self.semicolons or self.has_commas or trained == ","):
            return ".", False
        if column.decimal or column.ambiguous is None:
            return column.decimal or ("," if self.has_commas and column.plain is None else "."), False
        if typical:
            sizes = {mark: typical_size(parse_numbers(column.cells, mark, column.unit)[0]) for mark in ".,"}
            gaps = {mark: abs(math.log10((size or typical) / typical)) for mark, size in sizes.items()}
            if max(gaps.values()) - min(gaps.values()) > 1:
                return min(gaps, key=gaps.__getitem__), min(gaps.values()) > 0.7
        written = "," if "," in column.ambiguous else "."
        if self.has_commas != self.has_points:
            return ("," if self.has_commas else "."), self.has_commas == (written == ".")
        if self.semicolons:
            return (_OTHER[written] if column.mostly_whole else written), True
        return ".", True
