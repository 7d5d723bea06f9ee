"""classify evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from selector.cli import shared
from selector.options import Metric


def evaluate(
    context: typer.Context,
    model_path: shared.ModelPath,
    data: shared.Data,
    targets: shared.Target = None,
    metric: Annotated[Metric | None, typer.Option(help="Score by this, not the model's own metric.")] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="OTHER", help="Say whether MODEL is better than this model.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COL", help="Also score each value of this column.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on drift, or if the score has fallen.")] = False,
    as_json: shared.Json = False,
    rename: shared.Rename = None,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    skip_rows: shared.SkipRows = None,
    sheet: shared.Sheet = None,
    quotes: shared.Quotes = None,
    decimal: shared.Decimal = None,
    day_first: shared.DayFirst = None,
) -> None:
    """Score a model on a table whose labels are known.

    \b
    Examples:
      classify evaluate model.joblib test.csv
      classify evaluate new.joblib test.csv --against old.joblib --by region
    """
    from selector.model.model import Model
    from selector.render.console import Screen, print_json
    from selector.render.evaluation import show_evaluation
    from selector.render.progress import show_progress
    from selector.workflows import evaluate as scoring
    from selector.workflows.new_data import expected_columns

    model = Model.load(model_path)
    other, names = Model.load(against) if against else None, (str(model_path), str(against))
    options = scoring.EvaluateOptions(shared.last_target(targets), metric, by, other, names)
    expected = expected_columns(model, labelled=True)
    with show_progress() as progress, shared.open_data(context, expected) as dataset:
        result = scoring.evaluate(model, dataset, options, progress)
    Screen(stderr=True).notices(result["notices"])
    if as_json:
        print_json(result)
    else:
        show_evaluation(Screen(), result)
    if strict and (refusal := shared.alarm(result["notices"], "the check failed")):
        raise refusal
