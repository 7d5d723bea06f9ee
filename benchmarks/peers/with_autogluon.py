"""AutoGluon's default preset: LightGBM, CatBoost, XGBoost, forests and their ensemble, but no neural networks."""

import re
from argparse import Namespace

import pandas as pd
from autogluon.tabular import TabularPredictor
from command import main, read_rows

CHINESE_RUN = re.compile("[\u4e00-\u9fff]{2,}")


def _character_pairs(run: re.Match) -> str:
    pairs = (run[0][start : start + 2] for start in range(len(run[0]) - 1))
    return f" {' '.join(pairs)} "


def with_chinese_spaced(rows: pd.DataFrame) -> pd.DataFrame:
    """AutoGluon finds text by its spaces, and ignores words of one character. It would take Chinese for categories."""
    spaced = rows.copy()
    for name in rows.select_dtypes("object"):
        if pd.api.types.infer_dtype(rows[name]) == "string":
            spaced[name] = rows[name].str.replace(CHINESE_RUN, _character_pairs, regex=True)
    return spaced


def fit(job: Namespace) -> None:
    rows = read_rows(job.train, job.target)
    labels = rows.pop(job.target)
    rows = with_chinese_spaced(rows)
    rows[job.target] = labels
    problem_type = "binary" if labels.nunique() == 2 else "multiclass"
    predictor = TabularPredictor(job.target, problem_type=problem_type, eval_metric=job.metric, path=job.model)
    predictor.fit(rows, time_limit=job.seconds, num_cpus=job.cores, excluded_model_types=["NN_TORCH", "FASTAI"])


def predict(model: str, new: str) -> pd.Series:
    return TabularPredictor.load(model).predict(with_chinese_spaced(read_rows(new)))


if __name__ == "__main__":
    main(fit, predict)
