"""JSON arrays, and nested objects."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import fit, kinds, message, messages, predict, read, refusal, save

import selector
from selector.tables.formats import json_array

ROWS = [{"a": 1.10, "user": {"name": "甲", "home": {"city": "x"}}}, {"a": None, "user": {"name": "]}"}}]
CELLS = ["a", "user.name", "user.home.city"], [["1.1", "甲", "x"], ["", "]}", ""]]


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def tickets(count, seed=0):
    return [
        {"ticket": {"body": text, "from": {"country": "de" if row % 3 else "cn"}}, "tags": {"topic": label}}
        for row, (text, label) in enumerate(messages(count, seed).itertuples(index=False))
    ]


@pytest.mark.parametrize(
    "content",
    [
        lines(ROWS),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(ROWS, indent=2, ensure_ascii=False).encode("utf-16"),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps({"count": 2, "results": ROWS}),
        json.dumps({"count": 2, "results": ROWS}, indent=1),
    ],
)
def test_every_shape_gives_the_same_table(content):
    assert read(save(content, "data.json")) == CELLS


@given(st.lists(st.text(max_size=12), min_size=1, max_size=8), st.integers(1, 9), st.sampled_from([None, 1]))
def test_an_array_is_read_whole_wherever_its_blocks_end(texts, block, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_array, "BLOCK_BYTES", block)
        content = json.dumps([{"n": n, "text": text} for n, text in enumerate(texts)], indent=indent)
        assert read(save(content, "data.json"))[1] == [[str(n), text.strip()] for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('[{"a": 1}, {"a": 2}', "item 3"),
        ('[{"a": 1}, {"a": ', "item 2"),
        ('[{"a": 1}, 7]', "item 2"),
        ('[{"a": ' + "[" * 100_000, "nested too deeply"),
        ('{"a.b": 1, "a": {"b": 2}}', '"a.b" twice'),
        (json.dumps({"train": ROWS, "test": ROWS}), '"train", "test"'),
    ],
    ids=range(6),
)
def test_broken_json_is_refused_with_its_place(content, said):
    assert said in refusal("fit", save(content, "data.json"))


def test_dotted_names_work_in_options_later_files_and_python():
    rows = tickets(60)
    report = fit(save(json.dumps([*rows, rows[0] | {"tags": {"topic": "shipping"}}]), "data.json"), "-t", "tags.topic")
    assert kinds(report) == {"ticket.body": "text", "ticket.from.country": "category"}
    assert "item 61" in message(report, "conflicting-labels")
    new = tickets(4, seed=1)
    new[0]["ticket"]["from"] = None
    expected = [row["tags"]["topic"] for row in new]
    assert [row["prediction"] for row in predict(save(lines(new), "new.jsonl"))] == expected
    assert "tags.topic" in predict(save(lines(new[:1]), "new.jsonl"), "--keep", "tags")[0]
    assert list(selector.load("model.joblib").predict(new)) == expected
    assert kinds(fit("data.json", "--ignore", "ticket.from"))["ticket.from.country"] == "ignored"


def test_an_object_that_a_model_learned_whole_stays_whole():
    frame = messages(60)
    fit(frame.assign(message=[json.dumps({"body": text}) for text in frame["message"]]))
    assert predict(save(lines([{"message": {"body": "refund invoice"}}]), "new.jsonl"))[0]["prediction"] == "billing"
