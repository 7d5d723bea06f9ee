"""SVC with an RBF kernel."""

import itertools
from dataclasses import dataclass

import numpy as np

from selector.algorithms.base import Bench, Description, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.kernels import KernelModel, kernel_width
from selector.algorithms.multiclass import class_scores
from selector.algorithms.search import Search
from selector.algorithms.space import project, weigh_features

MOST_ROWS = 20_000  # its time grows with the square of the rows, or faster
_MOST_CLASSES = 200
_TUNING_ROWS = 3_000


@dataclass
class SupportVectors(KernelModel):
    """`centres` and `weights` are SVC's `support_vectors_` and `dual_coef_`."""

    kind = "svc"
    support: np.ndarray  # how many centres each class has
    intercepts: np.ndarray

    def combine(self, similarities: np.ndarray) -> np.ndarray:
        bounds = np.cumsum([0, *self.support])
        blocks = [slice(start, stop) for start, stop in itertools.pairwise(bounds)]
        # A class's vectors have one coefficient for each other class, in class order.
        sums = np.stack([similarities[:, block] @ self.weights[:, block].T for block in blocks], axis=1)
        first, second = np.triu_indices(self.classes, 1)
        margins = sums[:, first, second - 1] + sums[:, second, first] + self.intercepts
        return class_scores(margins, self.classes, "ovo")


class RbfSvc(SingleAlgorithm):
    name = "svc"

    def objection(self, bench: Bench, forced: bool) -> str | None:
        if bench.whole.classes > _MOST_CLASSES:
            return f"it takes at most {_MOST_CLASSES} classes"
        if len(bench.whole.y) > MOST_ROWS and not forced:
            return f"it is too slow on more than {MOST_ROWS:,} rows"
        return None

    def tune(self, bench: Bench) -> Trial:
        search = Search(self, bench, _TUNING_ROWS if len(bench.whole.y) > _TUNING_ROWS else None)
        search.attempt({"C": 3.0, "sharpness": 1.0})
        search.climb("sharpness", 3, 2)
        search.climb("C", 4, 2)
        trial = search.finish("C")
        if len(bench.whole.y) > MOST_ROWS:
            trial.notes.append(f"It learned from a sample of {MOST_ROWS:,} rows, as more would take too long.")
        return trial

    def fit(self, task: Task, parameters: Parameters) -> SupportVectors:
        from sklearn.svm import SVC

        task = task.sample(MOST_ROWS)
        kept, scale = weigh_features(task)
        points = project(task.features, kept, scale)
        gamma = kernel_width(points, parameters["sharpness"])
        model = SVC(C=parameters["C"], gamma=gamma, tol=1e-2, cache_size=120, random_state=0).fit(points, task.y)
        centres, weights = model.support_vectors_.astype(np.float32), model.dual_coef_.astype(np.float32)
        middle, support = points.mean(axis=0), model.n_support_
        return SupportVectors(kept, scale, middle, gamma, centres, weights, task.classes, support, model.intercept_)

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        learner = self.fit(task, trial.parameters)
        details = {"gamma": float(f"{learner.gamma:.4g}"), "support_vectors": len(learner.centres)}
        line = f"An RBF kernel with gamma = {learner.gamma:.3g} and {len(learner.centres):,} support vectors."
        return learner, Description(details, [line])
