"""A frame of a few rows is read in another way than a large one, and must give the same."""

import datetime as dt
import re
import warnings
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, mixed

import selector
from selector.model.file.storage import FORMAT
from selector.tables.frames import from_frame
from selector.tables.small_frames import MAX_SMALL_ROWS, frame_rows

NEEDED = ["width", "height", "colour", "picked", "note"]

_words = st.sampled_from(["red", " GOLD", "violet", "my refund", "12.5", "1,5", "$30", "n/a", "", "2023-05-01", "梨子"])
_whole = st.integers(-99, 99) | st.sampled_from([2**53 + 1, 1_700_000_000_000])
_floats = st.floats(-99, 99, width=32) | st.sampled_from([np.nan, np.inf, -0.0, 0.1, 1e10])
_moments = st.datetimes(dt.datetime(2022, 1, 1), dt.datetime(2024, 1, 1))
_missing = st.sampled_from([None, np.nan, pd.NA, pd.NaT])
_odd = st.sampled_from([10**30, Decimal("1.50"), b"raw", "half \ud83d", np.float32(0.1), np.str_("red"), (1, 2)])

# Each dtype, with the values that it can hold.
DTYPES = [
    *[(dtype, _floats) for dtype in ("float64", "float32", "Sparse[float64]")],
    *[(dtype, _floats | st.none()) for dtype in ("Float64", "Float32", "double[pyarrow]", "category")],
    *[(dtype, st.integers(0, 99)) for dtype in ("int8", "uint64", "float16", "complex128", "timedelta64[s]")],
    ("int64", _whole),
    *[(dtype, _whole | st.none()) for dtype in ("Int64", "int64[pyarrow]", "category")],
    *[(dtype, st.booleans()) for dtype in ("bool", "Sparse[bool]")],
    *[(dtype, st.booleans() | st.none()) for dtype in ("boolean", "bool[pyarrow]", "category", object)],
    *[(dtype, _words | st.none()) for dtype in ("str", "string", "string[python]", "category")],
    (pd.ArrowDtype(pa.string()), _words | st.none()),
    (pd.CategoricalDtype(["red", 3, "", "gold"]), st.sampled_from(["red", 3, "", None])),
    *[(dtype, _moments | st.none()) for dtype in ("datetime64[ns]", "timestamp[us][pyarrow]", "period[D]", object)],
    ("datetime64[us, Asia/Shanghai]", _moments.map(lambda moment: moment.replace(tzinfo=dt.UTC)) | st.none()),
    (object, _words | _missing),
    (object, _whole | _floats | _missing),
    (object, _words | _whole | _floats | st.booleans() | _moments | _missing | _odd),
]
NAMES = [
    NEEDED,
    NEEDED[::-1],
    [*NEEDED, "other"],
    [name.upper() for name in NEEDED],
    [*NEEDED, "width"],
    [*NEEDED, 7],
    list(range(len(NEEDED))),
    [("fruit", name) for name in NEEDED],
    NEEDED[1:],
]


@st.composite
def frames(draw):
    n_rows = draw(st.integers(1, 4))
    header = draw(st.sampled_from(NAMES))
    columns = []
    for _ in header:
        dtype, values = draw(st.sampled_from(DTYPES))
        columns.append(pd.Series(draw(st.lists(values, min_size=n_rows, max_size=n_rows)), dtype=dtype))
    return pd.concat(columns, axis=1).set_axis(header, axis=1).set_axis(range(n_rows, 0, -1))


@cache
def saved_model():
    return selector.load(ROOT / "tests" / "models" / f"format-{FORMAT}" / "linear-svc.joblib")


def outcome(work, frame):
    """What the work gives or raises, and its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = work(frame)
        except (selector.ClassifyError, UnicodeError) as error:
            result = repr(error)
    return result, [str(warning.message) for warning in caught]


def all_cells(rows):
    positions = range(len(rows.names))
    return (
        list(rows.names),
        rows.places.tolist(),
        [(rows.column(position).type, repr(rows.column(position).to_pylist())) for position in positions],
        [repr(rows.factorize(position)) for position in positions],
        [(alike, cells.type, repr(cells.to_pylist())) for alike, cells in rows.stacks(positions)],
    )


@pytest.mark.parametrize(("dtype", "values"), DTYPES)
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_each_dtype_gives_the_cells_of_a_large_frame(dtype, values, data):
    frame = pd.DataFrame({"a": pd.Series(data.draw(st.lists(values, min_size=1, max_size=3)), dtype=dtype)})
    small = outcome(lambda frame: all_cells(frame_rows(frame)), frame)
    assert small == outcome(lambda frame: all_cells(from_frame(frame)), frame)


def answers(frame):
    model = saved_model()
    return model.predict_proba(frame).tolist(), model.predict(frame).tolist(), model.reasons(frame)


def notices_of_cells(notices):
    """Without their counts. Drift is left out, since it takes more rows to show."""
    return [re.findall(r'"[^"]*"|row \d+', notice) for notice in notices if "(row " in notice]


@settings(max_examples=settings().max_examples // 2)
@given(frames())
def test_a_small_frame_gets_the_answers_errors_and_notices_of_its_rows_in_a_large_one(frame):
    n_copies = MAX_SMALL_ROWS + 1
    small, small_notices = outcome(answers, frame)
    large, large_notices = outcome(answers, frame.take(np.tile(np.arange(len(frame)), n_copies)))
    assert large == (small if isinstance(small, str) else tuple(by_row * n_copies for by_row in small))
    assert notices_of_cells(small_notices) == notices_of_cells(large_notices)


def test_each_row_alone_gets_what_it_gets_among_others():
    frame = mixed(2 * MAX_SMALL_ROWS, seed=2).astype({"colour": "category", "height": "float32", "width": "Float64"})
    frame["picked"] = pd.to_datetime(frame["picked"]).dt.tz_localize("Europe/Paris")
    model = saved_model()
    alone = [model.predict_proba(frame.iloc[[row]])[0] for row in range(len(frame))]
    np.testing.assert_array_equal(alone, model.predict_proba(frame))


@pytest.mark.filterwarnings("ignore:.*picked")
@pytest.mark.parametrize("other", [5, 1_700_000_000_000, dt.date(2023, 1, 1), pd.Timestamp("2023-07-01 23:30-08:00")])
@pytest.mark.parametrize("step", [1, -1])
def test_a_date_in_a_column_of_objects_does_not_change_what_its_neighbour_means(other, step):
    picked = pd.Series([dt.datetime(2023, 5, 1, 18, 30), other][::step], dtype=object)
    frame = mixed(2, seed=2).assign(picked=picked)
    model = saved_model()
    alone = [model.predict_proba(frame.iloc[[row]])[0] for row in range(2)]
    np.testing.assert_array_equal(alone, model.predict_proba(frame))
