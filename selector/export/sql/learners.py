"""Each learner's class scores, in SQL."""

from collections.abc import Callable, Iterator
from functools import cache, reduce
from operator import add
from typing import Any

import numpy as np

from selector.export.pieces import Grid, Numbers, Piece, Placed, Spline, lowest_above
from selector.export.sql.columns import Columns
from selector.export.sql.expressions import Sql, as_sql, case, greatest, just_under, least, look_up, piecewise, weight
from selector.model.learners.lightgbm_text import Tree
from selector.model.learners.linear import Linear
from selector.model.learners.multiclass import REST, binary_problems, count_binary_models, pairs_of
from selector.model.learners.naive_bayes import MAX_SCORE_GAP, VAR_SMOOTHING, NaiveBayes
from selector.model.learners.trees import Trees
from selector.options import Multiclass

Terms = Callable[[np.ndarray], Iterator[Sql]]  # from the weights of a piece's features


def _numbers(columns: Columns, piece: Numbers) -> Terms:
    return lambda coef: (
        weight(coef[position]) * columns.scaled(position) for position in np.flatnonzero(coef).tolist()
    )


def _spline(columns: Columns, piece: Spline) -> Terms:
    def terms(coef: np.ndarray) -> Iterator[Sql]:
        value, knots = columns.scaled(piece.position), piece.knots
        slopes = np.diff(coef.astype(float)) / np.diff(knots)
        lines = [
            weight(slope) * (value - knot) + weight(start)
            for slope, knot, start in zip(slopes, knots, coef, strict=False)
        ]
        yield piecewise(value, knots.tolist(), [weight(coef[0]), *lines, weight(coef[-1])])

    return terms


def _grid(columns: Columns, piece: Grid) -> Terms:
    parts = [columns.part(axis) for axis in piece.axes]
    steps = (stride * part if stride > 1 else part for part, stride in zip(parts, piece.strides, strict=True))
    cell = columns.query.define("binned", "cell", reduce(add, steps)) if len(parts) > 1 else parts[0]
    return lambda coef: iter([look_up(cell, list(map(weight, piece.by_cell(coef))))] if coef.any() else [])


_TERMS: dict[type[Piece], Callable[[Columns, Any], Terms]] = {Numbers: _numbers, Spline: _spline, Grid: _grid}


def _weighted_sums(columns: Columns, pieces: Placed, coef: np.ndarray) -> Iterator[list[Sql]]:
    """The terms of each column of `coef`."""
    writers = [(_TERMS[type(piece)](columns, piece), features) for piece, features in pieces]
    return ([term for terms, features in writers for term in terms(own[features])] for own in coef.T)


def _class_scores(columns: Columns, sums: Iterator[list[Any]], multiclass: Multiclass) -> list[Sql]:
    """As `multiclass.class_scores`, from the terms of each binary model's margin."""
    labels = columns.model.classes
    sides = binary_problems(len(labels), multiclass)
    columns.query.check_width(len(sides))
    names = (f"margin {labels[own]}" + ("" if other == REST else f" over {labels[other]}") for own, other in sides)
    margins = [columns.query.define("margins", name, *terms) for name, terms in zip(names, sums, strict=True)]
    if len(labels) == 2:
        return [-0.5 * margins[0], 0.5 * margins[0]]
    if multiclass == "ovr":
        return margins
    pairs = (zip(*pairs_of(len(labels), own), strict=True) for own in range(len(labels)))
    return [least(*(margins[model] if sign > 0 else -margins[model] for model, sign in own)) for own in pairs]


def linear(columns: Columns, learner: Linear, pieces: Placed) -> list[Sql]:
    state = learner.state
    sums = zip(state.intercept, _weighted_sums(columns, pieces, state.coef), strict=True)
    return _class_scores(columns, ([weight(intercept), *terms] for intercept, terms in sums), state.multiclass)


def naive_bayes(columns: Columns, learner: NaiveBayes, pieces: Placed) -> list[Sql]:
    """Each piece is one category column, and so one feature of a row."""
    state, likelihoods = learner.state, []
    for own, terms in enumerate(_weighted_sums(columns, pieces, learner.feature_log_prob)):
        variances = state.var[own] + VAR_SMOOTHING
        for position, (mean, variance) in enumerate(zip(state.theta[own], variances, strict=True)):
            gap = columns.scaled(position) - mean
            terms.append(float(-0.5 / variance) * (gap * gap))
        constant = np.log(state.class_count[own]) - np.log(variances).sum() / 2
        likelihoods.append(
            columns.query.define("margins", f"likelihood {columns.model.classes[own]}", constant, *terms)
        )
    top, damping = columns.query.define("margins", "top likelihood", greatest(*likelihoods)), (1 + len(pieces)) ** -0.5
    return [greatest(damping * (one - top), -MAX_SCORE_GAP) for one in likelihoods]


def _split(columns: Columns, piece: Piece, feature: int, edge: float) -> tuple[Sql, Sql]:
    """When a row goes left, and right. Trees take only numbers and one-hot categories."""
    if isinstance(piece, Grid):
        part = columns.part(piece.axes[0])
        return part.differs(feature), part.equals(feature)
    value, cut = columns.scaled(feature), just_under(edge)
    return value < cut, value >= cut


def _tree(tree: Tree, split: Callable[[int, float], tuple[Sql, Sql]]) -> Sql:
    """The smaller branch is nested and the larger goes on in the same CASE, so a tree of 63 leaves is 5 deep."""
    edges, children = lowest_above(tree.threshold), np.column_stack([tree.left_child, tree.right_child]).tolist()

    @cache
    def n_leaves(node: int) -> int:
        return 1 if node < 0 else sum(map(n_leaves, children[node]))

    def value_of(node: int) -> Sql:
        branches = []
        while node >= 0:
            side = int(n_leaves(children[node][1]) <= n_leaves(children[node][0]))
            branches.append((split(int(tree.split_feature[node]), edges[node])[side], value_of(children[node][side])))
            node = children[node][1 - side]
        return case(branches, weight(tree.leaf_value[~node]))

    return value_of(0) if children else as_sql(weight(tree.leaf_value[0]))


def trees(columns: Columns, learner: Trees, pieces: Placed) -> list[Sql]:
    owners = [(piece, feature) for piece, _ in pieces for feature in range(piece.width)]

    def split(feature: int, edge: float) -> tuple[Sql, Sql]:
        return _split(columns, *owners[feature], edge)

    n_models = count_binary_models(learner.n_classes)
    sums = ([_tree(tree, split) for tree in learner.trees[model::n_models]] for model in range(n_models))
    return _class_scores(columns, sums, "ovr")
