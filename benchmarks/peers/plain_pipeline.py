"""The model that the other servers answer with. As a script, it saves that model for MLflow.

python benchmarks/peers/plain_pipeline.py TRAIN FOLDER
"""

import sys

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

_MAX_CATEGORIES = 50


def fit_pipeline(train: str) -> Pipeline:
    X = pd.read_csv(train)
    y = X.pop("label")
    numbers = ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), list(X.select_dtypes("number")))
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=_MAX_CATEGORIES)
    return make_pipeline(ColumnTransformer([numbers], remainder=one_hot), LogisticRegression()).fit(X, y)


if __name__ == "__main__":
    import mlflow.sklearn

    _, train, folder = sys.argv
    mlflow.sklearn.save_model(fit_pipeline(train), folder, pip_requirements=[], serialization_format="cloudpickle")
