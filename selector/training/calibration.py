"""Class scores to true probabilities, and probabilities to a label."""

from dataclasses import dataclass

import numpy as np

_FITTED_CELLS = 200_000
_LEAST_ROWS = 2_000
_BIAS_PENALTY = 2.0


@dataclass
class Calibration:
    """One temperature and a bias for each class. The label maximises `p / prior ** power`."""

    scale: float
    bias: np.ndarray
    priors: np.ndarray
    power: float = 0.0

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return scores * self.scale + self.bias

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        odds = np.asfortranarray(self.logits(scores), dtype=float)
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities / self.priors**self.power).argmax(axis=1)

    def describe(self, labels: list[str]) -> str:
        if not self.power:
            return "The label is the most probable class."
        if len(labels) == 2:
            rare = int(self.priors.argmin())
            weights = self.priors**self.power
            return (
                f'The cut-off favours the rarer class: "{labels[rare]}" is predicted once its probability '
                f"passes {weights[rare] / weights.sum():.2f}, not 0.50. The probabilities themselves stay true."
            )
        return (
            "The cut-off favours rarer classes: the label has the highest probability divided by "
            f"(its share of the rows)^{self.power:g}. The probabilities themselves stay true."
        )


def calibrate(scores: np.ndarray, truth: np.ndarray, priors: np.ndarray) -> tuple[Calibration, float]:
    """Fit to held-out scores; also return the mean log loss."""
    from scipy.optimize import minimize

    rows = np.arange(0, len(truth), len(truth) // max(_FITTED_CELLS // len(priors), _LEAST_ROWS) + 1)
    count, classes = len(rows), len(priors)
    centred = np.array(scores[rows].T, dtype=float, order="C")
    centred -= centred.max(axis=0)
    spread = max(float(np.sqrt(centred.var(axis=0).mean())), 1e-6)
    centred /= spread
    # As in Platt scaling, one row's worth of doubt keeps a perfect fold from claiming certainty.
    doubt = 1 / (count + 2)
    wanted = (1 - doubt) * np.bincount(truth[rows], minlength=classes) + doubt * count / classes
    wanted_score = (1 - doubt) * centred[truth[rows], np.arange(count)].sum() + doubt * centred.mean(axis=0).sum()
    log_priors = np.log(priors) - np.log(priors).mean()
    stride = np.sqrt(classes / 2)  # a bias moves few rows when classes are many, so it takes longer steps

    def bias_of(values: np.ndarray) -> np.ndarray:
        return values[1] * log_priors + stride * values[2:]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        bias, own = bias_of(values), stride * values[2:]
        odds = values[0] * centred + (bias - bias.max())[:, None]
        np.exp(odds, out=odds)
        totals = odds.sum(axis=0) + 1e-300
        odds /= totals
        total = np.log(totals).sum() + count * bias.max() - values[0] * wanted_score - bias @ wanted
        excess = odds.sum(axis=1) - wanted
        slopes = [np.vdot(odds, centred) - wanted_score, excess @ log_priors + _BIAS_PENALTY * values[1] / 2]
        total += _BIAS_PENALTY * (own @ own / 2 + values[1] ** 2 / 4)
        return total / count, np.append(slopes, stride * (excess + _BIAS_PENALTY * own)) / count

    start = np.append(1.5, np.zeros(classes + 1))
    bounds = [(1e-2, 200), (-3, 3)] + [(None, None)] * classes
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40, "ftol": 1e-6})
    return Calibration(float(best.x[0] / spread), bias_of(best.x), priors), float(best.fun)
