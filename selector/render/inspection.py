"""`inspect` on a terminal."""

from selector.errors import plural
from selector.flowchart import LARGE_ROWS, TITLES, first_algorithm
from selector.render import phrases
from selector.render.console import Screen
from selector.report import Inspection

_MAX_COLUMNS = 200


def show_inspection(screen: Screen, found: Inspection) -> None:
    file = found["file"]
    facts = [("File", f"{file['name']} ({file['format']})")]
    facts += [(name.title(), str(file[name])) for name in ("sheet", "separator", "encoding") if name in file]
    facts += [("Header", "yes" if file["header"] else "no"), ("Rows", f"{found['rows']:,}")]
    if found["target"] is not None:
        facts += [
            ("Target", f"{found['target']} ({found['target_reason']})"),
            ("", phrases.classes_line(found["classes"], 20)),
        ]
    size = "at least" if found["start"] == first_algorithm(LARGE_ROWS) else "under"
    screen.facts([*facts, ("Start", f"{TITLES[found['start']]}, as there are {size} {LARGE_ROWS:,} rows")])
    screen.say()
    rows = [
        [
            phrases.shorten(column["name"], 60),
            column["kind"],
            column["reason"],
            f"{column['empty']:,}",
            ", ".join(phrases.shorten(example, 24) for example in column["examples"]),
        ]
        for column in found["columns"][:_MAX_COLUMNS]
    ]
    screen.table(["column", "kind", "why", "empty", "examples"], rows, "lnlrl")
    if (more := len(found["columns"]) - len(rows)) > 0:
        screen.say(f"And {plural(more, 'more column')}; --json has all.")
