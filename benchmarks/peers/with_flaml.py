"""FLAML's default learners, searched until the time is up."""

from argparse import Namespace

import joblib
import numpy as np
from command import main, read_rows
from flaml import AutoML


def fit(job: Namespace) -> None:
    X = read_rows(job.train, job.target)
    y = X.pop(job.target)
    X.columns = _plain_names(X.shape[1])
    automl = AutoML()
    automl.fit(X, y, task="classification", metric=job.metric, time_budget=job.seconds, n_jobs=job.cores, seed=0)
    joblib.dump(automl, job.model)


def predict(model: str, new: str) -> np.ndarray:
    X = read_rows(new)
    X.columns = _plain_names(X.shape[1])
    return joblib.load(model).predict(X)


def _plain_names(n_columns: int) -> list[str]:
    """LightGBM and XGBoost refuse a name with a bracket or a colon in it."""
    return [f"column{position}" for position in range(n_columns)]


if __name__ == "__main__":
    main(fit, predict)
