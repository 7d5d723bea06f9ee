"""How a file is read, without training."""

from dataclasses import replace

import numpy as np

from selector.errors import ClassifyError
from selector.flowchart import first_algorithm
from selector.model.columns.column import Coded
from selector.model.columns.parser import Parser
from selector.options import FitOptions
from selector.progress import Progress
from selector.report import InspectedColumn, Inspection, notice
from selector.tables.dataset import Dataset
from selector.tables.table import Table, distinct, find_column, is_blank
from selector.training.kinds import decide_kinds
from selector.training.prepare import decide_columns, resolve_kinds
from selector.workflows.loading import load

_EXAMPLES = 3


def inspect_dataset(dataset: Dataset, options: FitOptions, progress: Progress) -> Inspection:
    if options.target is not None:
        find_column(options.target, dataset.names, "--target")
    with load(dataset, replace(options, target=None), progress) as loaded:
        try:
            source = loaded.labelled(options)
        except ClassifyError as refusal:  # what fit would refuse is still worth looking at
            table, target, reason, classes = loaded.table, None, "", {}
            notices = [*dataset.notices, notice("no-target", str(refusal))]
            forced = resolve_kinds(table.names, options.kinds)
            typing = decide_kinds(table, forced, dataset.options, dataset.about.get("delimiter"), loaded.rows)
            columns, guesses = typing.columns, typing.notices
        else:
            table, target, reason, classes = source.table, source.target, source.target_reason, source.classes
            notices = source.notices
            columns, guesses = decide_columns(source, options)
    if loaded.shards:
        notices.append(
            notice("sampled", f"Kinds and empty cells were judged on a random sample of {len(table):,} rows.")
        )

    parser = Parser(columns, table.names, dataset.title)
    values = dict(zip((column.name for column in parser.columns), parser.parse(table), strict=True))
    entries: list[InspectedColumn] = []
    for column in columns:
        parsed = values.get(column.name)
        empty = is_blank(table.cells[column.name]) if parsed is None or isinstance(parsed, Coded) else np.isnan(parsed)
        examples = _examples(table, column.name, np.flatnonzero(~empty)[:200])
        entries.append(
            {
                "name": column.name,
                "kind": column.kind,
                "reason": column.reason,
                "empty": int(empty.sum()),
                "examples": examples,
            }
        )
    return {
        "file": {"name": dataset.title} | dataset.about,
        "rows": loaded.rows,
        "columns": entries,
        "target": target,
        "target_reason": reason,
        "classes": classes,
        "start": first_algorithm(sum(classes.values()) or loaded.rows),
        "notices": notices + guesses + parser.misfits.notices(columns, dataset.describe),
    }


def _examples(table: Table, name: str, rows: np.ndarray) -> list[str]:
    cells = table.cells[name].slice(0, int(rows[-1]) + 1 if len(rows) else 0).take(rows)
    return [cell.strip()[:200] for cell in distinct(cells)[1][:_EXAMPLES].to_pylist()]
