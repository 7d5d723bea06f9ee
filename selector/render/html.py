"""`explain --html`: one file, with no script and no use of the network."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from selector.flowchart import TITLES
from selector.render import chart, phrases, plots
from selector.report import METRIC_TITLES, STRICT_CODES, Report


def _as_text(value: Any) -> Any:
    return value if isinstance(value, Markup) else phrases.visible(value)


def html_report(report: Report) -> str:
    pages = Environment(
        loader=PackageLoader("selector.render", "."),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # The plots are the only markup let through; Matplotlib escapes the labels in them.
    curves = [
        (TITLES[trial["algorithm"]], trial["curve"], Markup(plots.tuning_curve(trial["curve"])))
        for trial in report["trials"]
        if "curve" in trial
    ]
    return pages.get_template("report.html.j2").render(
        report=report,
        phrases=phrases,
        titles=TITLES,
        metric=METRIC_TITLES[report["score"]["metric"]],
        strict_codes=STRICT_CODES,
        chart=chart.chart_lines(report),
        off_chart=chart.off_chart(report),
        curves=curves,
        calibration=Markup(plots.calibration_plot(report)),
        confusion=Markup(plots.confusion_matrix(report)),
        most_classes=plots.MAX_SHOWN_CLASSES,
    )
