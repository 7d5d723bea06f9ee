"""Logistic regression stepped on the gradient of a batch, or of all rows. The chart never chooses these."""

from dataclasses import replace

import numpy as np

from selector.algorithms.base import Bench, Description, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.linear import Linear, mean_square_length
from selector.algorithms.search import Search


class MiniBatchDescent(SingleAlgorithm):
    name = "mini-batch-gd"
    most_epochs = 40

    def batch_size(self, rows: int) -> int:
        return min(max(32, rows // 50), max(rows // 2, 1), 1024)

    def tune(self, bench: Bench) -> Trial:
        search = Search(self, bench, 10_000 if len(bench.whole.y) > 2_000 else None)
        length = mean_square_length((search.sample or bench.whole).features.matrix("plain"))
        search.attempt({"rate": float(f"{3 / length:.1g}")})
        search.climb("rate", 4, 2)
        return search.finish("rate")

    def _descend(self, task: Task, parameters: Parameters) -> tuple[Linear, list[float]]:
        from sklearn.neural_network import MLPClassifier

        # With no hidden layer this is a linear model with true batch steps; SGDClassifier has none.
        model = MLPClassifier(
            hidden_layer_sizes=(),
            solver="sgd",
            batch_size=self.batch_size(len(task.y)),
            learning_rate_init=parameters["rate"],
            max_iter=self.most_epochs,
            tol=1e-3 * 40 / self.most_epochs,
            n_iter_no_change=5,
            random_state=task.seed,
        ).fit(task.features.matrix("plain"), task.y)
        weights = np.vstack([model.coefs_[0], model.intercepts_[0]])
        return Linear.of(replace(task, multiclass="ovr"), "plain", weights), model.loss_curve_

    def fit(self, task: Task, parameters: Parameters) -> Linear:
        return self._descend(task, parameters)[0]

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        learner, losses = self._descend(task, trial.parameters)
        losses, size = [round(float(loss), 5) for loss in losses], self.batch_size(len(task.y))
        epochs: list[float] = list(range(1, len(losses) + 1))
        trial.curve = {"x_name": "epoch", "y_name": "loss", "x": epochs, "y": losses, "chosen": len(losses)}
        line = f"{len(losses)} epochs with {size:,} rows a step took the loss from {losses[0]:.3f} to {losses[-1]:.3f}."
        return learner, Description({"epochs": len(losses), "batch_size": size, "loss_by_epoch": losses}, [line])


class BatchDescent(MiniBatchDescent):
    name = "batch-gd"
    most_epochs = 200

    def batch_size(self, rows: int) -> int:
        return rows
