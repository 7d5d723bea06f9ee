"""What an export says of itself: in the header of the SQL, and in the documentation of the ONNX graph."""

from selector.errors import quote
from selector.flowchart import TITLES
from selector.model.columns.column import Column
from selector.model.columns.dates import HOUR
from selector.model.columns.units import CLOCKS
from selector.model.model import Model
from selector.render import phrases
from selector.version import __version__


def about_the_model(model: Model) -> list[str]:
    report, training = model.report, model.state.training
    lines = [
        f"Predicts {quote(training.target)} with {TITLES[training.algorithm]}. Exported by classify {__version__}.",
        f"Score: {phrases.score_line(report)}.",
        report["verdict"],
    ]
    return lines + [f"{title}: {text}" for title, text in phrases.decision_facts(report)]


def about_the_values(column: Column) -> str:
    """Where it is not plain what the typed value is."""
    if column.kind == "date":
        return (
            "as on the local clock"
            if column.zone is None
            else f"in UTC; the model's clock is UTC{column.zone / HOUR:+g}"
        )
    if column.unit == "%":
        return "as a fraction, so that 12% is 0.12"
    if column.unit in CLOCKS:
        return f"in the first unit of {column.unit}"
    return f"in units of {quote(column.unit)}" if column.unit else ""
