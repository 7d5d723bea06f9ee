"""The public sets of docs/benchmarks.md, from their files as published."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.model_selection import train_test_split

TEST_SHARE = 0.25
LATE_MINUTES = 15
BARE = {"header": None}
BARE_TABS = {"header": None, "sep": "\t", "quoting": csv.QUOTE_NONE}
SEMICOLONS = {"sep": ";"}


@dataclass
class PublicSet:
    file: str
    target: str  # a column with no name is c1, c2 and so on
    reading: dict[str, Any] = field(default_factory=dict)
    test_file: str | None = None  # else the rows are split
    tidy: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows

    def read(self, path: Path) -> pd.DataFrame:
        rows = pd.read_csv(path, dtype=str, keep_default_na=False, **self.reading)
        rows = rows.rename(columns=lambda name: f"c{name + 1}" if isinstance(name, int) else name)
        return self.tidy(rows.rename(columns={self.target: "label"}))

    def split(self, folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = self.read(folder / self.file)
        if self.test_file:
            return rows, self.read(folder / self.test_file)
        return tuple(train_test_split(rows, test_size=TEST_SHARE, random_state=0, stratify=rows["label"]))


def _without_the_dots(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(label=rows["label"].str.removesuffix("."))


def _late_or_not(rows: pd.DataFrame) -> pd.DataFrame:
    """From what is known at take-off."""
    minutes = pd.to_numeric(rows.pop("label"), errors="coerce").dropna()
    known = rows.loc[minutes.index].drop(columns=["dep_time", "arr_time", "air_time"])
    return known.assign(label=["late" if delay > LATE_MINUTES else "on time" for delay in minutes])


SETS = {
    "table-adult": PublicSet(
        "adult.data", "c15", BARE | {"skipinitialspace": True, "comment": "|"}, "adult.test", _without_the_dots
    ),
    "table-bank": PublicSet("bank.csv", "y", SEMICOLONS),
    "table-cancer": PublicSet("breast_cancer_data.csv", "diagnosis", {"usecols": lambda name: "Unnamed" not in name}),
    "table-letters": PublicSet("letter-recognition.data", "c1", BARE),
    "table-mushrooms": PublicSet("mushrooms.csv", "class"),
    "table-stroke": PublicSet("healthcare-dataset-stroke-data.csv", "stroke"),
    "table-telco": PublicSet("WA_Fn-UseC_-Telco-Customer-Churn.csv", "Churn"),
    "table-titanic": PublicSet("titanic_train.csv", "Survived"),
    "table-wine-red": PublicSet("winequality-red.csv", "quality", SEMICOLONS),
    "table-wine-white": PublicSet("winequality-white.csv", "quality", SEMICOLONS),
    "pairs-car": PublicSet("car.csv", "Acceptability"),
    "pairs-churn": PublicSet("mlc_churn.csv", "churn"),
    "text-agnews": PublicSet("ag_news_test.csv", "c1", BARE),
    "text-airline": PublicSet(
        "airline_Tweets.csv",
        "airline_sentiment",
        {"usecols": ["airline_sentiment", "airline", "retweet_count", "text"]},
    ),
    "text-banking77": PublicSet("banking77_train.csv", "category", test_file="banking77_test.csv"),
    "text-restaurant": PublicSet("Restaurant_Reviews.tsv", "Liked", BARE_TABS | {"header": 0}),
    "text-sms": PublicSet("SMSSpamCollection", "c1", BARE_TABS),
    "text-zh-hotel": PublicSet("ChnSentiCorp_htl_all.csv", "label"),
    "text-zh-news": PublicSet("thucnews_dev.txt", "c2", BARE_TABS, "thucnews_test.txt"),
    "text-zh-takeaway": PublicSet("waimai_10k.csv", "label"),
    "large-flights": PublicSet("flights.csv.zip", "arr_delay", tidy=_late_or_not),
    "large-skin": PublicSet("Skin_NonSkin_uci.txt", "c4", BARE_TABS),
}


def public_sets(
    folder: Path, is_wanted: Callable[[str], bool] = lambda name: True
) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Those whose files are in the folder, each with its training and test rows."""
    for name, public_set in SETS.items():
        if not is_wanted(name) or not (folder / public_set.file).exists():
            continue
        try:
            train, test = public_set.split(folder)
        except (OSError, KeyError, ValueError) as error:
            raise SystemExit(
                f"{folder / public_set.file} cannot be read as the public set {name} ({error!r}). "
                "If it is a file of your own, name the file instead of its folder."
            ) from None
        # Large files often come sorted by label, which is the hard case for SGD.
        yield name, train.sort_values("label", kind="stable") if name.startswith("large") else train, test
