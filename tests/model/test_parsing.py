import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import codes, fit, fruit, inspect, message, mixed, predict, predict_notices, predictions, refusal, save

from selector.model.columns.dates import Dates
from selector.model.columns.numbers import parse_numbers

RANDOM = np.random.default_rng(0)


WHOLE = RANDOM.integers(1, 900, 120)


def cells(*values):
    return pa.chunked_array([values], pa.string())


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1\u00a0234,5", 1234.5), ("1'234.5", 1234.5), ("12,5", 12.5),
        ("1,23,456", 123456), ("$1,200", 1200), ("-€5", -5), ("5,50 €", 5.5), ("￥１２", 12), ("3.5万", 35000),
        ("12%", 0.12), ("1.5E+3", 1500), ("+7", 7), ("(7.25)", -7.25), ("7.25-", -7.25), ("−7", -7), (" .5 ", 0.5),
        ("1e300", 1e30), ("?", np.nan), ("N/A", np.nan), ("#DIV/0!", np.nan), ("-inf", np.nan), ("1e999", np.nan),
    ],
)  # fmt: skip
def test_a_number_as_typed(typed, value):
    values, failed = parse_numbers(cells(typed), ".")
    np.testing.assert_allclose(values, [value])
    assert not len(failed)


@pytest.mark.parametrize("typed", ["heavy", "12 kg", "1.2.3", "5-7", "--5", "(5", "0x1F", "about 5"])
def test_what_is_no_number_is_counted(typed):
    values, failed = parse_numbers(cells("1", typed), ".")
    assert np.isnan(values[1])
    assert list(failed) == [1]


@given(
    st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["{}", "${}", "{} €"])
)
def test_any_amount_in_any_style_reads_back(cents, marks, dress):
    typed = dress.format(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks)))
    assert [parse_numbers(cells(typed), mark)[0][0] for mark in ".,"] == [cents / 100] * 2


DATE_FORMS = [
    "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.000Z", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M", "%d/%m/%y %I:%M %p",
    "%d %b %Y, %H:%M", "%B %d, %Y %H:%M", "%a, %d %b %Y %H:%M:%S +0000", "%a %b %d %H:%M:%S +0000 %Y",
    "%Y年%m月%d日 %H时%M分", "%d-%b-%Y %H:%M", "%Y%m%d %H:%M",
]  # fmt: skip


@given(st.datetimes(datetime.datetime(1970, 1, 1), datetime.datetime(2060, 1, 1)), st.sampled_from(DATE_FORMS))
def test_any_moment_in_any_spelling_reads_back(moment, form):
    moment = moment.replace(second=0, microsecond=0, tzinfo=datetime.UTC)
    assert Dates(cells(moment.strftime(form))).seconds(True, 0)[0][0] == moment.timestamp()


def test_zones_come_to_one_clock_and_impossible_dates_fail():
    typed = cells("2024-03-01 10:00+08:00", "2024-03-01T02:00:00Z", "2024-03-01 10:00", "2023-02-29", "n/a")
    seconds, failed = Dates(typed).seconds(True, 8 * 3600)
    assert seconds[0] == seconds[1] == seconds[2]
    assert list(failed) == [3]


def test_a_new_file_saved_another_way_gives_the_same_predictions():
    frame = mixed().assign(
        cost=np.resize(WHOLE, 150) * 10 + 1000, share=np.resize(WHOLE, 150) / 1000, grade=[1, "A"] * 75
    )
    fit(frame)
    other = frame.assign(
        colour=" " + frame["colour"].str.upper().str.replace("R", "Ｒ") + "\u00a0",
        picked=pd.to_datetime(frame["picked"]).dt.strftime("%d.%m.%Y"),
        cost=[f"{cost:,}".replace(",", ".") for cost in frame["cost"]],
        share=[f"{share:.1%}".replace(".", ",") for share in frame["share"]],
        grade=["1.0", "a"] * 75,
    ).rename(columns={"width": " WIDTH"})
    new = save(other.iloc[:, ::-1].to_csv(index=False, sep=";", decimal=",").encode("utf-16"), "other.txt")
    assert predict(new, "--probabilities") == predict(frame, "--probabilities")


def test_an_ambiguous_number_is_settled_by_training_or_said_to_be_a_guess():
    frame = fruit().assign(width=fruit()["width"] + 0.001)
    fit(frame)
    alone = save("width;height\n25,301;31\n", "one.csv")
    assert predict(alone) == predict(save("width,height\n25.301,31\n", "clean.csv"))
    guessed = inspect(save(frame.drop(columns="height").to_csv(index=False, sep=";", decimal=",", float_format="%.3f")))
    assert "--decimal point" in message(guessed, "decimal-mark")
    assert "decimal-mark" not in codes(inspect("data.csv", "--decimal", "comma"))


def seasons(days):
    months = np.resize([3, 4, 9, 10], len(days))
    opened = [f"{day:02}/{month:02}/2023" for day, month in zip(days, months, strict=True)]
    return pd.DataFrame({"opened": opened, "label": np.where(months < 6, "spring", "autumn")})


def test_day_and_month_order_is_settled_at_fit_and_reused():
    assert "date-order" not in codes(fit(seasons(WHOLE % 28 + 1)))
    new = save("opened\n10/03/2023\n03/10/2023\n", "new.csv")
    assert predictions(new) == ["spring", "autumn"]
    assert predictions(new, "--month-first") == ["autumn", "spring"]
    assert "--month-first" in refusal("predict", "model.joblib", save("opened\n10/03/2023\n03/25/2023\n", "us.csv"))
    stray = save("opened\n10/03/2023\n03/25/2023\n25/10/2023\n", "stray.csv")
    assert predictions(stray) == ["spring", "spring", "autumn"]
    assert "mixes both orders" in predict_notices(stray)
    assert predictions(save("opened\n45000\n45200\n", "serial.csv")) == ["spring", "autumn"]


def test_an_order_that_cannot_be_settled_is_said():
    assert "month first was assumed" in message(inspect(seasons(WHOLE % 12 + 1)), "date-order")


def test_predict_counts_unparsed_cells_and_unseen_categories_once_a_column():
    fit(mixed())
    new = mixed(9, seed=1).astype(str)
    new.loc[[2, 4], "height"], new.loc[5, "colour"] = "tall", "violet"
    said = predict_notices(new)
    assert 'Column "height": 2 cells did not read as a number and counted as empty, such as "tall" (line 4)' in said
    assert 'Column "colour": 1 cell held a category never seen in training, such as "violet" (line 7)' in said


def test_huge_values_do_no_harm():
    frame = fruit().astype({"width": object})
    frame.loc[[3, 8], "width"] = ["1e308", "-9e200"]
    assert fit(frame)["score"]["value"] > 0.9
