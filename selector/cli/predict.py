"""classify predict"""

from pathlib import Path
from typing import Annotated

import typer

from selector.atomic import check_output
from selector.cli import shared
from selector.errors import plural
from selector.options import usable_cores

_Option = typer.Option


def predict(
    context: typer.Context,
    model_path: shared.ModelPath,
    data: shared.Data,
    output: Annotated[
        Path | None, _Option("--output", "-o", metavar="FILE", help="Write .csv, .tsv, .xlsx, .parquet or .jsonl.")
    ] = None,
    probabilities: Annotated[bool, _Option("--probabilities", help="Add p_<label> for each class.")] = False,
    keep: Annotated[list[str] | None, _Option(metavar="COL", help="Copy a column to the output. Repeatable.")] = None,
    reasons: Annotated[int, _Option(min=0, max=100, metavar="N", help="Add each row's top N reasons.")] = 0,
    min_confidence: Annotated[
        float | None,
        _Option(min=0, max=1, metavar="P", callback=shared.a_number, help="Give no prediction below this."),
    ] = None,
    raw: Annotated[bool, _Option("--raw", help="Put no apostrophe before cells that look like formulas.")] = False,
    cluster: shared.Cluster = None,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    skip_rows: shared.SkipRows = None,
    sheet: shared.Sheet = None,
    quotes: shared.Quotes = None,
    decimal: shared.Decimal = None,
    day_first: shared.DayFirst = None,
) -> None:
    """Predict a label for each row of a table, as CSV on standard output.

    \b
    Examples:
      classify predict model.joblib new.csv
      classify predict model.joblib new.csv --keep email --reasons 3 -o answers.xlsx
    """
    from selector.model.model import Model
    from selector.render.console import Screen
    from selector.render.progress import show_progress
    from selector.tables.writers import check_format, open_writer
    from selector.workflows.new_data import expected_columns
    from selector.workflows.predict import PredictOptions, Predictor

    model = Model.load(model_path)
    output = None if str(output) == "-" else output
    if output:
        check_output(output, [model_path, *shared.input_paths(data)])
        check_format(output)
    options = PredictOptions(probabilities, tuple(keep or ()), reasons, min_confidence)
    with shared.open_data(context, expected_columns(model)) as dataset:
        predictor = Predictor(model, dataset, options)
        with (
            open_writer(output, raw, dataset.layout.stored_as) as writer,
            show_progress() as progress,
            shared.cluster_client(cluster) as client,
        ):
            if client:
                from selector.workflows.distributed_predict import answer_on_cluster

                answers = answer_on_cluster(client, predictor)
            else:
                answers = predictor.answer_all(dataset.batches(), usable_cores())
            rows, notices = predictor.write(answers, writer, progress)
    notes = Screen(stderr=True)
    notes.notices(notices + writer.notices)
    if output:
        notes.say(f"Wrote {plural(rows, 'row')} to {output}.")
