"""SGDClassifier on shuffled rows, averaged, in passes until the held-out rows stop improving."""

from dataclasses import dataclass, replace

import numpy as np

from selector.algorithms import multiclass
from selector.algorithms.base import Bench, Description, Epoch, Fold, Learner, Parameters, SingleAlgorithm, Task, Trial
from selector.algorithms.linear import Linear, as_double, fit_binaries, mean_square_length, weights_of
from selector.algorithms.search import Search, merit
from selector.errors import plural
from selector.model.features.encoder import Features, Matrix, View
from selector.options import Multiclass
from selector.report import Curve
from selector.workers import Workers

_TUNING_ROWS = 40_000
_MOST_EPOCHS = 20
_LEAST_GAIN = 0.004  # of the log loss, for another epoch
_LEAST_STEPS = 10_000  # small data is passed over several times in one go, so that the average settles
_CROSS_ROWS = 20_000
_FEW_MISSED = 0.02  # of all rows: too few to read the whole file again for


@dataclass(frozen=True)
class Stepper:
    """Takes weights and rows to better weights. It holds no rows, so it is cheap to send to a worker."""

    parameters: Parameters
    classes: int
    multiclass: Multiclass
    threads: int = 1

    @property
    def view(self) -> View:
        return self.parameters["features"]

    def slowed(self, turn: int) -> "Stepper":
        """Later passes take shorter steps, and so settle closer to the best weights."""
        return replace(self, parameters=self.parameters | {"rate": self.parameters["rate"] / (1 + turn / 3)})

    def zeros(self, width: int) -> np.ndarray:
        return np.zeros((width + 1, len(multiclass.binary_problems(self.classes, self.multiclass))), np.float32)

    def __call__(self, weights: np.ndarray, features: Features, y: np.ndarray, seed: int) -> np.ndarray:
        return self.on_matrix(weights, features.matrix(self.view), y, seed)

    def on_matrix(self, weights: np.ndarray, matrix: Matrix, y: np.ndarray, seed: int) -> np.ndarray:
        from sklearn.linear_model import SGDClassifier

        def fit_one(rows: Matrix, positive: np.ndarray, number: int) -> np.ndarray:
            counted = None
            if not len(positive):
                return weights[:, number]
            if positive.all() or not positive.any():  # fit wants both classes: add the other with no weight
                rows = rows[np.append(np.arange(len(positive)), 0)]
                positive, counted = np.append(positive, not positive[0]), np.append(np.ones(len(positive)), 0)
            model = SGDClassifier(
                loss=self.parameters["loss"],
                alpha=self.parameters["alpha"],
                learning_rate="constant",
                eta0=self.parameters["rate"],
                average=True,
                max_iter=int(np.clip(_LEAST_STEPS // len(y), 1, 5)),
                tol=None,
                random_state=(seed + number) % 2**32,
            )
            start = weights[:, number].astype(float)
            return weights_of(model.fit(rows, positive, start[:-1], start[-1:], sample_weight=counted))

        problems = multiclass.binary_problems(self.classes, self.multiclass)
        return fit_binaries(as_double(matrix), y, problems, Workers(self.threads), fit_one)


def _epoch(task: Task, parameters: Parameters, weights: np.ndarray | None, turn: int) -> Epoch:
    step = Stepper(parameters, task.classes, task.multiclass, task.workers.threads).slowed(turn)
    if weights is None:
        weights = step.zeros(len(task.features.sources(step.view)))
    if task.feed:
        return task.feed.sweep(step, weights, turn)
    return Epoch(step(weights, task.features, task.y, task.seed + 7919 * turn))


def _scores(fold: Fold, view: View, weights: np.ndarray) -> np.ndarray:
    return Linear(view, weights, fold.train.classes, fold.train.multiclass, np.zeros(0)).decide(fold.test)


class Sgd(SingleAlgorithm):
    name = "sgd"

    def tune(self, bench: Bench) -> Trial:
        rows = len(bench.whole.y)
        view: View = "crossed" if rows >= _CROSS_ROWS else "curved" if rows >= 1_000 else "plain"
        is_sampled = rows > _TUNING_ROWS
        most = max(_TUNING_ROWS * 10 // max(bench.whole.classes, 10), 5_000)
        search = Search(self, bench, most if is_sampled else None)
        length = mean_square_length((search.sample or bench.whole).features.matrix(view))
        start = {"features": view, "alpha": float(f"{0.02 / rows:.1g}"), "epochs": 2}
        search.attempt(
            start | {"loss": "log_loss", "rate": float(f"{1 / length:.1g}")},
            start | {"loss": "modified_huber", "rate": float(f"{0.15 / length:.1g}")},
        )
        search.climb("rate", 3, 2)
        trial = self._train(bench, search.best)
        if search.sample:
            trial.notes.append(f"Its loss and step size were chosen on a sample of {len(search.sample.y):,} rows.")
        return trial

    def _train(self, bench: Bench, parameters: Parameters) -> Trial:
        weights: dict[int, np.ndarray] = {}
        curve: Curve = {"x_name": "epoch", "y_name": bench.metric_title, "x": [], "y": [], "chosen": 1}
        best: Trial | None = None
        for turn in range(_MOST_EPOCHS):

            def advance(fold: Fold, turn: int = turn, before: dict = weights) -> tuple[Epoch, np.ndarray]:
                epoch = _epoch(fold.train, parameters, before.get(fold.number), turn)
                return epoch, _scores(fold, parameters["features"], epoch.weights)

            results = bench.each_fold(advance)
            weights = {number: epoch.weights for number, (epoch, _) in enumerate(results)}
            first = results[0][0]
            outcome = bench.judge([scores for _, scores in results])
            curve["x"].append(turn + 1)
            curve["y"].append(round(outcome.score, 4))
            gain = 1.0 if best is None else best.outcome.loss - outcome.loss
            if best is None and len(results) == 1 and first.halfway is not None:
                halfway = bench.judge([_scores(bench.folds[0], parameters["features"], first.halfway)])
                gain = abs(halfway.loss - outcome.loss)  # a rise means noise, which a slower epoch would settle
            if best is None or merit(outcome) > merit(best.outcome):
                curve["chosen"] = turn + 1
                is_complete = len(bench.folds) == 1 and bench.folds[0].train.classes == bench.whole.classes
                start = first if is_complete else None
                best = Trial(self.name, parameters | {"epochs": turn + 1}, outcome, curve, start=start)
            if gain < max(_LEAST_GAIN * outcome.loss, 3e-4) or bench.out_of_time():
                break
        assert best is not None
        return best

    def fit(self, task: Task, parameters: Parameters) -> Linear:
        weights = _epoch(task, parameters, None, 0).weights
        for turn in range(1, parameters["epochs"]):
            weights = _epoch(task, parameters, weights, turn).weights
        return Linear.of(task, parameters["features"], weights)

    def refit(self, task: Task, trial: Trial) -> tuple[Learner, Description]:
        parameters, epochs = trial.parameters, trial.parameters["epochs"]
        line = (
            f"{plural(epochs, 'epoch')} of one random row a step, with {parameters['loss']} loss and averaged weights."
        )
        if trial.start is None:
            learner = self.fit(task, parameters)
        else:
            start: Epoch = trial.start
            if start.missed > _FEW_MISSED:
                weights = _epoch(task, parameters, start.weights, epochs).weights
                line += " One more went over all rows, the held-out ones included."
            else:  # the rows in memory include the held-out ones
                stepped = _epoch(replace(task, feed=None), parameters, start.weights, epochs).weights
                weights = start.weights + start.missed * (stepped - start.weights)
                line += " The held-out rows were learned last, weighted by their share of all rows."
            learner = Linear.of(task.sample(_TUNING_ROWS), parameters["features"], weights)
        description = learner.description()
        description.details |= {"loss": parameters["loss"], "epochs": epochs}
        description.lines.insert(0, line)
        return learner, description
