"""The scikit-learn face of the engine that the command line uses."""

import os
import warnings
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from selector.errors import ClassifyError
from selector.model import file as modelfile
from selector.model.columns.parser import NewFileParser
from selector.model.features.encoder import Features
from selector.model.model import Model
from selector.options import AlgorithmName, FitOptions, Metric, Multiclass, usable_cores
from selector.progress import Progress
from selector.report import Notice, Report
from selector.spelling import fold, tidy
from selector.tables.frames import from_frame
from selector.tables.table import Table
from selector.training.engine import train
from selector.training.prepare import Labelled, prepare, prepare_matrix
from selector.training.target import settle_classes
from selector.workers import Workers
from selector.workflows.fit import deadline_of
from selector.workflows.intake import parse_with

_ARRAYS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class FlowchartClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that follows the flowchart, as `classify fit` does.

    It takes DataFrames (raw strings included), numeric arrays and sparse matrices. The parameters are the
    command's options of the same names; `random_state` is `--seed` and `n_jobs` is `--jobs`.

    After `fit`, `report_` is what `classify fit --json` prints, with the score and the notices.
    """

    def __init__(
        self,
        *,
        algorithm: AlgorithmName | None = None,
        extended: bool = False,
        multiclass: Multiclass = "ovr",
        metric: Metric = "f1-macro",
        good_enough: float | None = None,
        time_limit: float | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.extended = extended
        self.multiclass = multiclass
        self.metric = metric
        self.good_enough = good_enough
        self.time_limit = time_limit
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def _options(self, numeric_columns: list[str]) -> FitOptions:
        choices = {
            "algorithm": (None, *get_args(AlgorithmName)),
            "multiclass": get_args(Multiclass),
            "metric": get_args(Metric),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise ClassifyError(f"{name} must be one of {allowed}, not {getattr(self, name)!r}.")
        for name, most in {"good_enough": 1, "time_limit": np.inf}.items():
            if (value := getattr(self, name)) is not None and not (
                isinstance(value, Real) and 0 <= float(value) <= most
            ):
                raise ClassifyError(f"{name} must be None or a number from 0 to {most}, not {value!r}.")
        seed = self.random_state
        return FitOptions(
            kinds=dict.fromkeys(numeric_columns, "number"),
            algorithm=self.algorithm,
            extended=bool(self.extended),
            multiclass=self.multiclass,
            metric=self.metric,
            good_enough=self.good_enough,
            time_limit=self.time_limit,
            seed=int(seed) if isinstance(seed, Integral) else int(check_random_state(seed).randint(2**31)),
        )

    def fit(self, X: Any, y: Any) -> Self:
        name = getattr(y, "name", None)
        X = _as_frame_if_text(X)
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, y, skip_check_array=True)
            check_consistent_length(X, y := column_or_1d(np.asarray(y), warn=True))
            table, numeric = from_frame(_named(X)), []
        else:
            X, y = validate_data(self, X, y, **_ARRAYS)
            table = (
                Table(pa.table({"": np.arange(len(y))}), np.arange(1, len(y) + 1))
                if sparse.issparse(X)
                else _from_array(X)
            )
            numeric = (
                []
                if sparse.issparse(X)
                else [c for c, empty in zip(table.names, np.isnan(X).all(axis=0), strict=True) if not empty]
            )
        options, workers = self._options(numeric), Workers(usable_cores(self.n_jobs))
        labels, originals = _as_labels(y)

        target = tidy(name) if isinstance(name, str) and name.strip() else "target"
        while fold(target) in map(fold, table.names):
            target += "_"
        classes, notices = settle_classes(pd.Series(labels).value_counts().to_dict(), target)
        table = Table(table.cells.append_column(target, pa.array(labels, pa.string())), table.places)
        source = Labelled(table.take(labels != ""), target, "given as y", classes, notices)
        if sparse.issparse(X):
            data = prepare_matrix(source, _as_sparse(X)[labels != ""], options)
        else:
            data = prepare(source, options, workers)
        model = train(data, options, workers, Progress(), deadline_of(options)).model

        values = np.array([originals[label] for label in classes], dtype=y.dtype)
        model.python = {
            "classes": values.tolist() if values.dtype == object else values,
            "is_array": not isinstance(X, pd.DataFrame),
        }
        model.layout["header"] = hasattr(self, "feature_names_in_")
        self._adopt(model)
        return self

    def _adopt(self, model: Model) -> None:
        values = model.python.get("classes", model.labels)
        values = np.array(values, dtype=object) if isinstance(values, list) else values
        self._model = model
        self._order = np.argsort(values)
        self.classes_ = values[self._order]
        self.report_: Report = model.report
        self.algorithm_ = model.report["algorithm"]

    def _features(self, X: Any) -> Features:
        check_is_fitted(self)
        model, X = self._model, _as_frame_if_text(X)
        if model.encoder.given_scale is not None:
            return model.encoder.encode(_as_sparse(validate_data(self, X, reset=False, **_ARRAYS)))
        names = [column.name for column in model.columns]
        if not isinstance(X, pd.DataFrame):
            X = validate_data(self, X, reset=False, **_ARRAYS)
            table = _from_array(X.toarray() if sparse.issparse(X) else X, names)
        elif _has_names(X) and (model.layout["header"] or {column.name for column in model.used} <= set(X.columns)):
            table = from_frame(X)
        elif X.shape[1] == len(names):
            table = from_frame(X.set_axis(names, axis=1))
        else:
            raise ClassifyError(
                f"X has {X.shape[1]} features, but the model is expecting {len(names)} features as input."
            )
        if not len(table):
            raise ClassifyError("X has no rows.")
        parsed = parse_with(NewFileParser(model.columns, table.names, "X"), table)
        features = parsed.encode(model)
        if not model.python.get("is_array"):
            _warn(parsed.findings.notices(model, "row {}".format))
        return features

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, in the order of `classes_`."""
        features = self._features(X)
        return self._model.probabilities(features)[:, self._order]

    def predict(self, X: Any) -> np.ndarray:
        """Labels. For macro-F1 and balanced accuracy the cut-off may favour rare classes."""
        features = self._features(X)
        chosen = self._model.calibration.choose(self._model.probabilities(features))
        return self.classes_[np.argsort(self._order)[chosen]]

    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) is not FlowchartClassifier or not hasattr(self, "_model"):
            return super().__reduce_ex__(protocol)
        parameters = self.get_params()
        if not isinstance(self.random_state, Integral | None):
            parameters["random_state"] = self.report_["settings"]["seed"]
        self._model.python["parameters"] = parameters
        return self._model.to_saved().__reduce__()


