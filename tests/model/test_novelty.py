"""Texts that fit no class, and texts with no known word."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT, fit, fruit, messages, predict, predict_notices, refusal, save

import selector


def requests(rows, seed, topics=range(6)):
    """Each topic has its own words among common ones, and a few that never come again."""
    random, found = np.random.default_rng(seed), []
    for row in range(rows):
        topic = topics[row % len(topics)]
        words = [f"t{topic}w{word}" for word in random.zipf(1.5, 4)] + [f"c{word}" for word in random.zipf(1.5, 4)]
        found.append((" ".join(random.permutation(words)), f"topic {topic}"))
    return pd.DataFrame(found, columns=["text", "label"])


@pytest.mark.parametrize("algorithm", ["linear-svc", "naive-bayes"])
def test_up_to_a_twentieth_of_ordinary_texts_and_most_strangers_go_unanswered(algorithm):
    fit(requests(900, 0), "--algorithm", algorithm)
    ordinary, strangers = (
        predict(frame, "--max-novelty", 0.95) for frame in (requests(1_500, 1), requests(200, 2, [7, 8]))
    )
    assert np.mean([float(row["novelty"]) for row in ordinary]) == pytest.approx(0.5, abs=0.07)
    # Fewer than of the held-out texts, since the saved model has learned more than any fold.
    assert 0.005 < np.mean([not row["prediction"] for row in ordinary]) < 0.06
    assert np.mean([not row["prediction"] for row in strangers]) > 0.8
    assert all((not row["prediction"]) == (float(row["novelty"]) > 0.95) for row in ordinary)
    assert "[unfamiliar]" in predict_notices("new.csv", "--max-novelty", 0.95)


def test_python_and_a_row_alone_get_the_same_novelty():
    fit(requests(120, 0))
    new = requests(14, 1, range(7))
    rows, model = predict(new, "--max-novelty", 0.8), selector.load("model.joblib")
    assert model.novelty(new) == pytest.approx([float(row["novelty"]) for row in rows], abs=1e-6)
    assert [label or "" for label in model.predict(new, max_novelty=0.8)] == [row["prediction"] for row in rows]
    assert predict(new[3:4], "--max-novelty", 0.8) == rows[3:4]
    ranked = predict(new, "--novelty", "--rank", "topic 0", "--top", 3)
    assert [row["novelty"] for row in ranked] == [rows[int(row["row"]) - 1]["novelty"] for row in ranked]


def test_novelty_needs_text_and_a_model_that_measured_it():
    fit(fruit())
    assert "free text" in refusal("predict", "model.joblib", "data.csv", "--novelty")
    old = ROOT / "tests" / "models" / "format-1"
    assert "Fit it again" in refusal("predict", old / "sgd.joblib", old / "new.csv", "--novelty")


@pytest.mark.parametrize("algorithm", ["linear-svc", "naive-bayes", "knn"])
def test_a_text_with_no_known_word_is_never_confident(algorithm):
    frame = messages(400)
    fit(
        frame[(frame["label"] == "billing") | (frame.index < 40)].assign(message=lambda rows: rows["message"] + "!"),
        "--algorithm",
        algorithm,
    )
    new = pd.DataFrame({"message": ["zzz qqq", "refunding invoices", "你好", "!!!", "", "refund invoice"], "id": 1})
    *unknown, known = predict(new, "--probabilities")
    assert all(max(float(row["p_billing"]), float(row["p_shipping"])) <= 0.55 for row in unknown)
    assert float(known["confidence"]) > 0.8
    assert "5 rows held no word" in predict_notices(new)


def test_what_was_learned_from_spelling_or_from_empty_texts_stays():
    random = np.random.default_rng(0)
    names = ["".join(random.choice(list("bcdklmaeio"), 6)) + ("ski", "son")[row % 2] for row in range(200)]
    fit(pd.DataFrame({"name": names, "label": ["pl", "se"] * 100}))
    assert float(predict(save("name\nnowakowski\n", "new.csv"))[0]["confidence"]) > 0.8
    fit(
        pd.concat([messages(), pd.DataFrame({"message": [""] * 40, "label": "silent"})]).assign(id=range(200)),
        "--group",
        "id",
    )
    (row,) = predict(pd.DataFrame({"message": [""], "id": 1}))
    assert (row["prediction"], float(row["confidence"]) > 0.8) == ("silent", True)
