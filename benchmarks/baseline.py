"""The yardstick: the same flowchart as plain scikit-learn pipelines under GridSearchCV.

python benchmarks/baseline.py fit TRAIN TARGET MODEL
python benchmarks/baseline.py predict MODEL NEW
"""

import sys
import warnings
from typing import Any

import joblib
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC


def load(path: str, **options: Any) -> pd.DataFrame:
    frame = pd.read_csv(path, skip_blank_lines=False, **options)
    return frame.fillna(dict.fromkeys(frame.columns.difference(frame.select_dtypes("number").columns), ""))


def tuned(X: pd.DataFrame, y: pd.Series, steps: list, model: Any, **grid: list) -> GridSearchCV:
    pipeline = make_pipeline(make_column_transformer(*steps), model)
    grid = {f"{pipeline.steps[-1][0]}__{name}": values for name, values in grid.items()}
    return GridSearchCV(pipeline, grid, scoring="f1_macro", cv=StratifiedKFold(shuffle=True, random_state=0)).fit(X, y)


def fit(path: str, target: str, model: str) -> None:
    X = load(path, converters={target: str})
    y = X.pop(target)
    numeric = X.select_dtypes("number").columns
    other = X.columns.difference(numeric)
    free = [name for name in other if X[name].nunique() > 100 and X[name].astype(str).str.len().mean() > 15]
    text = [(TfidfVectorizer(), name) for name in free]
    table = [
        (make_pipeline(SimpleImputer(), StandardScaler()), numeric),
        (OneHotEncoder(handle_unknown="ignore", max_categories=100), other.difference(free)),
    ]
    if len(X) >= 100_000:
        searches = [tuned(X, y, table + text, SGDClassifier(random_state=0), alpha=[1e-5, 1e-4, 1e-3])]
    else:
        searches = [tuned(X, y, table + text, LinearSVC(), C=[0.01, 0.1, 1, 10])]
        if searches[0].best_score_ < 0.95 and text:
            searches.append(tuned(X, y, text, MultinomialNB(), alpha=[0.01, 0.1, 1]))
        elif searches[0].best_score_ < 0.95:
            searches.append(tuned(X, y, table, KNeighborsClassifier(), n_neighbors=list(range(1, 32, 2))))
    joblib.dump(max(searches, key=lambda search: search.best_score_).best_estimator_, model)


def predict(model: str, path: str) -> None:
    pd.Series(joblib.load(model).predict(load(path)), name="prediction").to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    (fit if sys.argv[1] == "fit" else predict)(*sys.argv[2:])
