"""The report as HTML: one file that loads nothing from outside, or a summary for a notebook."""

import base64
import hashlib
import shlex
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from selector.flowchart import TITLES
from selector.render import phrases
from selector.render.diagram import lay_out
from selector.render.lesson import lesson
from selector.report import METRIC_TITLES, STRICT_CODES, Report


def _as_text(value: Any) -> Any:
    return value if isinstance(value, Markup) else phrases.visible(value)


_PAGES = Environment(
    loader=PackageLoader("selector.render", "pages"),
    autoescape=True,
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def html_report(report: Report) -> str:
    from selector.render import plots

    script = (files("selector.render") / "pages" / "cutoff.js").read_text(encoding="utf-8")
    return _PAGES.get_template("report.html.j2").render(
        report=report,
        phrases=phrases,
        titles=TITLES,
        metric=METRIC_TITLES[report["score"]["metric"]],
        strict_codes=STRICT_CODES,
        lesson=lesson(report),
        diagram=lay_out(report),
        effects=phrases.telling_effects(report),
        cutoffs=report.get("cutoffs"),
        shell_quote=shlex.quote,
        plots=plots,
        # The plots and our script are the only markup let through; Matplotlib escapes the labels in them.
        plot=lambda draw, data: Markup(draw(data)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def html_summary(report: Report) -> str:
    facts = [
        *phrases.data_facts(report),
        ("Model", phrases.model_line(report)),
        *phrases.score_facts(report),
        *phrases.decision_facts(report),
        *((found["code"], found["message"]) for found in report["notices"]),
    ]
    return _PAGES.get_template("summary.html.j2").render(report=report, facts=facts)
