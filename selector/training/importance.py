"""The columns and words that matter most for each class."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import cast

import numpy as np

from selector.algorithms.base import Learner
from selector.model.columns.column import Coded, Values
from selector.model.features.encoder import Features
from selector.model.reasons.words import is_readable, word_effects
from selector.report import Importance

_MOST_ROWS = 2_000
_MOST_CELLS = 300_000
_MOST_TERMS = 200_000
_COLUMNS = 5
_WORDS = 10


def _even_sample(y: np.ndarray, most: int) -> np.ndarray:
    order = np.random.default_rng(0).permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    rank = np.arange(len(y)) - np.searchsorted(y[order], y[order])
    return order[np.argsort(rank, kind="stable")[: max(most, y.max() + 1)]]


def rank_importance(
    learner: Learner,
    features: Features,
    values: Sequence[Values],
    y: np.ndarray,
    names: Sequence[str],
    labels: Sequence[str],
) -> list[Importance]:
    """Judged on training rows of each class, by how far things pushed them towards it."""
    terms_a_row = sum(counts.nnz for counts in features.counts) / len(y)
    most = min(_MOST_ROWS, _MOST_CELLS // len(names), int(_MOST_TERMS / max(terms_a_row, 1)))
    rows = _even_sample(y, most if features.counts else min(most, max(400, 15 * len(labels))))
    sample, y = features.take(rows), y[rows]
    effects = learner.influence(sample, y)

    pushes: list[dict[str, float]] = [defaultdict(float) for _ in labels]
    documents_with: Counter[str] = Counter()
    for number, terms in enumerate(effects.terms):
        column = features.encoder.columns_of("text")[number]
        effects.columns[:, column] += terms.sum(axis=1)
        text = cast(Coded, values[column])
        documents = [text.keys[code] for code in text.codes[rows]]
        found = word_effects(features.encoder.texts[number], documents, sample.counts[number], terms)
        for own, words in zip(y.tolist(), found, strict=True):
            documents_with.update(words.keys())
            for word, push in words.items():
                pushes[own][word] += push

    ranked: list[Importance] = []
    for own, label in enumerate(labels):
        means = effects.columns[y == own].mean(axis=0)
        columns = [names[i] for i in np.argsort(-means)[:_COLUMNS] if means[i] > max(0.05 * means.max(), 0)]
        # Dividing by the root of a word's spread keeps "the" from winning by sheer numbers.
        telling = {word: push / (documents_with[word] + 3) ** 0.5 for word, push in pushes[own].items() if push > 0}
        best = sorted(filter(is_readable, telling), key=lambda word: -telling[word])[:_WORDS]
        ranked.append({"label": label, "columns": columns, "words": best})
    return ranked
