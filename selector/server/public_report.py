"""The report as a client may see it: without anything that quotes a training row or a cell."""

from typing import Any

from selector.model.model import Model
from selector.report import NO_BETTER, notice
from selector.server.examples import describe_inputs

# A key is shown only once it is listed here, so that a new one cannot leak.
_AS_THEY_ARE = (
    *("algorithm", "parameters", "target", "rows", "classes", "path", "trials", "score", "verdict", "per_class"),
    *("confusion", "calibration", "settings", "decision", "cutoffs", "provenance", "embeddings"),
)
_FIELDS = {"columns": ("name", "kind"), "effects": ("column", "weight"), "pairs": ("columns",), "updates": ("rows",)}
_QUOTE_NO_CELL = (
    *(NO_BETTER, "few-rows", "small-classes", "unscored-classes", "repeated-rows", "sampled", "time-limit"),
    *("score-outdated", "decision-outdated", "unweighted", "embeddings-unused"),
)
_WITHHELD = "The details may quote the training data. Whoever has the model file can read them with classify explain."


def public_report(model: Model) -> dict[str, Any]:
    report: dict[str, Any] = dict(model.report)
    shown = {key: report[key] for key in _AS_THEY_ARE if key in report}
    for key, fields in _FIELDS.items():
        shown[key] = [{field: entry[field] for field in fields} for entry in report.get(key, [])]
    notices = [one if one["code"] in _QUOTE_NO_CELL else notice(one["code"], _WITHHELD) for one in report["notices"]]
    return shown | {"notices": notices, "inputs": describe_inputs(model)}
