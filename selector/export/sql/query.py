"""Named values, laid out as the steps of a `WITH` query. Each step passes on only what a later one needs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from selector.errors import ClassifyError, quote
from selector.export.sql.dialects import DATABASES
from selector.export.sql.expressions import Sql, as_sql
from selector.limits import MB
from selector.options import Dialect

Stage = Literal[
    "inputs", "cleaned", "scaled", "rounded", "binned", "margins", "scores", "odds", "probabilities", "choice"
]
Step = tuple[int, int]  # a stage, and a depth within it
_STAGES: tuple[Stage, ...] = get_args(Stage)
_PURPOSES: dict[Stage, str] = {
    "inputs": "Read each column as its type.",
    "cleaned": "Cap huge numbers, take dates apart, and fold the case and spaces of categories.",
    "scaled": "Code the categories. Scale the numbers: an empty one is the median, and a far one is drawn in.",
    "rounded": "Round to single precision, as the model does: that is what x * c - (x * c - x) is for.",
    "binned": "Find the bins, and the cells where two or three columns meet.",
    "margins": "Add up what the model learned.",
    "scores": "Calibrate each class's score.",
    "odds": "Turn the scores into odds.",
    "probabilities": "Make the odds add up to 1.",
    "choice": "Apply the decision rule.",
}
_TERMS_A_GROUP = 40  # a sum is as deep as it is long, and DuckDB and SQLite allow a depth of 1,000
_NAME_BYTES = 40
_ROWS = "t"
_WAY_OUT = "Export it as ONNX, or fit a smaller model, such as with --algorithm linear-svc or --ignore."


@dataclass
class _Value:
    step: Step
    text: str
    needs: set[str]


def _sum(terms: list[str], indent: str) -> str:
    if len(terms) > _TERMS_A_GROUP:
        starts = range(0, len(terms), _TERMS_A_GROUP)
        return _sum([f"({_sum(terms[start : start + _TERMS_A_GROUP], indent + '  ')})" for start in starts], indent)
    return f"\n{indent}+ ".join(terms)


class Query:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.database = dialect, DATABASES[dialect]
        self._writer = sqlglot.Dialect.get_or_raise(dialect)
        self._values: dict[str, _Value] = {}
        self._outputs: dict[str, _Value] = {}
        self._taken: Counter[str] = Counter()
        self._n_bytes = 0

    def _write(self, value: Any) -> str:
        node = as_sql(value).node
        for function in node.find_all(exp.Greatest, exp.Least, exp.Chr):
            if not isinstance(function, exp.Chr):
                function.set("ignore_nulls", self.database.greatest_ignores_nulls)
            elif self.database.charset:
                function.set("charset", exp.var(self.database.charset))
        text = self._writer.generate(node)
        if (size := self._n_bytes + len(text)) > self.database.max_bytes:
            raise self._too_long()
        self._n_bytes = size
        return text

    def _too_long(self) -> ClassifyError:
        limit = f"{self.database.max_bytes // MB} MB for {self.database.title}"
        return ClassifyError(f"This model's query would be longer than the limit of {limit}. {_WAY_OUT}")

    def _name(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self._writer)

    def checked_name(self, name: str) -> str:
        """A user's name, quoted. It must read back as itself."""
        quoted = self._name(name)
        try:
            is_whole = [token.text for token in self._writer.tokenize(f"{quoted} x")] == [name, "x"]
        except sqlglot.errors.SqlglotError:
            is_whole = False
        if not is_whole or "\0" in name:
            raise ClassifyError(
                f"{quote(name)} cannot be a column's name in {self.database.title}. Rename it, and fit again."
            )
        return quoted

    def source(self, column: str, template: str = "{0}") -> Sql:
        """A column of the user's table. Unqualified, SQLite would take a missing one for a string."""
        return Sql(exp.Var(this=template.format(f"{_ROWS}.{self.checked_name(column)}")))

    def _value(self, stage: int, terms: Sequence[Any]) -> _Value:
        needs = {column.name for term in terms for column in as_sql(term).node.find_all(exp.Column)}
        step = max([(stage, 0), *((own[0], own[1] + 1) for own in (self._values[name].step for name in needs))])
        return _Value(step, _sum(list(map(self._write, terms)), " " * 6), needs)

    def define(self, stage: Stage, hint: str, *terms: Any) -> Sql:
        """The sum of `terms`, under a new name like `hint`."""
        name = (
            re.sub(r"[\W_]+", "_", hint.lower()).encode()[-_NAME_BYTES:].decode(errors="ignore").strip("_") or "value"
        )
        self._taken[name] += 1
        name += f"__{self._taken[name]}" * (self._taken[name] > 1)
        self._values[name] = self._value(_STAGES.index(stage), terms or [0.0])
        return Sql(exp.column(name, quoted=True))

    def output(self, name: str, value: Sql) -> None:
        if 0 < (most := self.database.max_name_bytes) < len(name.encode()):
            raise ClassifyError(
                f"The column name {quote(name)} is over {self.database.title}'s limit of {most} bytes. "
                "Shorten that label or name and fit again, or export as ONNX."
            )
        self._outputs[self.checked_name(name)] = self._value(len(_STAGES), [value])

    def _steps(self) -> Iterator[tuple[Step, list[str]]]:
        """From the last, each with its select list."""
        wanted = set().union(*(value.needs for value in self._outputs.values()))
        order = {name: number for number, name in enumerate(self._values)}
        while wanted:
            step, names = max(self._values[name].step for name in wanted), sorted(wanted, key=order.__getitem__)
            new = {name: self._values[name] for name in names if self._values[name].step == step}
            self.check_width(len(names))
            passed = ", ".join(self._name(name) for name in names if name not in new)
            yield (
                step,
                [*filter(None, [passed]), *(f"{value.text} AS {self._name(name)}" for name, value in new.items())],
            )
            wanted = (wanted - new.keys()).union(*(value.needs for value in new.values()))

    def check_width(self, n_columns: int) -> None:
        if n_columns > self.database.max_columns:
            raise ClassifyError(
                f"This model's query needs a row of {n_columns:,} columns, over the limit of "
                f"{self.database.max_columns:,} for {self.database.title}. {_WAY_OUT}"
            )

    def _table(self, typed: str) -> str:
        """As it would be written in SQL, such as sales.customers. Anything else is taken as one name."""
        try:
            table = sqlglot.parse_one(typed, into=exp.Table, dialect=self._writer)
        except sqlglot.errors.SqlglotError:
            table = None
        is_plain = isinstance(table, exp.Table) and not any(node.comments for node in table.walk())
        if table and is_plain and all(isinstance(node, exp.Table | exp.Identifier) for node in table.walk()):
            return ".".join(self.checked_name(part.name) for part in normalize_identifiers(table, self._writer).parts)
        return self.checked_name(typed)

    def text(self, table: str) -> str:
        self.check_width(len(self._outputs))
        source, blocks = f"{self._table(table)} AS {_ROWS}", []
        prefix = "step" + "_" * len(table) * ("step" in table.lower())  # a step must not hide the table
        purposes = dict(_PURPOSES)
        for number, ((position, _), items) in enumerate(reversed(list(self._steps())), 1):
            stage, listed = _STAGES[position], ",\n    ".join(items)
            name, comment = f"{prefix}{number}_{stage}", f"  -- {purposes.pop(stage)}\n" if stage in purposes else ""
            blocks.append(
                f"{name} AS " + self.database.step.format(f"{comment}  SELECT\n    {listed}\n  FROM {source}")
            )
            source = name
        outputs = ",\n  ".join(f"{value.text} AS {name}" for name, value in self._outputs.items())
        text = "WITH " + ",\n".join(blocks) + f"\nSELECT\n  {outputs}\nFROM {source}\n"
        if len(text) > self.database.max_bytes:
            raise self._too_long()
        return text
