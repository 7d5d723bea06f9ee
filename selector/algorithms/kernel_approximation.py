"""An RBF kernel approximated from a few hundred rows (Nystroem), with SGD on top."""

from dataclasses import dataclass

import numpy as np

from selector.algorithms.base import Bench, Description, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.kernels import KernelModel, kernel_width
from selector.algorithms.multiclass import class_scores
from selector.algorithms.search import Search
from selector.algorithms.sgd import Stepper
from selector.algorithms.space import project, weigh_features

_COMPONENTS = 300
_BLOCK_ROWS = 20_000
_TUNING_ROWS = 15_000


@dataclass
class Landmarks(KernelModel):
    """`weights` has the Nystroem normalisation folded in, and ends with the intercepts."""

    kind = "kernel-approximation"

    def combine(self, similarities: np.ndarray) -> np.ndarray:
        return class_scores(similarities @ self.weights[:-1] + self.weights[-1], self.classes, "ovr")


class KernelApproximation(SingleAlgorithm):
    name = "kernel-approximation"

    def objection(self, bench: Bench, forced: bool) -> str | None:
        return "it is too slow on more than 200 classes" if bench.whole.classes > 200 and not forced else None

    def tune(self, bench: Bench) -> Trial:
        search = Search(self, bench, _TUNING_ROWS if len(bench.whole.y) > 5_000 else None)
        search.attempt({"components": min(_COMPONENTS, len(bench.whole.y)), "sharpness": 0.5})
        search.climb("sharpness", 3, 3)
        return search.finish("sharpness")

    def fit(self, task: Task, parameters: Parameters) -> Landmarks:
        from sklearn.kernel_approximation import Nystroem

        kept, scale = weigh_features(task)
        points = project(task.features, kept, scale)
        gamma = kernel_width(points, parameters["sharpness"])
        components = min(parameters["components"], len(points))
        mapping = Nystroem(gamma=gamma, n_components=components, random_state=task.seed).fit(points.astype(float))
        step = Stepper(
            {"loss": "modified_huber", "alpha": 1e-7, "rate": 0.2}, task.classes, "ovr", task.workers.threads
        )
        weights = step.zeros(components)
        order = np.random.default_rng(task.seed).permutation(len(points))
        blocks = np.array_split(order, -(-len(order) // _BLOCK_ROWS))
        for number, rows in enumerate(blocks):
            mapped = mapping.transform(points[rows].astype(float))
            for turn in range(max(6 // len(blocks), 2)):
                weights = step.on_matrix(weights, mapped, task.y[rows], task.seed + 100 * number + turn)
        folded = np.vstack([mapping.normalization_.T @ weights[:-1], weights[-1]])
        centres = mapping.components_.astype(np.float32)
        return Landmarks(kept, scale, points.mean(axis=0), gamma, centres, folded, task.classes)

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        learner = self.fit(task, trial.parameters)
        line = f"An RBF kernel with gamma = {learner.gamma:.3g}, approximated from {len(learner.centres)} rows."
        return learner, Description({"gamma": float(f"{learner.gamma:.4g}")}, [line])
