"""Each test fails when one thing that makes models good is taken away, though every command would still run."""

import string

import numpy as np
import pandas as pd
import pytest
from support import evaluate, fit, fruit, noise, predict


def accuracy(frame):
    return evaluate(frame)["score"]["accuracy"]


def made_up_words(count, letters, seed):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list(string.ascii_lowercase), letters)) for _ in range(count)]


def narrow_gap(rows, seed):
    """The classes differ only in the small gap between two large columns, which needs large weights."""
    random = np.random.default_rng(seed)
    size, is_pear = random.uniform(0, 100, rows), np.arange(rows) % 2
    label = np.where(is_pear, "pear", "apple")
    return pd.DataFrame({"width": size, "height": size + is_pear + random.normal(0, 0.2, rows), "label": label})


def test_c_rises_until_a_narrow_gap_is_found():
    curve = fit(narrow_gap(300, 0), "--algorithm", "linear-svc")["trials"][0]["curve"]
    assert curve["chosen"] >= 64 * curve["x"][0]
    assert accuracy(narrow_gap(1_000, 1)) > 0.98


def test_c_falls_where_many_columns_are_mostly_noise():
    frame = noise(200, columns=60)
    frame.iloc[:, :-1] += 0.2 * (frame["label"] == "heads").to_numpy()[:, None]
    curve = fit(frame, "--algorithm", "linear-svc")["trials"][0]["curve"]
    assert curve["chosen"] < 1 / 60 / 2  # it starts from one over the count of standardised columns


def one_telling_word(rows, seed):
    """Each of 30 classes has a word of its own, among filler that most texts share."""
    random, telling, filler = np.random.default_rng(seed), made_up_words(30, 6, 1), made_up_words(20, 6, 2)
    y = np.arange(rows) % 30
    texts = [" ".join(random.permutation([telling[own], *random.choice(filler, 14, replace=False)])) for own in y]
    return pd.DataFrame({"message": texts, "label": [f"topic {own}" for own in y]})


@pytest.mark.slow
def test_a_rare_word_counts_for_more_than_common_ones():
    fit(one_telling_word(150, 0), "--algorithm", "sgd")
    assert accuracy(one_telling_word(300, 1)) > 0.85


def inflected(rows, seed):
    """Stems tell the class, but each comes with an ending that no other text has."""
    random, stems, endings = np.random.default_rng(seed), made_up_words(8, 6, 1), made_up_words(rows, 4, 10 + seed)
    y = np.arange(rows) % 2
    texts = [
        f"about the {stems[4 * own + random.integers(4)]}{end} please" for own, end in zip(y, endings, strict=True)
    ]
    return pd.DataFrame({"message": texts, "label": np.where(y, "billing", "shipping")})


def test_an_unseen_form_of_a_word_is_known_by_its_characters():
    fit(inflected(160, 0), "--algorithm", "linear-svc")
    assert accuracy(inflected(100, 1)) > 0.95


def test_the_nearest_neighbour_outvotes_several_far_ones():
    """Three rows in ten break the rule, each in a tight cluster of three that a plain vote of many would overrule."""
    centres = noise(150, columns=2)
    centres["label"] = np.where((centres["f0"] > 0) ^ (np.arange(150) % 10 < 3), "up", "down")
    frame = pd.concat([centres, centres[::2]])
    parameters = fit(frame, "--algorithm", "knn", "--metric", "accuracy")["parameters"]
    assert parameters["weights"] == "distance"
    assert parameters["k"] >= 5
    assert accuracy(centres) == 1


def test_a_blend_leans_on_its_better_member():
    """Naive Bayes sees whole words only. It gets one weak hint, which LinearSVC has too."""

    def hinted(rows, seed):
        frame, random = inflected(rows, seed), np.random.default_rng(seed)
        hint = np.where((frame["label"] == "billing") ^ (random.random(rows) < 0.3), " now", " soon")
        label = np.where((frame["label"] == "billing") ^ (random.random(rows) < 0.1), "billing", "shipping")
        return frame.assign(message=frame["message"] + hint, label=label)

    report, new = fit(hinted(600, 0), "--algorithm", "blend"), hinted(2_000, 1)
    assert report["details"]["weights"]["linear-svc"] > 0.8
    confidence = np.mean([float(row["confidence"]) for row in predict(new)])
    assert confidence == pytest.approx(accuracy(new), abs=0.04)


def test_a_perfect_score_on_few_rows_earns_less_praise_than_on_many():
    few, many = (fit(fruit(rows), "--algorithm", "linear-svc") for rows in (24, 400))
    assert few["score"]["value"] > 0.97 < many["score"]["value"]
    assert "very reliable" in many["verdict"]
    assert "very reliable" not in few["verdict"]


def ring_among_noise(rows, seed, flipped=0.0):
    """Two of 42 columns say whether a row lies inside a circle. Flipped labels make a tree split on the others too."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 42)).round(3)).add_prefix("f")
    is_inside = (np.hypot(frame["f0"], frame["f1"]) < 1.18) ^ (random.random(rows) < flipped)
    return frame.assign(label=np.where(is_inside, "inside", "outside"))


def test_columns_of_noise_do_not_drown_knn():
    fit(ring_among_noise(1_000, 0, flipped=0.25), "--algorithm", "knn")
    assert accuracy(ring_among_noise(2_000, 1)) > 0.9


def of_telling_length(rows, seed):
    """Complaints are curt or long, and thanks lie between. Both draw on the same words."""
    random = np.random.default_rng(seed)
    words = made_up_words(300, 5, 1)
    is_complaint = np.arange(rows) % 2
    lengths = random.integers(12, 17, rows) + is_complaint * random.choice([-7, 7], rows)
    texts = [" ".join(random.choice(words, length)) for length in lengths]
    return pd.DataFrame({"message": texts, "label": np.where(is_complaint, "complaint", "thanks")})


def test_the_length_of_a_text_is_learned_and_named_as_a_reason():
    fit(of_telling_length(2_000, 0))
    new = of_telling_length(200, 1)
    assert accuracy(new) > 0.95
    reasons = [row["reason_1"] for row in predict(new, "--reasons", 1)]
    assert np.mean([reason.startswith("the length of message") for reason in reasons]) > 0.9


def of_leaning_words(rows, seed):
    """Each of many words leans to some classes, and none depends on another, which is what Naive Bayes assumes."""
    words = np.array(made_up_words(3_000, 7, 1))
    leanings = np.exp(np.random.default_rng(1).normal(0, 1, (3, len(words)))) / np.arange(10, len(words) + 10)
    shares = leanings / leanings.sum(axis=1, keepdims=True)
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    texts = [" ".join(random.choice(words, 6, p=shares[label])) for label in y]
    return pd.DataFrame({"message": texts, "label": [f"topic {label}" for label in y]})


@pytest.mark.slow
def test_linear_svc_takes_weights_from_naive_bayes_where_they_gain():
    parameters = fit(of_leaning_words(2_100, 0), "--algorithm", "linear-svc")["parameters"]
    assert parameters["naive_bayes_share"] == 0.25
    assert "text_length" not in parameters
    assert accuracy(of_leaning_words(3_000, 2)) > 0.7
