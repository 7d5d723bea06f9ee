"""classify inspect"""

import typer

from selector.cli import shared
from selector.options import FitOptions


def inspect(
    context: typer.Context,
    data: shared.Data,
    targets: shared.Target = None,
    as_json: shared.Json = False,
    ignore: shared.Ignore = None,
    text: shared.AsText = None,
    category: shared.AsCategory = None,
    number: shared.AsNumber = None,
    date: shared.AsDate = None,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    skip_rows: shared.SkipRows = None,
    sheet: shared.Sheet = None,
    quotes: shared.Quotes = None,
    decimal: shared.Decimal = None,
    day_first: shared.DayFirst = None,
) -> None:
    """Show how a table is read, without training.

    \b
    Example:
      classify inspect data.csv --target species
    """
    from selector.render.console import Screen, print_json
    from selector.render.inspection import show_inspection
    from selector.render.progress import show_progress
    from selector.tables.expected import Expected
    from selector.workflows.inspect import inspect_dataset

    options = FitOptions(target=shared.last_target(targets), kinds=shared.forced_kinds(context))
    with show_progress() as progress, shared.open_data(context, Expected.of_target(options.target)) as dataset:
        found = inspect_dataset(dataset, options, progress)
    Screen(stderr=True).notices(found["notices"])
    if as_json:
        print_json(found)
    else:
        show_inspection(Screen(), found)
