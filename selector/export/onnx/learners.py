"""Each learner's class scores, in ONNX."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np

from selector.export.onnx.columns import Columns
from selector.export.onnx.graph import DOUBLE, FLOAT, Tensor
from selector.export.pieces import Grid, Numbers, Piece, Placed, Spline, lowest_above
from selector.model.learners.distance import DistanceLearner
from selector.model.learners.kernels import KernelLearner, Nystroem, SupportVectors
from selector.model.learners.linear import Linear
from selector.model.learners.multiclass import count_binary_models, pairs_of
from selector.model.learners.naive_bayes import MAX_SCORE_GAP, VAR_SMOOTHING, NaiveBayes
from selector.model.learners.neighbors import MIN_DISTANCE, TIE_BREAKER, KNeighbors
from selector.model.learners.trees import Trees
from selector.options import Multiclass

ML = "ai.onnx.ml"
_CHUNK_CELLS = 500_000  # rows times stored points


def _numbers(columns: Columns, piece: Numbers, coef: np.ndarray) -> Tensor:
    return columns.all_scaled @ coef


def _spline(columns: Columns, piece: Spline, coef: np.ndarray) -> Tensor:
    """Each span between two knots adds its rise, as far as the value has come along it."""
    along = (columns.scaled(piece.position) - piece.knots[:-1]) / np.diff(piece.knots)
    return along.op("Clip", 0, 1) @ np.diff(coef, axis=0) + coef[0]


def _grid(columns: Columns, piece: Grid, coef: np.ndarray) -> Tensor:
    steps = (columns.part(axis) * np.array(stride) for axis, stride in zip(piece.axes, piece.strides, strict=True))
    return reduce(add, steps).index_into(piece.by_cell(coef))


_TIMES: dict[type[Piece], Callable[[Columns, Any, np.ndarray], Tensor]] = {
    Numbers: _numbers,
    Spline: _spline,
    Grid: _grid,
}


def _products(columns: Columns, pieces: Placed, coef: np.ndarray) -> list[Tensor]:
    return [_TIMES[type(piece)](columns, piece, coef[features].astype(float)) for piece, features in pieces]


def _matrix(columns: Columns, pieces: Placed, selected: np.ndarray) -> Tensor:
    """Rows by the rising `selected` features."""
    parts = []
    for piece, features in pieces:
        if not len(own := selected[(selected >= features.start) & (selected < features.stop)] - features.start):
            continue
        if isinstance(piece, Numbers):
            parts.append(columns.all_scaled.take(own))
        else:
            parts.append(_TIMES[type(piece)](columns, piece, np.eye(piece.width)[:, own]))
    return columns.graph.side_by_side(parts).cast(FLOAT)


def _class_scores(margins: Tensor, n_classes: int, multiclass: Multiclass) -> Tensor:
    if n_classes == 2:
        return margins * np.array([-0.5, 0.5])
    if multiclass == "ovr":
        return margins
    models, signs = map(np.array, zip(*(pairs_of(n_classes, own) for own in range(n_classes)), strict=True))
    return (margins.take(models) * signs.astype(float)).reduce("Min", axis=2)


def linear(columns: Columns, learner: Linear, pieces: Placed) -> Tensor:
    margins = reduce(add, _products(columns, pieces, learner.state.coef)) + learner.state.intercept.astype(float)
    return _class_scores(margins, learner.n_classes, learner.state.multiclass)


def naive_bayes(columns: Columns, learner: NaiveBayes, pieces: Placed) -> Tensor:
    """Each piece is one category column, and so one feature of a row."""
    state, terms = learner.state, _products(columns, pieces, learner.feature_log_prob)
    mean, variance = state.theta.T.astype(float), state.var.T.astype(float) + VAR_SMOOTHING
    if learner.is_gaussian:
        terms += [(columns.all_scaled * columns.all_scaled) @ (-0.5 / variance), columns.all_scaled @ (mean / variance)]
    constant = np.log(state.class_count.astype(float)) - (np.log(variance) + mean**2 / variance).sum(axis=0) / 2
    likelihoods = reduce(add, terms) + constant
    return ((likelihoods - likelihoods.reduce("Max", keepdims=True)) * (1 + len(pieces)) ** -0.5).op(
        "Max", -MAX_SCORE_GAP
    )


def trees(columns: Columns, learner: Trees, pieces: Placed) -> Tensor:
    n_models, listed = count_binary_models(learner.n_classes), defaultdict[str, list[Any]](list)
    used = np.unique(np.concatenate([[0], *(tree.split_feature for tree in learner.trees)]).astype(int))
    for number, tree in enumerate(learner.trees):
        n_splits, n_leaves = len(tree.threshold), len(tree.leaf_value)
        left, right = (np.where(child < 0, n_splits + ~child, child) for child in (tree.left_child, tree.right_child))
        splits = {
            "nodes_featureids": np.searchsorted(used, tree.split_feature),
            "nodes_values": lowest_above(tree.threshold),
            "nodes_truenodeids": left,
            "nodes_falsenodeids": right,
        }
        for name, values in splits.items():
            listed[name] += np.pad(values, (0, n_leaves)).tolist()
        listed["nodes_modes"] += ["BRANCH_LT"] * n_splits + ["LEAF"] * n_leaves
        listed["nodes_treeids"] += [number] * (n_splits + n_leaves)
        listed["nodes_nodeids"] += range(n_splits + n_leaves)
        listed["target_treeids"] += [number] * n_leaves
        listed["target_nodeids"] += range(n_splits, n_splits + n_leaves)
        listed["target_ids"] += [number % n_models] * n_leaves
        listed["target_weights"] += tree.leaf_value.tolist()
    matrix = _matrix(columns, pieces, used).cast(DOUBLE)  # the leaves are then added up as doubles
    margins = matrix.op("TreeEnsembleRegressor", domain=ML, n_targets=n_models, **listed)
    return _class_scores(margins.cast(DOUBLE), learner.n_classes, "ovr")


def _by_distance(
    columns: Columns,
    learner: DistanceLearner,
    pieces: Placed,
    stored: np.ndarray,
    extra: np.ndarray | float,
    score: Callable[[Tensor], Tensor],
) -> Tensor:
    """`score` is given the squared distances to the `stored` points, plus `extra`."""
    space, graph = learner.state.space, columns.graph
    points = (_matrix(columns, pieces, space.selected) * space.scale.astype(np.float32)).cast(DOUBLE)
    across, norms = graph.op("Cast", -2 * stored.T, to=DOUBLE), np.square(stored.astype(float)).sum(axis=1) + extra

    def work(chunk: Tensor) -> Tensor:
        return score((chunk @ across + norms + (chunk * chunk).reduce("Sum", keepdims=True)).op("Max", 0))

    return graph.in_chunks(points, len(space.selected), max(_CHUNK_CELLS // len(stored), 1), work)


def neighbors(columns: Columns, learner: KNeighbors, pieces: Placed) -> Tensor:
    state, k = learner.state, min(learner.state.k, len(learner.state.y))

    def score(squared: Tensor) -> Tensor:
        nearest, found = squared.graph.ops("TopK", 2, squared, np.array([k]), largest=0)
        distances = nearest.op("Sqrt")
        votes = found.index_into(state.y.astype(np.int64)).new_axis(2).op("Equal", np.arange(learner.n_classes))
        weighted = votes.cast(DOUBLE)
        if state.weights == "distance":
            weighted /= distances.op("Max", MIN_DISTANCE).new_axis(2)
        totals = weighted.reduce("Sum")
        shares, priors = totals / totals.reduce("Sum", keepdims=True), np.bincount(state.y) / len(state.y)
        scores = ((shares * k + priors * state.prior_votes) / (k + state.prior_votes)).op("Log")
        return scores * (distances.take([0]) >= MIN_DISTANCE).where(1, state.duplicate_scale)

    return _by_distance(columns, learner, pieces, state.points, np.arange(len(state.y)) * TIE_BREAKER**2, score)


def _by_kernel(columns: Columns, learner: KernelLearner, pieces: Placed, score: Callable[[Tensor], Tensor]) -> Tensor:
    state = learner.state
    return _by_distance(
        columns, learner, pieces, state.vectors, 0, lambda squared: score((squared * -state.gamma).op("Exp"))
    )


def nystroem(columns: Columns, learner: Nystroem, pieces: Placed) -> Tensor:
    coef, intercept = learner.state.coef.astype(float), learner.state.intercept.astype(float)
    return _class_scores(
        _by_kernel(columns, learner, pieces, lambda kernel: kernel @ coef + intercept), learner.n_classes, "ovr"
    )


def support_vectors(columns: Columns, learner: SupportVectors, pieces: Placed) -> Tensor:
    state, n_classes = learner.state, learner.n_classes
    first, second = np.triu_indices(n_classes, 1)

    def score(kernel: Tensor) -> Tensor:
        by_class = [
            kernel.op("Slice", np.array([start]), np.array([stop]), np.array([1]))
            @ state.dual_coef[:, start:stop].T.astype(float)
            for start, stop in pairwise(np.cumsum([0, *state.n_support]).tolist())
        ]
        sums = kernel.graph.side_by_side(by_class)
        margins = sums.take(first * (n_classes - 1) + second - 1) + sums.take(second * (n_classes - 1) + first)
        return _class_scores(margins + state.intercept.astype(float), n_classes, "ovo")

    return _by_kernel(columns, learner, pieces, score)
