"""Every encoder and feature block. Being listed here is all that one needs to be fitted, saved and loaded."""

from collections.abc import Mapping, Sequence
from typing import Any

from selector.model.columns.column import Column
from selector.model.columns.values import Values
from selector.model.features.base import Block, Blocks, ColumnEncoder, Encoded, Encoders
from selector.model.features.bins import AboveMean, BinPairs
from selector.model.features.categories import CommonCategories, OneHot, OrdinalEncoder
from selector.model.features.embeddings import Embeddings, EmbeddingsBySign, TextEmbedder
from selector.model.features.interactions import Interactions
from selector.model.features.matrix import MatrixScaler, SparseFeatures, SparseMagnitudes
from selector.model.features.numbers import NumberScaler, ScaledNumbers
from selector.model.features.splines import Splines
from selector.model.features.terms import CommonWords, TermCounter, TfIdf, WordPresence
from selector.model.features.text_length import TextLength

ENCODERS: tuple[type[ColumnEncoder], ...] = (NumberScaler, OrdinalEncoder, TermCounter, MatrixScaler, TextEmbedder)
# Fitted in this order, so a block may build on those above it.
BLOCKS: tuple[type[Block], ...] = (
    ScaledNumbers,
    Splines,
    BinPairs,
    Interactions,
    AboveMean,
    OneHot,
    CommonCategories,
    SparseFeatures,
    SparseMagnitudes,
    Embeddings,
    EmbeddingsBySign,
    TextLength,
    TfIdf,
    CommonWords,
    WordPresence,
)


def fit_encoders(
    columns: Sequence[Column],
    values: Sequence[Values],
    n_classes: int,
    known: Mapping[Any, tuple[ColumnEncoder, Any]] | None = None,
) -> Encoded:
    """`known` has any encoders that are fitted already, each with its output."""
    known = known or {}
    fitted = {}
    outputs = {}
    for kind in ENCODERS:
        fitted[kind], outputs[kind] = known.get(kind) or kind.fit_transform(columns, values, n_classes)
    return Encoded(Encoders(columns, fitted), outputs, values[0].shape[0])


def fit_blocks(X: Encoded, total_rows: int) -> Blocks:
    blocks: dict[type[Block], Block] = {}
    for kind in BLOCKS:
        blocks[kind] = kind.fit(X, total_rows, blocks)
    return blocks
