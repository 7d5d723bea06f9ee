"""Texts and lists of options, matched across spellings."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.model.columns.categories import parse_categories
from selector.model.columns.cells import as_strings, factorize, is_numeric
from selector.model.columns.column import Column
from selector.model.columns.folding import fold_characters, translation
from selector.model.columns.markup import MARKUP_CHARACTERS, visible_text
from selector.model.columns.values import Categorical
from selector.privacy import ADDRESS_PATTERN
from selector.util.spelling import normalize_text
from selector.util.workers import gen_batches

TEXT_CHARACTERS = 20_000  # of a longer text, only the start is learned from
_OPTION_SEPARATOR = re.compile("[;,|、]")
_BLOCK_ROWS = 50_000  # a larger hash table falls out of the processor's cache, and is ten times as slow
_SPACE = 0x20
_FEW_TEXTS = 20  # which are quicker to normalize one by one


def readable_text(cell: str, column: Column) -> str:
    """As much of a cell as is learned from, still as it was typed."""
    return (visible_text(cell) if column.strips_markup else cell)[:TEXT_CHARACTERS]


def simplify(text: str, column: Column) -> str:
    """With traditional Chinese characters in their simplified forms, where the column has any."""
    return text.translate(translation(column.traditional, column.simplified)) if column.traditional else text


def split_options(cell: str) -> list[str]:
    """The options in a normalized cell such as "email;phone" or "['email', 'phone']"."""
    options = (part.strip(" []{}'\"") for part in _OPTION_SEPARATOR.split(cell))
    return [option for option in options if option]


def _list_key(cell: str) -> str:
    options = set(split_options(normalize_text(cell[:TEXT_CHARACTERS])))
    return " ; ".join(sorted(options))


def parse_lists(cells: pa.ChunkedArray) -> Categorical:
    """As texts, in which neither the order of the options nor their separator shows."""
    return parse_categories(cells, _list_key)


def _is_cut(cell: str, column: Column) -> bool:
    return len(cell) > MARKUP_CHARACTERS or len(visible_text(cell) if column.strips_markup else cell) > TEXT_CHARACTERS


def cut_rows(cells: pa.ChunkedArray, column: Column) -> np.ndarray:
    """The rows whose text is too long to be read to its end."""
    if cells.nbytes <= TEXT_CHARACTERS or is_numeric(cells):
        return np.zeros(0, dtype=int)
    long = np.flatnonzero(pc.binary_length(cells).to_numpy() > TEXT_CHARACTERS)
    return long[[_is_cut(cells[row].as_py(), column) for row in long.tolist()]]


def _utf8(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """All their bytes, and the bounds of each text's. These are searched five times as fast as by a pattern."""
    offsets = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)
    content = np.frombuffer(texts.buffers()[2] or b"", np.int8)[offsets[0] : offsets[-1]]
    return content, offsets - offsets[0]


def _has_any(is_marked: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each text, whether any of its bytes is marked."""
    has_any = np.zeros(len(bounds) - 1, dtype=bool)
    if is_marked.any():
        filled_rows = np.flatnonzero(np.diff(bounds))
        has_any[filled_rows] = np.logical_or.reduceat(is_marked, bounds[filled_rows])
    return has_any


def _has_spare_spaces(texts: pa.StringArray) -> np.ndarray:
    """For each text, whether it starts or ends with a space, or has two together."""
    content, bounds = _utf8(texts)
    is_space = content == _SPACE
    is_edge = np.zeros(len(content) + 1, dtype=bool)  # before each byte, and after the last
    is_edge[bounds] = True
    is_edge[1:-1] |= is_space[1:] & is_space[:-1]
    return _has_any(is_space & (is_edge[:-1] | is_edge[1:]), bounds)


def _normalize_in_bulk(texts: pa.StringArray, column: Column) -> tuple[pa.StringArray, np.ndarray]:
    """The normalized texts, and whether each is so irregular that it is still to be done."""
    content, bounds = _utf8(texts)
    is_irregular = np.diff(bounds) > TEXT_CHARACTERS
    if column.strips_markup:
        is_irregular |= _has_any((content == ord("<")) | (content == ord("&")), bounds)
    normalized = pc.ascii_lower(texts)
    # The bytes are signed, so those beyond ASCII are negative.
    needs_folding = _has_any(content < _SPACE, bounds) & ~is_irregular
    if needs_folding.any():
        folded, failed = fold_characters(texts.filter(needs_folding), column.traditional, column.simplified)
        normalized = pc.replace_with_mask(normalized, needs_folding, folded)
        is_irregular[np.flatnonzero(needs_folding)[failed]] = True
    return normalized, is_irregular | _has_spare_spaces(normalized)


def _normalize_one_by_one(texts: pa.StringArray, column: Column) -> pa.StringArray:
    readable = (readable_text(text, column) for text in texts.to_pylist())
    return pa.array([simplify(normalize_text(text), column) for text in readable], pa.string())


def _normalize_texts(texts: pa.StringArray, column: Column) -> pa.StringArray:
    if len(texts) <= _FEW_TEXTS:
        return _normalize_one_by_one(texts, column)
    normalized, is_irregular = _normalize_in_bulk(texts, column)
    if not is_irregular.any():
        return normalized
    return pc.replace_with_mask(normalized, is_irregular, _normalize_one_by_one(texts.filter(is_irregular), column))


def _keep_only_domains(texts: pa.StringArray) -> pa.StringArray:
    content, _ = _utf8(texts)
    if ord("@") not in content:
        return texts
    may_hold_address = pc.match_substring_regex(texts, r"[^ ]@")  # far quicker than the whole pattern
    if not pc.any(may_hold_address).as_py():
        return texts
    domains = pc.replace_substring_regex(texts.filter(may_hold_address), ADDRESS_PATTERN, r"\1")
    return pc.replace_with_mask(texts, may_hold_address, domains)


def _parse_block(cells: pa.ChunkedArray, column: Column) -> Categorical:
    normalized = [_normalize_texts(chunk, column) for chunk in as_strings(cells).chunks]
    if column.hides_addresses:
        normalized = [_keep_only_domains(chunk) for chunk in normalized]
    codes, distinct = factorize(pa.chunked_array(normalized, pa.string()))
    return Categorical(codes, distinct.to_pylist())


def parse_texts(cells: pa.ChunkedArray, column: Column, run: Callable = map) -> Categorical:
    """Normalize a column of texts. Most are distinct, so repeats are sought only within a block of rows."""
    blocks = [cells[rows] for rows in gen_batches(max(len(cells), 1), _BLOCK_ROWS)]
    texts, *others = run(partial(_parse_block, column=column), blocks)
    codes = [texts.codes]
    for block in others:
        codes.append(block.codes + len(texts.categories))
        texts.categories += block.categories
    return Categorical(np.concatenate(codes), texts.categories)
