import json
from pathlib import Path

import pytest
from support import checkerboard, codes, evaluate, fit, fruit, message, messages, predictions, refusal, run, save


def update(frame, *options):
    return json.loads(run("update", "model.joblib", save(frame, "more.csv"), "--json", *options).stdout)


@pytest.mark.parametrize("algorithm", ["sgd", "naive-bayes"])
def test_update_learns_and_restates_the_score(algorithm):
    def swapped(rows, seed):
        return messages(rows, seed).replace({"billing": "shipping", "shipping": "billing"})

    fit(messages(100), "--algorithm", algorithm)
    report = update(swapped(1_500, 1))
    assert (report["rows"], report["classes"]["billing"], report["updates"][0]["rows"]) == (1_600, 800, 1_500)
    assert evaluate(swapped(200, 2))["score"]["value"] > 0.95
    assert "Updated with 1,500 rows from more.csv" in run("explain").stdout
    assert "no-better-than-guessing" in codes(update(messages(400, 3, flipped=0.5)))


@pytest.mark.parametrize(
    ("more", "why"),
    [(fruit(10, 1), "too few"), (fruit(200, 1)[::2], "one class"), (fruit(), "already learned")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_update_says_when_it_cannot_measure_and_forgets_nothing(more, why):
    fit(fruit(), "--algorithm", "sgd")
    assert why in message(update(more), "score-outdated")
    assert predictions(fruit(20, 2)) == ["apple", "pear"] * 10


def test_update_refuses_other_algorithms_and_new_classes():
    fit(checkerboard())
    assert "Refit" in refusal("update", "model.joblib", "data.csv")
    fit(fruit(), "--algorithm", "sgd")
    before = Path("model.joblib").read_bytes()
    assert '"plum". Refit' in refusal("update", "model.joblib", save(fruit(labels=("apple", "plum"))))
    update(fruit(100, 1), "-o", "other.joblib")
    assert Path("model.joblib").read_bytes() == before != Path("other.joblib").read_bytes()
