"""Many texts are normalized and counted in bulk, and must come out as each does by itself."""

import sys
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from selector.messages.common import NOTHING
from selector.model.columns.column import Column
from selector.model.columns.texts import TEXT_CHARACTERS, parse_texts, readable_text, simplify
from selector.model.features.counting import KeyIndex, count_cells
from selector.model.features.tokens import tokenize
from selector.model.features.vocabulary import Vocabulary
from selector.util.spelling import normalize_text

PLAIN = Column("note", "text", NOTHING)
CHINESE_PAGES = Column("note", "text", NOTHING, strips_markup=True, traditional="體門", simplified="体门")
AWKWARD = [*"aZ'體門，Ａß…İΣ①¨ｶﾞㄱㅏ가😀 \t\n\0\x1f\x7f\x85\xa0\u3000\u0301\u11a8\ufe0f＜", "<b>x</b>", "&amp;", "  "]


def assert_normalized_alike(texts, column):
    cells = pa.chunked_array([["before", *texts]])[1:]
    expected = [simplify(normalize_text(readable_text(text, column)), column) for text in texts]
    assert parse_texts(cells, column).strings() == expected


@pytest.mark.parametrize("column", [PLAIN, CHINESE_PAGES])
@given(st.lists(st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=5).map("".join), max_size=8))
def test_many_texts_are_normalized_as_each_is_alone(column, texts):
    assert_normalized_alike(texts * 25, column)


def test_long_texts_are_cut_among_many():
    assert_normalized_alike(["體" * (TEXT_CHARACTERS + 1), "A" * (TEXT_CHARACTERS + 1), *["", "B"] * 20], CHINESE_PAGES)


def test_every_character_with_another_form_is_normalized_and_its_parts_are_joined():
    characters = [chr(point) for point in range(sys.maxunicode + 1)]
    changing = [letter for letter in characters if unicodedata.decomposition(letter) or letter != letter.casefold()]
    changing += [*filter(str.isspace, characters), "각"]
    parts = [unicodedata.normalize("NFD", letter) for letter in changing]
    assert_normalized_alike([f"a{text}b" for text in changing + parts], PLAIN)


def test_tokens_keep_their_bytes_whatever_the_size_of_their_characters():
    tokens = tokenize(["don’t pay 5€, café!", "", "好𠀀😀ok 'так'"] * 4_000)
    assert tokens.starts[:4].tolist() == [0, 7, 7, 14]
    expected = ["don't", "pay", "5", "€", ",", "café", "!", "好", "𠀀", "😀", "ok", "'", "так", "'"]
    assert tokens.words.take(tokens.ids).to_pylist() == expected * 4_000


def test_many_texts_get_the_counts_of_training_and_of_each_text_alone():
    random = np.random.default_rng(0)
    words = ["banana", "bananana", "a", "好", ",", "x" * 40, *(f"word{chr(97 + i % 26)}{i}" for i in range(99))]
    texts = [" ".join(random.choice(words, random.integers(8))) for _ in range(1_200)]
    vocabulary, in_training = Vocabulary.fit_transform(texts, max_features=240)
    counts = vocabulary.transform(texts)
    assert (counts != in_training).nnz == 0
    assert counts.has_canonical_format
    rows = [0, 499, 500, 1_199]
    assert (sparse.vstack([vocabulary.transform([texts[row]]) for row in rows]) != counts[rows]).nnz == 0


@pytest.mark.parametrize("n_known", [0, 1, 5_000])
@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_an_index_finds_known_keys_and_no_others(n_known, dtype):
    limits = np.iinfo(dtype)
    keys = np.random.default_rng(0).integers(limits.min, limits.max, 10_000, dtype=dtype)
    keys[:2] = [0, limits.max]
    positions = np.arange(len(keys))
    np.testing.assert_array_equal(KeyIndex(keys[:n_known]).find(keys), np.where(positions < n_known, positions, -1))


@pytest.mark.parametrize("shape", [(3, 4), (4_095, 2**19 - 1), (4_096, 2**19 - 1), (70_000, 300_000)])
def test_cells_are_counted_in_a_matrix_of_any_shape(shape):
    last_row, last_column = np.subtract(shape, 1).tolist()
    cells = [(last_row, last_column), (0, last_column), (last_row, 0), (last_row, last_column), (0, 0)]
    rows, columns = np.array(cells, dtype=np.int32).T
    assert dict(count_cells(rows, columns, shape).todok().items()) == Counter(cells)
