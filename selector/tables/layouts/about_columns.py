"""Recognisers of rows under the names that describe the columns. Each adds to the header, and says if it did."""

import re
from collections.abc import Sequence

from selector.spelling import fold
from selector.tables.cells import is_placeholder
from selector.tables.layouts.body import is_units
from selector.tables.layouts.header import Header

_RULE = re.compile(r"[:+]?[-=─]{3,}[-=─:+]*")
_TYPE = re.compile(
    r"continuous|discrete|string|time|[cdst]|numeric|categorical|varchar|text|boolean|bool|str|date|timestamp"
    r"|double|(big|small|tiny)int|integer|(u?int|float|[iuf])(8|16|32|64)|int|float|decimal\(.*\)|<\w{3,4}>"
)
_ORANGE_FLAG = re.compile(r"class|meta|ignore|weight|[cmiw]|\S+=\S+")
_SENTENCE_WORDS = 3


def _all_match(pattern: re.Pattern[str], row: Sequence[str]) -> bool:
    cells = [fold(cell) for cell in row if cell.strip()]
    return bool(cells) and all(map(pattern.fullmatch, cells))


def _is_import_ids(row: Sequence[str]) -> bool:
    return any(re.match(r"""\{ ?["']ImportId["']""", cell) for cell in row)


def qualtrics(header: Header) -> bool:
    """The wording of each question, and then its import id."""
    found = [i for i, row in enumerate(header.rows[header.stop : header.stop + 2]) if _is_import_ids(row)]
    header.stop += found[-1] + 1 if found else 0
    return bool(found)


def ruled_line(header: Header) -> bool:
    is_found = _all_match(_RULE, header.below) and all(cell.strip() for cell in header.below[: len(header.names)])
    is_found = is_found and not any(_all_match(_RULE, row) for row in header.data[1:])  # as a mark for "empty"
    header.stop += is_found
    return is_found


def types(header: Header) -> bool:
    """As Orange and database consoles write them. Orange adds a row of flags, which names the class column."""
    row = header.below
    fits, words, novel = header.body.evidence(row)
    has_long_word = any(len(cell.strip()) > 1 for cell in row)
    if not _all_match(_TYPE, row) or fits or not (words or (novel > 1 and has_long_word)):
        return False
    if header.holds_known_category(row):
        return False
    header.kinds |= {position: "category" for position, cell in enumerate(row) if fold(cell) in ("discrete", "d")}
    header.stop += 1
    if _all_match(_ORANGE_FLAG, header.below):
        flags = [fold(cell) for cell in header.below]
        header.kinds |= {position: "ignored" for position, flag in enumerate(flags) if flag in ("ignore", "i")}
        header.target = next((position for position, flag in enumerate(flags) if flag in ("class", "c")), None)
        header.stop += 1
    return True


def units_or_descriptions(header: Header) -> bool:
    """Words in every column of numbers, and nothing that fits its column."""
    row, body = header.below, header.body
    fits, words, novel = body.evidence(row)
    if fits or not words or header.holds_known_category(row):
        return False
    is_found = words == len(body.numeric) and words + novel > 1
    if header.expected.from_model:  # a row to answer may say "tbd" in place of each number
        said = {fold(row[i]) for i in body.numeric if i < len(row) and not is_placeholder(row[i])}
        is_found = is_found and (len(said) > 1 or (novel > 0 and len(said.pop().split()) >= _SENTENCE_WORDS))
    is_found = is_found or is_units(row)
    header.stop += is_found
    return is_found
