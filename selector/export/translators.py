"""The one table of what can be exported. Each block and learner has its translators, or the reason why not."""

from collections.abc import Callable
from typing import Any, Literal

from selector.errors import ClassifyError
from selector.export import pieces
from selector.export.onnx import learners as onnx
from selector.export.sql import learners as sql
from selector.messages import exporting
from selector.messages.base import Message
from selector.model.features.bins import AboveMean, BinPairs
from selector.model.features.categories import CommonCategories, OneHot
from selector.model.features.embeddings import Embeddings, EmbeddingsBySign
from selector.model.features.interactions import Interactions
from selector.model.features.matrix import SparseFeatures, SparseMagnitudes
from selector.model.features.numbers import ScaledNumbers
from selector.model.features.splines import Splines
from selector.model.features.terms import CommonWords, TfIdf, WordPresence
from selector.model.features.text_length import TextLength
from selector.model.features.union import FeatureUnion
from selector.model.learners.kernels import Nystroem, SupportVectors
from selector.model.learners.label_naive_bayes import LabelNaiveBayes
from selector.model.learners.label_neighbors import LabelNeighbors
from selector.model.learners.linear import Linear
from selector.model.learners.naive_bayes import NaiveBayes
from selector.model.learners.neighbors import KNeighbors
from selector.model.learners.trees import Trees
from selector.model.model import Model

Target = Literal["sql", "onnx"]
Entry = dict[Target, Callable[..., Any] | Message]

_TEXT = exporting.LearnsFromText()
_MATRIX = exporting.FittedOnMatrix()


def _both(translator: Callable[..., Any] | Message) -> Entry:
    return {"sql": translator, "onnx": translator}


TRANSLATORS: dict[type, Entry] = {
    ScaledNumbers: _both(pieces.scaled_numbers),
    Splines: _both(pieces.splines),
    BinPairs: _both(pieces.bin_pairs),
    Interactions: _both(pieces.interactions),
    OneHot: _both(pieces.one_hot),
    CommonCategories: _both(pieces.one_hot),
    AboveMean: _both(pieces.above_mean),
    TextLength: _both(_TEXT),
    TfIdf: _both(_TEXT),
    CommonWords: _both(_TEXT),
    WordPresence: _both(_TEXT),
    Embeddings: _both(_TEXT),
    EmbeddingsBySign: _both(_TEXT),
    SparseFeatures: _both(_MATRIX),
    SparseMagnitudes: _both(_MATRIX),
    Linear: {"sql": sql.linear, "onnx": onnx.linear},
    NaiveBayes: {"sql": sql.naive_bayes, "onnx": onnx.naive_bayes},
    Trees: {"sql": sql.trees, "onnx": onnx.trees},
    KNeighbors: {"sql": exporting.ComparesWithTrainingRows(), "onnx": onnx.neighbors},
    Nystroem: {"sql": exporting.ComparesWithStoredRows(), "onnx": onnx.nystroem},
    SupportVectors: {"sql": exporting.ComparesWithStoredRows(), "onnx": onnx.support_vectors},
    LabelNaiveBayes: {"sql": sql.label_naive_bayes, "onnx": onnx.label_naive_bayes},
    LabelNeighbors: {"sql": exporting.ComparesWithTrainingRows(), "onnx": onnx.label_neighbors},
}


def objection(kind: type, target: Target) -> Message | None:
    """Why this class of block or learner cannot be exported, or None if it can."""
    entry = TRANSLATORS[kind][target]
    return entry if isinstance(entry, Message) else None


def _translator(kind: type, target: Target) -> Callable[..., Any]:
    entry = TRANSLATORS[kind][target]
    if isinstance(entry, Message):
        raise ClassifyError(exporting.NotExportable(reason=entry))
    return entry


def _placed_pieces(features: FeatureUnion, target: Target) -> pieces.Placed:
    placed = []
    start = 0
    for block, weight in features.weighted:
        if weight != 1:  # a table's blocks are only weighted where there is text too
            raise ClassifyError(exporting.NotExportable(reason=_TEXT))
        translate = _translator(type(block), target)
        for piece in translate(block, features.encoders):
            placed.append((piece, slice(start, start + piece.width)))
            start += piece.width
    return placed


def member_scores(target: Target, columns: Any, model: Model) -> list[tuple[Any, float]]:
    """The class scores of each member of a blend, or of the one learner, with their weight."""
    members = []
    for learner, share in model.learner.members:
        translate = _translator(type(learner), target)
        scores = translate(columns, learner, _placed_pieces(learner.features, target))
        members.append((scores, share))
    return members
