"""fastText on the columns that are not numbers, joined. With --seconds it tunes itself, else its settings are fixed."""

import ctypes
import json
import platform
import re
from argparse import Namespace
from pathlib import Path

import fasttext
import pandas as pd
from command import main, read_rows

# Chinese goes by characters, and punctuation stands apart as in fastText's tutorial.
TOKEN = re.compile(r"[^\W\u4e00-\u9fff]+|\S")
FIXED_SETTINGS = {"wordNgrams": 2, "epoch": 25, "lr": 0.5, "bucket": 200_000}
TUNED_SETTINGS = ("epoch", "lr", "dim", "wordNgrams", "minn", "maxn", "bucket")
VALIDATION_SHARE = 0.2
M_PERTURB = -6  # of glibc's malloc.h


def zero_new_memory() -> None:
    """On few threads, fastText 0.9.3 leaves most of its matrix as malloc gave it, and fails with "Encountered NaN"."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_PERTURB, 0xFF)  # new memory is filled with the complement


def texts_of(rows: pd.DataFrame) -> list[str]:
    joined = (" ".join(cells) for cells in rows.fillna("").astype(str).itertuples(index=False))
    return [" ".join(TOKEN.findall(text.lower())) for text in joined]


def written(lines: list[str], path: Path) -> str:
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def autotune(lines: list[str], folder: Path, job: Namespace) -> dict[str, float]:
    """The best settings by accuracy on some of the training rows. fastText cannot tune for macro-F1."""
    n_validation = max(1, round(VALIDATION_SHARE * len(lines)))
    tuned = fasttext.train_supervised(
        written(lines[n_validation:], folder / "tuning.txt"),
        autotuneValidationFile=written(lines[:n_validation], folder / "validation.txt"),
        autotuneDuration=job.seconds,
        thread=job.cores,
        verbose=0,
    )
    return {name: getattr(tuned, name) for name in TUNED_SETTINGS}


def fit(job: Namespace) -> None:
    folder = Path(job.model)
    folder.mkdir()
    rows = read_rows(job.train, job.target).sample(frac=1, random_state=0)  # fastText does not shuffle
    codes, labels = pd.factorize(rows.pop(job.target))
    rows = rows.select_dtypes(exclude="number")
    lines = [f"__label__{code} {text}\n" for code, text in zip(codes, texts_of(rows), strict=True)]
    zero_new_memory()
    settings = autotune(lines, folder, job) if job.seconds else FIXED_SETTINGS
    classifier = fasttext.train_supervised(written(lines, folder / "all.txt"), thread=job.cores, verbose=0, **settings)
    classifier.save_model(str(folder / "model.bin"))
    about = {"labels": list(labels), "columns": list(rows.columns), "settings": settings}
    (folder / "about.json").write_text(json.dumps(about))


def predict(model: str, new: str) -> list[str]:
    about = json.loads(Path(model, "about.json").read_text())
    classifier = fasttext.load_model(str(Path(model, "model.bin")))
    answers, _ = classifier.predict(texts_of(read_rows(new)[about["columns"]]))
    return [about["labels"][int(best.removeprefix("__label__"))] for (best,) in answers]


if __name__ == "__main__":
    main(fit, predict)
