"""The time to answer one row from Python, beside a scikit-learn pipeline on the same 30 columns."""

import tempfile
import timeit
from pathlib import Path
from statistics import median

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import selector

ROWS, NUMBERS, CATEGORIES = 5_000, 20, 10
ROUNDS, CALLS = 15, 100


def mixed_table() -> tuple[pd.DataFrame, np.ndarray]:
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(ROWS, NUMBERS)).round(3)).add_prefix("number_")
    for column in range(CATEGORIES):
        X[f"category_{column}"] = random.choice(["north", "south", "east", "west", "centre"], ROWS)
    level = X["number_0"] + X["number_1"].abs() + (X["category_0"] == "north") + random.normal(0, 0.5, ROWS)
    return X, np.where(level > 1, "yes", "no")


def main() -> None:
    X, y = mixed_table()
    with tempfile.TemporaryDirectory() as folder:
        joblib.dump(selector.FlowchartClassifier(algorithm="linear-svc").fit(X, y), path := Path(folder) / "model")
        model = selector.load(path)
    numbers, categories = list(X.columns[:NUMBERS]), list(X.columns[NUMBERS:])
    steps = [("numbers", StandardScaler(), numbers), ("categories", OneHotEncoder(), categories)]
    pipeline = make_pipeline(ColumnTransformer(steps), LogisticRegression()).fit(X, y)

    frame = X.iloc[:1]
    nullable = X.convert_dtypes().astype(dict.fromkeys(categories, "category")).iloc[:1]
    row = frame.to_dict("records")[0]
    as_text = {name: str(value) for name, value in row.items()}
    calls = {
        "pipeline, a one-row DataFrame": lambda: pipeline.predict_proba(frame),
        "classify, a dict": lambda: model.predict_proba([row]),
        "classify, a dict of strings": lambda: model.predict_proba([as_text]),
        "classify, a one-row DataFrame": lambda: model.predict_proba(frame),
        "classify, the same with nullable and categorical columns": lambda: model.predict_proba(nullable),
    }
    # In turns, so that a slow moment of the machine falls on all alike.
    rounds = [[timeit.timeit(call, number=CALLS) / CALLS for call in calls.values()] for _ in range(ROUNDS)]
    seconds = [median(times) for times in zip(*rounds, strict=True)]
    for title, taken in zip(calls, seconds, strict=True):
        ratios = f"{seconds[0] / taken:.1f} times as fast as the pipeline, {taken / seconds[1]:.2f} of a dict's time"
        print(f"{title}: {taken * 1e3:.3f} ms, {ratios}")


if __name__ == "__main__":
    main()
