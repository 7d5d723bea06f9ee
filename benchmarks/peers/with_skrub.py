"""skrub's ready-made pipeline: its encoders, then scikit-learn's gradient boosting."""

from argparse import Namespace

import joblib
import numpy as np
from command import main, read_rows
from skrub import tabular_pipeline


def fit(job: Namespace) -> None:
    X = read_rows(job.train, job.target)
    y = X.pop(job.target)
    np.random.seed(0)  # the pipeline takes no seed of its own
    # The boosting uses every core that it may. `n_jobs` would start processes, which costs more than it saves.
    joblib.dump(tabular_pipeline("classifier").fit(X, y), job.model)


def predict(model: str, new: str) -> np.ndarray:
    return joblib.load(model).predict(read_rows(new))


if __name__ == "__main__":
    main(fit, predict)