def _warn(notices: list[Notice]) -> None:
    for found in notices:
        warnings.warn(found["message"], UserWarning, stacklevel=4)


def _has_names(frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in frame.columns)


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    return frame if _has_names(frame) else frame.set_axis([f"c{i + 1}" for i in range(frame.shape[1])], axis=1)


def _as_frame_if_text(X: Any) -> Any:
    """A list of texts, or an array that holds strings, is read as a frame is."""
    if isinstance(X, list | tuple | np.ndarray | pd.Series):
        array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
        if array.dtype.kind in "OUT" and array.ndim in (1, 2) and any(isinstance(v, str) for v in array.flat):
            return X.to_frame() if isinstance(X, pd.Series) else pd.DataFrame(array)
    return X


def _as_sparse(X: Any) -> sparse.csr_array:
    """Empty values count as zero, and indices are as narrow as the solvers need them."""
    X = sparse.csr_array(X)
    return sparse.csr_array((np.nan_to_num(X.data), X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)


def _from_array(X: np.ndarray, names: list[str] | None = None) -> Table:
    names = names or [f"c{i + 1}" for i in range(X.shape[1])]
    return Table(pa.table(list(np.ascontiguousarray(X.T)), names=names), np.arange(1, len(X) + 1))


def _as_labels(y: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    """Each row's label as text ("" for none), and the value to answer with for each."""
    codes, values = pd.factorize(y)
    check_classification_targets(np.repeat(values, 2))
    texts = [tidy(str(value)) for value in values]
    originals = {text: text if isinstance(value, str) else value for text, value in zip(texts, values, strict=True)}
    return np.array([*texts, ""], dtype=object)[codes], originals


def from_saved(saved: modelfile.Saved) -> FlowchartClassifier:
    model = Model.from_saved(saved)
    settings = model.report["settings"]
    chosen = {name: settings[name] for name in ("algorithm", "extended", "multiclass", "metric", "good_enough")}
    estimator = FlowchartClassifier(**model.python.get("parameters", chosen | {"random_state": settings["seed"]}))
    estimator._adopt(model)
    scale = model.encoder.given_scale
    estimator.n_features_in_ = len(model.columns if scale is None else scale)
    if model.layout["header"]:
        estimator.feature_names_in_ = np.array([column.name for column in model.columns], dtype=object)
    return estimator


def load(path: str | os.PathLike[str]) -> FlowchartClassifier:
    """Load a model file without running any code in it, unlike `joblib.load`."""
    return from_saved(modelfile.read(Path(path)))
