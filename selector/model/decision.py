"""Probabilities to a label."""

import numpy as np

from selector.model.saved import Saved, Share


class DecisionRule(Saved, frozen=True):
    """The label maximises `p / prior ** prior_power`, so a power above 0 favours rare classes."""

    priors: np.ndarray
    prior_power: Share = 0.0

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities / self.priors**self.prior_power).argmax(axis=1)

    def describe(self, labels: list[str]) -> str:
        if not self.prior_power:
            return "The label is the most probable class."
        if len(labels) == 2:
            rare, weights = int(self.priors.argmin()), self.priors**self.prior_power
            return (
                f'The cut-off favours the rarer class: "{labels[rare]}" is predicted once its probability '
                f"passes {weights[rare] / weights.sum():.2f}, not 0.50. The probabilities themselves stay true."
            )
        return (
            "The cut-off favours rarer classes: the label has the highest probability divided by "
            f"(its share of the rows)^{self.prior_power:g}. The probabilities themselves stay true."
        )
