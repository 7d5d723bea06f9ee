"""Folds are stratified, and keep copies, groups and moments on one side."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from support import codes, fit, mixed, noise, predictions, refusal, save

from selector.training.data.folds import stratified_splits, time_splits


@given(st.lists(st.integers(1, 40), min_size=2, max_size=6), st.integers(1, 3), st.integers(0, 9))
def test_folds_are_stratified_and_keep_groups_together(sizes, copies, seed):
    y = np.repeat(np.repeat(np.arange(len(sizes)), sizes), copies)
    groups = np.arange(len(y)) // copies
    plan = stratified_splits(y, groups, len(y), seed, 0)
    has_two_groups = np.array(sizes)[y] > 1
    assert sorted(plan.held_out) == list(np.flatnonzero(has_two_groups | ~has_two_groups.any()))
    assert len(plan.pairs) <= max(min(sizes) * copies, 3)
    counts = np.array([np.bincount(y[test], minlength=len(sizes)) for _, test in plan.pairs])
    assert np.ptp(counts, axis=0).max() <= copies
    assert not any(set(groups[train]) & set(groups[test]) for train, test in plan.pairs)


@given(st.lists(st.integers(0, 30), min_size=2).filter(lambda times: len(set(times)) > 1))
def test_time_folds_hold_out_only_later_rows(times):
    times = np.array(times, dtype=float)
    folds = time_splits(times, None, len(times))
    assert folds
    assert all(times[train].max() < times[test].min() for train, test in folds)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 8)), min_size=2), st.integers(0, 5))
def test_time_folds_with_groups_share_neither_a_moment_nor_a_group(rows, gap):
    times, groups = np.array(rows).T
    for train, test in time_splits(times.astype(float), groups, len(rows), gap):
        assert times[train].max() < times[test].min()
        assert not set(groups[train]) & set(groups[test])


def test_time_with_groups_that_all_stay_throughout_scores_later_rows_of_other_groups():
    random = np.random.default_rng(0)
    shop = np.tile(np.arange(60), 10)
    frame = pd.DataFrame(random.normal(size=(60, 5))[shop] + random.normal(0, 0.3, (600, 5))).round(3).add_prefix("x")
    frame = frame.assign(shop=shop, week=np.arange(600) // 60, label=random.permutation(60)[shop] % 2)
    assert fit(frame, "--time", "week", "--ignore", "shop")["score"]["value"] > 0.85
    assert fit(frame, "--time", "week", "--group", "shop")["score"]["value"] < 0.7


def test_copies_share_a_fold():
    report = fit(pd.concat([noise(60)] * 5))
    assert report["score"]["value"] < 0.7
    assert "repeated-rows" in codes(report)
    assert "leak" not in codes(report)


def test_natural_repeats_are_not_held_out_together():
    cells = np.random.default_rng(0).integers(3, size=(400, 2))
    report = fit(pd.DataFrame({"a": cells[:, 0], "b": cells[:, 1], "label": cells.sum(axis=1) % 2}))
    assert (report["score"]["value"], report["notices"]) == (1, [])


def test_group_keeps_a_customer_in_one_fold():
    frame = pd.concat([noise(60).assign(customer=[f"c{i}" for i in range(60)])] * 5)
    frame.iloc[:, :4] += np.random.default_rng(0).normal(0, 0.5, (300, 4))
    assert fit(frame, "-t", "label", "--category", "customer")["score"]["value"] > 0.9
    assert fit(frame, "-t", "label", "--group", "customer")["score"]["value"] < 0.7
    assert len(predictions(frame.drop(columns="customer"))) == 300


def test_time_validates_on_later_rows_only():
    frame = noise(400, columns=2).assign(day=(np.datetime64("2020-01-01") + np.arange(400)).astype(str))
    frame["label"] = np.where((frame["f0"] > 0) ^ (np.arange(400) > 230), "up", "down")
    frame = frame.sample(frac=1, random_state=0)
    assert fit(frame, "--time", "day")["score"]["value"] < fit(frame)["score"]["value"] - 0.1
    assert "dates or numbers" in refusal("fit", save(mixed()), "--time", "colour")


def test_one_fold_is_scored_once_it_holds_out_enough_rows():
    held_out = {}
    for rows in (59_000, 60_000, 99_000):
        splits = stratified_splits(np.arange(rows) % 2, np.arange(rows), rows, 0, rows)
        held_out[rows] = [len(test) for _, test in splits.pairs]
    assert held_out == {59_000: [8_000, 8_000], 60_000: [12_000], 99_000: [16_000]}
