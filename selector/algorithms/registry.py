"""The table of algorithms, and of the kinds of fitted model that a model file can hold."""

from typing import Any

from selector.algorithms.base import Algorithm, Learner
from selector.algorithms.blend import Blend, Blended
from selector.algorithms.boosted_trees import BoostedTrees, Trees
from selector.algorithms.gradient_descent import BatchDescent, MiniBatchDescent
from selector.algorithms.kernel_approximation import KernelApproximation, Landmarks
from selector.algorithms.knn import Knn, Neighbours
from selector.algorithms.linear import Linear
from selector.algorithms.linear_svc import LinearSvc
from selector.algorithms.naive_bayes import Bayes, NaiveBayes
from selector.algorithms.perceptron import Perceptron
from selector.algorithms.sgd import Sgd
from selector.algorithms.svc import RbfSvc, SupportVectors

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (
        Sgd(),
        LinearSvc(),
        NaiveBayes(),
        Knn(),
        Perceptron(),
        MiniBatchDescent(),
        BatchDescent(),
        KernelApproximation(),
        RbfSvc(),
        BoostedTrees(),
    )
}
ALGORITHMS[Blend.name] = Blend(dict(ALGORITHMS))

_LEARNERS: list[type[Learner]] = [Linear, Bayes, Neighbours, Landmarks, SupportVectors, Trees, Blended]


def restore_learner(state: dict[str, Any]) -> Learner:
    return {learner.kind: learner for learner in _LEARNERS}[state["kind"]].restore(state, restore_learner)
