"""Format-1 models with the features that the one model of each algorithm lacks. Release 0.1.0 saved them."""

import json
import shutil

import joblib
import numpy as np
import pytest
from support import ROOT, readings, run, save

import selector

FOLDER = ROOT / "tests" / "models" / "format-1-features"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
def test_it_answers_as_it_did_and_so_does_a_copy_in_the_current_format(name):
    expected = ANSWERS[name]
    joblib.dump(selector.load(FOLDER / f"{name}.joblib"), "copy.joblib")
    for model in (selector.load(FOLDER / f"{name}.joblib"), selector.load("copy.joblib")):
        np.testing.assert_allclose(model.predict_proba(expected["rows"]), expected["probabilities"], atol=2e-6)
        assert json.dumps(model.predict(expected["rows"]).tolist()) == json.dumps(expected["labels"])


def test_its_group_and_time_columns_are_recovered_for_update():
    shutil.copy(FOLDER / "group-and-time.joblib", "model.joblib")
    days = (np.datetime64("2021-01-01") + np.arange(400) // 4).astype(str)
    more = readings(400, 1).sort_index().assign(farm=100 + np.arange(400) // 10, day=days)
    method = json.loads(run("update", "model.joblib", save(more), "--json").stdout)["score"]["method"]
    assert 'by "day", each "farm" kept in one fold' in method
