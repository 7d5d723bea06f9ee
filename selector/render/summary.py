"""The one screen that `fit` and `update` end with."""

import shlex

from selector.errors import plural
from selector.flowchart import BLEND, CHART, TITLES, Question
from selector.render import phrases
from selector.render.console import Cell, Screen, text
from selector.report import STRICT_CODES, Assessment, Notice, Report


def show_verdict(screen: Screen, verdict: str, assessment: Assessment, notices: list[Notice]) -> None:
    is_doubtful = any(found["code"] in STRICT_CODES for found in notices)
    screen.say(text(verdict, "bold red" if is_doubtful else "bold"))
    lines = [phrases.score_line(assessment), phrases.method_line(assessment), phrases.weakest_line(assessment)]
    screen.facts(zip(("Score", "Accuracy", "Weakest"), lines, strict=True))


def show_data(screen: Screen, report: Report) -> None:
    facts: list[tuple[str, Cell]] = [
        ("Target", f"{report['target']} ({report['target_reason']})"),
        ("Rows", f"{report['rows']:,} in {phrases.classes_line(report['classes'])}"),
        ("Columns", phrases.columns_line(report)),
    ]
    left_out = phrases.left_out_line(report)
    screen.facts(facts + ([("Left out", left_out)] if left_out else []))


def model_line(report: Report) -> str:
    best_of = f", the best of {plural(len(report['trials']), 'model')} tried" if len(report["trials"]) > 1 else ""
    parameters = phrases.parameters_line(report["parameters"])
    return f"{TITLES[report['algorithm']]} ({parameters}){best_of * (report['settings']['algorithm'] != BLEND)}"


def show_summary(screen: Screen, report: Report, model: str) -> None:
    show_data(screen, report)
    steps = []
    for step in report["path"]:
        node = CHART.get(step["step"])
        title = TITLES.get(step["step"]) if not isinstance(node, Question) else None
        steps.append(f"{title}: {step['text']}" if title else step["text"])
    screen.facts([("Path", steps[0]), *(("", f"→ {step}") for step in steps[1:]), ("Model", model_line(report))])
    screen.say()
    show_verdict(screen, report["verdict"], report, report["notices"])
    screen.say()
    show_next(screen, model)
    if _more_models_may_help(report):
        bar = report["settings"]["good_enough"]
        screen.say(f"The score is below the bar of {bar:g}. To try more models, add --extended.")


def _more_models_may_help(report: Report) -> bool:
    """They gain nothing on text, and a leak or a lack of signal needs other columns."""
    settings, tried = report["settings"], {trial["algorithm"]: trial["score"] for trial in report["trials"]}
    if settings["extended"] or settings["algorithm"] or max(tried.values()) >= settings["good_enough"]:
        return False
    is_text = "naive-bayes" in tried or {column["kind"] for column in report["columns"]} <= {"text", "id", "ignored"}
    return not is_text and not any(found["code"] in STRICT_CODES for found in report["notices"])


def show_next(screen: Screen, model: str) -> None:
    name = shlex.quote(model)
    commands = [("Next", f"classify predict {name} new.csv"), ("", f"classify explain {name}")]
    screen.facts([("Saved", model), *((title, text(command, "cyan")) for title, command in commands)])
