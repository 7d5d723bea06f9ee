"""Save a model of each algorithm in the current format, with its answers. See docs/model-file.md."""

import json
import sys
from pathlib import Path

from support import ALGORITHMS, mixed, predict, run, save

from selector.model.file import FORMAT

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "models" / f"format-{FORMAT}"
folder.mkdir(parents=True)  # saved models of a released format are never made again
train, new = save(mixed(90), folder / "train.csv"), save(mixed(8, seed=1), folder / "new.csv")
answers = {}
for algorithm in ALGORITHMS:
    model = folder / f"{algorithm}.joblib"
    run("fit", train, "--algorithm", algorithm, "-o", model)
    answers[algorithm] = predict(new, "--probabilities", "--reasons", 1, model=model)
(folder / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", encoding="utf-8")
