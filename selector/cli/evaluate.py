"""classify evaluate"""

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
    as_json: shared.Json = False,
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
    Example:
      classify evaluate model.joblib test.csv
    """
    from selector.model.model import Model
    from selector.render.console import Screen, print_json
    from selector.render.evaluation import show_evaluation
    from selector.render.progress import show_progress
    from selector.workflows import evaluate as scoring
    from selector.workflows.new_data import expected_columns

    model = Model.load(model_path)
    expected = expected_columns(model, labelled=True)
    with show_progress() as progress, shared.open_data(context, expected) as dataset:
        result = scoring.evaluate(model, dataset, shared.last_target(targets), metric, progress)
    Screen(stderr=True).notices(result["notices"])
    if as_json:
        print_json(result)
    else:
        show_evaluation(Screen(), result)
