"""Check the estimator's X and y as scikit-learn does, and turn them into what the engine takes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data

from selector.errors import ClassifyError
from selector.messages import python, python_labels
from selector.model.columns.cells import Rows
from selector.model.model import Model
from selector.tables.arrays import as_csr, as_frame, from_array, from_arrow, has_names, holds_dicts
from selector.tables.frames import flatten_frame
from selector.tables.nested import Flattener, flattener
from selector.tables.records import Records
from selector.tables.small_frames import frame_rows
from selector.workflows.in_memory.label_sets import read_several, split_strings
from selector.workflows.in_memory.labels import fill_missing
from selector.workflows.in_memory.targets import OneLabelTarget, SeveralLabelsTarget, Target

_ARRAYS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


def read_for_fit(estimator: BaseEstimator, X: Any, y: Any, multi_label: bool | None) -> tuple[Any, Target]:
    """X as a flat pandas frame, an array of numbers or a sparse matrix. The estimator records its width and names."""
    sets = read_several(y, expects_several=bool(multi_label))
    if sets and multi_label is False:
        raise ClassifyError(python_labels.SeveralAreRefused())
    if not sets and multi_label and y is not None:
        sets = split_strings(y)
    if sets:
        X, _ = _validate(estimator, X, sets.is_labelled)  # which stands in for y, as it has a value for each row
        return X, SeveralLabelsTarget(sets)
    y, is_labelled = fill_missing(from_arrow(y))
    X, y = _validate(estimator, X, y)
    return X, OneLabelTarget(y, is_labelled, is_surely_one=multi_label is False)


def _validate(estimator: BaseEstimator, X: Any, y: Any) -> tuple[Any, np.ndarray]:
    X = pd.DataFrame(list(map(Flattener(), X))) if holds_dicts(X) else as_frame(X)
    if not isinstance(X, pd.DataFrame):
        return validate_data(estimator, X, y, **_ARRAYS)
    X = flatten_frame(X, Flattener())
    validate_data(estimator, X, y, skip_check_array=True)
    y = column_or_1d(np.asarray(y), warn=True)
    check_consistent_length(X, y)
    return X, y


def read_matrix(estimator: BaseEstimator, X: Any) -> sparse.csr_array:
    """X for a model that was fitted on a sparse matrix."""
    return as_csr(validate_data(estimator, X, reset=False, **_ARRAYS))


def read_rows(estimator: BaseEstimator, model: Model, X: Any) -> Rows:
    """X as cells. Its columns go by name where X and the model both have names, else by position."""
    if holds_dicts(X):
        flatten = flattener(model.parser.names)
        return Records.from_dicts([flatten(row) for row in X])
    X = as_frame(X)
    names = [column.name for column in model.state.columns]
    if not isinstance(X, pd.DataFrame):
        X = validate_data(estimator, X, reset=False, **_ARRAYS)
        return from_array(X.toarray() if sparse.issparse(X) else X, names)
    X = flatten_frame(X, flattener(model.parser.names))
    if has_names(X) and (model.state.layout.header or set(model.parser.names) <= set(X.columns)):
        return frame_rows(X)
    for columns in (names, model.parser.names):  # all that it was fitted on, or those that it uses
        if X.shape[1] == len(columns):
            return frame_rows(X.set_axis(list(columns), axis=1))
    raise ClassifyError(python.WrongWidth(n_given=X.shape[1], n_expected=len(names)))
