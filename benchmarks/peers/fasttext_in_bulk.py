"""fastText's side of many_texts.py. It runs in fastText's own environment.

python fasttext_in_bulk.py fit TRAIN MODEL
python fasttext_in_bulk.py predict MODEL NEW OUTPUT CORES

fastText predicts on one thread, so each core gets a process. Its vectors are short, which makes it quicker.
"""

import csv
import multiprocessing
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import fasttext

SETTINGS = {"wordNgrams": 2, "dim": 10, "epoch": 25, "lr": 0.5, "bucket": 200_000}
SIGNS = ",.!?&'’"  # which stand apart, as in fastText's tutorial
BATCH_ROWS = 10_000

classifier = None  # the processes inherit it


def spaced(text: str) -> str:
    """fastText splits at spaces alone. A regular expression would take longer than its prediction."""
    is_chinese = text[:1] >= "\u4e00"
    if is_chinese:
        return " ".join(text)
    text = text.lower()
    for sign in SIGNS:
        if sign in text:
            text = text.replace(sign, f" {sign} ")
    return text


def read_rows(path: str) -> Iterator[list[str]]:
    with open(path, encoding="utf-8", newline="") as file:
        yield from islice(csv.reader(file), 1, None)


def fit(train: str, model: str) -> None:
    from with_fasttext import zero_new_memory  # its import of pandas would slow `predict`

    zero_new_memory()
    lines = Path(f"{model}.txt")
    lines.write_text("".join(f"__label__{label} {spaced(text)}\n" for text, label in read_rows(train)), "utf-8")
    fasttext.train_supervised(str(lines), thread=1, verbose=0, **SETTINGS).save_model(model)


def answer(texts: list[str]) -> str:
    labels, chances = classifier.predict(list(map(spaced, texts)))
    pairs = zip(labels, chances, strict=True)
    return "".join(f"{label[0].removeprefix('__label__')},{float(chance[0]):.6f}\n" for label, chance in pairs)


def predict(model: str, new: str, output: str, cores: str) -> None:
    global classifier
    classifier = fasttext.load_model(model)
    texts = (row[0] for row in read_rows(new))
    batches = iter(lambda: list(islice(texts, BATCH_ROWS)), [])
    with multiprocessing.get_context("fork").Pool(int(cores)) as pool, open(output, "w", encoding="utf-8") as file:
        file.write("prediction,confidence\n")
        file.writelines(pool.imap(answer, batches))


if __name__ == "__main__":
    {"fit": fit, "predict": predict}[sys.argv[1]](*sys.argv[2:])
