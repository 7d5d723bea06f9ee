"""The perceptron, the SVM's forerunner. The chart never chooses it."""

import numpy as np

from selector.algorithms.base import Bench, Description, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.linear import Linear, fit_binaries, weights_of
from selector.algorithms.search import Search
from selector.model.features.encoder import Matrix


class Perceptron(SingleAlgorithm):
    name = "perceptron"

    def tune(self, bench: Bench) -> Trial:
        search = Search(self, bench, 20_000 if len(bench.whole.y) > 20_000 else None)
        search.attempt(*({"epochs": epochs} for epochs in (3, 10, 30)))
        return search.finish("epochs")

    def fit(self, task: Task, parameters: Parameters) -> Linear:
        from sklearn import linear_model

        def fit_one(rows: Matrix, positive: np.ndarray, _: int) -> np.ndarray:
            model = linear_model.Perceptron(max_iter=parameters["epochs"], tol=None, random_state=task.seed)
            return weights_of(model.fit(rows, positive))

        weights = fit_binaries(task.features.matrix("plain"), task.y, task.problems, task.workers, fit_one)
        # Unscaled, a perceptron's weights grow with its mistakes, so folds and classes would not compare.
        return Linear.of(task, "plain", weights / np.maximum(np.linalg.norm(weights, axis=0), 1e-12))

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        learner, epochs = self.fit(task, trial.parameters), trial.parameters["epochs"]
        description = learner.description()
        description.details["epochs"] = epochs
        description.lines.insert(0, f"{epochs} epochs, moving the boundary at each row that it got wrong.")
        return learner, description
