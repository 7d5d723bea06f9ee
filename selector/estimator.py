"""The scikit-learn face of the engine that the command line uses."""

import os
import warnings
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec.structs import replace
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from selector.errors import ClassifyError
from selector.model import file as modelfile
from selector.model.columns.cells import Rows
from selector.model.columns.parser import match_columns
from selector.model.features.matrix import MatrixScaler
from selector.model.model import Answers, Model
from selector.model.schema import FromPython
from selector.options import AlgorithmName, FitOptions, Metric, Multiclass, usable_cores
from selector.progress import Progress
from selector.report import Report
from selector.spelling import fold, tidy
from selector.tables.arrays import as_csr, as_frame_if_text, from_array, has_names, holds_dicts, names_by_position
from selector.tables.frames import from_frame
from selector.tables.records import Records
from selector.tables.table import Table
from selector.training.classes import check_classes
from selector.training.labels import unlabelled_rows
from selector.training.prepare import Labelled, prepare, prepare_matrix
from selector.training.train import train
from selector.workers import Workers
from selector.workflows.fit import deadline_of
from selector.workflows.new_data import InputChecks

_ARRAYS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class FlowchartClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that follows the flowchart, as `classify fit` does.

    It takes DataFrames (raw strings included), lists of dicts, numeric arrays and sparse matrices. The
    parameters are the command's options of the same names; `random_state` is `--seed` and `n_jobs` is `--jobs`.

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

    def _threads(self) -> int:
        """As in scikit-learn, -1 is all cores and -2 all but one. None is all of them too, as on the command line."""
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs):
            raise ClassifyError(f"n_jobs must be None or a whole number other than 0, not {self.n_jobs!r}.")
        jobs = -1 if self.n_jobs is None else int(self.n_jobs)
        return usable_cores(jobs) if jobs > 0 else max(usable_cores() + 1 + jobs, 1)

    def fit(self, X: Any, y: Any) -> Self:
        name, (y, is_labelled) = getattr(y, "name", None), _without_missing(y)
        X = pd.DataFrame(list(X)) if holds_dicts(X) else as_frame_if_text(X)
        is_frame = isinstance(X, pd.DataFrame)
        if is_frame:
            validate_data(self, X, y, skip_check_array=True)
            check_consistent_length(X, y := column_or_1d(np.asarray(y), warn=True))
        else:
            X, y = validate_data(self, X, y, **_ARRAYS)
        table, numeric = _training_table(X)
        options, workers = self._options(numeric), Workers(self._threads())
        labels, originals = _as_labels(y)
        labels[~is_labelled] = ""
        source = _with_labels(table, labels, name)
        if is_frame:
            dtypes = zip(table.names, X.dtypes, strict=True)
            source.declared = {name: "category" for name, dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)}
        if sparse.issparse(X):
            data = prepare_matrix(source, as_csr(X)[labels != ""], options)
        else:
            data = prepare(source, options, workers)
        model = train(data, options, workers, Progress(), deadline_of(options)).model

        classes = np.array([originals[label] for label in model.classes], dtype=y.dtype)
        array, objects = (None, classes.tolist()) if classes.dtype == object else (classes, None)
        layout = replace(model.state.layout, header=hasattr(self, "feature_names_in_"))
        self._adopt(model.replace(python=FromPython(array, objects, is_array=not is_frame), layout=layout))
        return self

    def _adopt(self, model: Model) -> None:
        classes, objects = model.state.python.class_array, model.state.python.class_objects
        if classes is None:
            classes = np.array(objects or model.classes, dtype=object)
        self._model = model
        self._order = np.argsort(classes)
        self.classes_ = classes[self._order]
        self.report_: Report = model.report
        self.algorithm_ = model.state.training.algorithm

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _rows(self, X: Any) -> Rows:
        """By name where X and the model both have names, else by position."""
        if holds_dicts(X):
            return Records.from_dicts(X)
        model, X = self._model, as_frame_if_text(X)
        names = [column.name for column in model.state.columns]
        if not isinstance(X, pd.DataFrame):
            X = validate_data(self, X, reset=False, **_ARRAYS)
            return from_array(X.toarray() if sparse.issparse(X) else X, names)
        if has_names(X) and (model.state.layout.header or set(model.parser.names) <= set(X.columns)):
            return from_frame(X)
        for columns in (names, model.parser.names):  # all that it was fitted on, or those that it uses
            if X.shape[1] == len(columns):
                return from_frame(X.set_axis(list(columns), axis=1))
        raise ClassifyError(f"X has {X.shape[1]} features, but the model is expecting {len(names)} features as input.")

    def _answer(self, X: Any) -> Answers:
        if not self.__sklearn_is_fitted__():  # the check itself takes as long as a tenth of one row's answer
            check_is_fitted(self)
        model = self._model
        if model.takes_a_matrix:
            return model.answer(as_csr(validate_data(self, X, reset=False, **_ARRAYS)))
        rows = self._rows(X)
        if not len(rows):
            raise ClassifyError("X has no rows.")
        match_columns(model.parser.names, tuple(rows.names), "X")
        answers = model.answer(rows)
        if not model.state.python.is_array:
            for found in InputChecks.of(model, answers.inputs, answers.predicted).notices(model, "row {}".format):
                warnings.warn(found["message"], UserWarning, stacklevel=3)
        return answers

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, in the order of `classes_`."""
        return self._answer(X).probabilities[:, self._order]

    def predict(self, X: Any) -> np.ndarray:
        """Labels. For macro-F1 and balanced accuracy the cut-off may favour rare classes."""
        predicted = self._answer(X).predicted
        return self.classes_[np.argsort(self._order)[predicted]]

    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) is not FlowchartClassifier or not self.__sklearn_is_fitted__():
            return super().__reduce_ex__(protocol)
        state, parameters = self._model.state, self.get_params()
        if not isinstance(self.random_state, Integral | None):
            parameters["random_state"] = state.training.seed
        state = replace(state, python=replace(state.python, parameters=parameters))
        return modelfile.ModelFile.pack(self._model.report, state).__reduce__()


def _training_table(X: Any) -> tuple[Table, list[str]]:
    """X as cells, and the columns that are numbers whatever they look like. A sparse matrix needs no cells."""
    names = names_by_position(X.shape[1])
    if isinstance(X, pd.DataFrame):
        return from_frame(X if has_names(X) else X.set_axis(names, axis=1)), []
    if sparse.issparse(X):
        return from_array(np.zeros((X.shape[0], 1)), [""]), []
    return from_array(X, names), [name for name, empty in zip(names, np.isnan(X).all(axis=0), strict=True) if not empty]


def _with_labels(table: Table, labels: np.ndarray, name: Any) -> Labelled:
    target = tidy(name) if isinstance(name, str) and name.strip() else "target"
    while fold(target) in map(fold, table.names):
        target += "_"
    counts = pd.Series(labels).value_counts().to_dict()
    n_unlabelled = counts.pop("", 0)
    classes, notices = check_classes(counts, target)
    notices += unlabelled_rows({"": n_unlabelled}, target)
    table = Table(table.cells.append_column(target, pa.array(labels, pa.string())), table.places)
    return Labelled(table.take(labels != ""), target, "given as y", classes, notices)


def _without_missing(y: Any) -> tuple[Any, np.ndarray]:
    """A pandas `y` in the NumPy type of its labels, and the rows that have one. The others get a stand-in."""
    if not isinstance(getattr(y, "dtype", None), pd.api.extensions.ExtensionDtype) or (y := pd.Series(y)).isna().all():
        return y, np.array(True)
    return np.asarray(y.ffill().bfill()), y.notna().to_numpy()


def _as_labels(y: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    """Each row's label as text ("" for none), and the value to answer with for each. Different values stay apart."""
    codes, values = pd.factorize(y)
    check_classification_targets(np.repeat(values, 2))
    texts = [tidy(str(value)) for value in values]
    if len(set(texts) - {""}) < len(texts) - texts.count(""):
        texts = [
            text and ascii(str(value)) if texts.count(text) > 1 else text
            for text, value in zip(texts, values, strict=True)
        ]
    return np.array([*texts, ""], dtype=object)[codes], dict(zip(texts, values, strict=True))


def from_file(file: modelfile.ModelFile) -> FlowchartClassifier:
    model, settings = Model.from_file(file), dict(file.report["settings"])
    chosen = {name: settings[name] for name in ("algorithm", "extended", "multiclass", "metric", "good_enough")}
    with file.refusing_damage():
        estimator = FlowchartClassifier(
            **(model.state.python.parameters or chosen | {"random_state": settings["seed"]})
        )
        estimator._adopt(model)
    estimator.n_features_in_ = model.encoders[MatrixScaler].width or len(model.state.columns)
    if model.state.layout.header:
        estimator.feature_names_in_ = np.array([column.name for column in model.state.columns], dtype=object)
    return estimator


def load(path: str | os.PathLike[str]) -> FlowchartClassifier:
    """Load a model file without running any code in it, unlike `joblib.load`."""
    return from_file(modelfile.read(Path(path)))
