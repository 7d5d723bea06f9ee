"""The whole query: a header, the learners' scores, calibration and the decision rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from selector.errors import ClassifyError, quote
from selector.export.description import about_the_model, about_the_values
from selector.export.sql.columns import Columns
from selector.export.sql.expressions import Sql, call, case, greatest
from selector.export.sql.query import Query
from selector.export.translators import member_scores
from selector.model.model import Model
from selector.options import Dialect
from selector.render.phrases import visible
from selector.spelling import fold
from selector.tables.table import beside

_LOWEST_EXPONENT = -200.0  # PostgreSQL raises an error where `exp` or a later division underflows
_TYPES = {"number": "a number", "date": "a date or timestamp", "category": "text"}
_LONGEST = 300  # of a name in the header


def _probabilities(columns: Columns) -> list[Sql]:
    query, labels, calibration = columns.query, columns.model.classes, columns.model.state.calibration
    members = member_scores("sql", columns, columns.model)
    logits = []
    for own, (label, bias) in enumerate(zip(labels, calibration.bias, strict=True)):
        terms = (calibration.scale * share * scores[own] for scores, share in members)
        logits.append(query.define("scores", f"logit {label}", *terms, bias))
    top = query.define("scores", "top logit", greatest(*logits))
    exponents = (greatest(logit - top, _LOWEST_EXPONENT) for logit in logits)
    odds = [
        query.define("odds", f"odds {label}", call("EXP", one)) for label, one in zip(labels, exponents, strict=True)
    ]
    total = query.define("odds", "total odds", *odds)
    return [query.define("probabilities", f"p {label}", one / total) for label, one in zip(labels, odds, strict=True)]


def _chosen(query: Query, model: Model, probabilities: list[Sql]) -> Sql:
    """The position of each row's class, as `DecisionRule.choose` finds it."""
    rule = model.state.decision
    divisors = rule.divisors
    merits = {
        own: p if divisors[own] == 1 else p / divisors[own]
        for own, p in enumerate(probabilities)
        if own != rule.positive
    }
    best, (*others, last) = query.define("choice", "best merit", greatest(*merits.values())), merits
    flagged = [] if rule.positive is None else [(probabilities[rule.positive] >= rule.threshold, rule.positive)]
    return query.define("choice", "chosen", case([*flagged, *((merits[own] >= best, own) for own in others)], last))


@dataclass
class Script:
    model: Model
    query: Query
    copied: list[str]

    def _header(self, table: str) -> list[str]:
        reads = f"For {self.query.database.title}. It reads these columns of {quote(table)}; NULL is an empty cell:"
        lines = [*about_the_model(self.model), "", reads]
        for column in self.model.columns:
            kind = ", ".join(filter(None, [_TYPES[column.kind], about_the_values(column)]))
            lines.append(f"  {quote(column.name, _LONGEST)}: {kind}.")
        return lines + [f"  {quote(name, _LONGEST)}: any type, only copied to the result." for name in self.copied]

    def text(self, table: str) -> str:
        header = "".join(f"-- {visible(line)}".rstrip() + "\n" for line in self._header(table))
        return header + self.query.text(table)


def write_sql(model: Model, dialect: Dialect, copied: Sequence[str]) -> Script:
    """`copied` are columns to put first in the result."""
    query, labels = Query(dialect), model.classes
    query.check_width(len(labels) + len(copied))
    query.check_width(len(model.columns))
    if any("\0" in label for label in labels):
        raise ClassifyError("A label holds a NUL character, which SQL cannot. Remove it, and fit again.")
    probabilities = _probabilities(Columns(model, query))
    chosen, least_confidence = _chosen(query, model, probabilities), model.state.decision.min_confidence
    confidence = query.define(
        "choice", "confidence", case([(chosen.equals(own), p) for own, p in enumerate(probabilities)], None)
    )
    unsure = [(confidence < least_confidence, None)] if least_confidence else []
    own = {
        "prediction": case([*unsure, *((chosen.equals(own), label) for own, label in enumerate(labels))], None),
        "confidence": confidence,
        **{f"p_{label}": p for label, p in zip(labels, probabilities, strict=True)},
    }
    kept = {
        name: query.define("inputs", f"{name} kept", query.source(name))
        for name in {fold(one): one for one in copied}.values()
    }
    for name, value in (beside(kept, own) | own).items():
        query.output(name, value)
    return Script(model, query, list(kept))
