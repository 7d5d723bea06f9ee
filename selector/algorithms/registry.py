"""Every algorithm, by name."""

from selector.algorithms.base import Algorithm
from selector.algorithms.blend import Blending
from selector.algorithms.boosted_trees import BoostedTrees
from selector.algorithms.gradient_descent import BatchDescent, MiniBatchDescent
from selector.algorithms.kernel_approximation import KernelApproximation
from selector.algorithms.knn import Knn
from selector.algorithms.linear_svc import LinearSvc
from selector.algorithms.naive_bayes import Bayes
from selector.algorithms.perceptron import Perceptron
from selector.algorithms.sgd import Sgd
from selector.algorithms.svc import RbfSvc

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (
        Sgd(),
        LinearSvc(),
        Bayes(),
        Knn(),
        Perceptron(),
        MiniBatchDescent(),
        BatchDescent(),
        KernelApproximation(),
        RbfSvc(),
        BoostedTrees(),
    )
}
ALGORITHMS[Blending.name] = Blending(dict(ALGORITHMS))
