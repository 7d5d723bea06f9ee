"""Weka's ARFF. SciPy's reader takes no strings, no sparse rows and only ASCII, so liac-arff reads it."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from selector.errors import ClassifyError, quote
from selector.options import Kind
from selector.tables.cells import spell_float
from selector.tables.formats.base import Batch, Reader, Request
from selector.tables.formats.by_line import check_fill, in_batches
from selector.tables.formats.text import Text
from selector.tables.irregular import IrregularRows
from selector.tables.layouts.layout import Layout
from selector.tables.names import unique_names

START = rb"(?i)(\xef\xbb\xbf)?((\s|%.*\n)*+@relation\s|(\s*%.*\n){20}(\s|%.*\n?)*+\Z)"  # comments may fill the start
_VALUE = r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[^\s,'"{}]++)"""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_VALUE})\s*(?:(\{{\s*{_VALUE}(?:\s*,\s*{_VALUE})*+\s*\}})|(numeric|real|integer)\b|string|date\b).*",
    re.IGNORECASE,
)


class ArffReader(Reader):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.text, self._line = Text(request), (1, "")
        with self._refusing_faults():
            attributes = self._load()["attributes"]
        names = unique_names([name for name, _ in attributes], self.file)
        nominal = [name for name, (_, values) in zip(names, attributes, strict=True) if isinstance(values, list)]
        kinds: dict[str, Kind] = dict.fromkeys(nominal, "category")
        self.layout = Layout(names, notices=self.text.notices(str(attributes)), kinds=kinds)
        self.about = {"format": "ARFF", "encoding": self.text.encoding}

    def _lines(self) -> Iterator[str]:
        """liac-arff knows no dates, cuts the fraction off an integer's value, and takes no tab after a keyword."""
        for number, written in self.text.lines():
            self._line = number, (line := written.strip())
            if line.lower().startswith("@relation"):
                line = "@relation data"
            elif line.lower().startswith("@attribute"):
                if not (found := _ATTRIBUTE.fullmatch(line)):
                    raise ValueError("a column needs a name, and the type numeric, string, date or {a,b}")
                line = f"@attribute {found[1]} {found[2] or ('numeric' if found[3] else 'string')}"
            yield line

    def _load(self) -> dict[str, Any]:
        import arff

        return arff.load(self._lines(), return_type=arff.DENSE_GEN)

    @contextmanager
    def _refusing_faults(self) -> Iterator[None]:
        from arff import ArffException

        try:
            yield
        except ClassifyError:
            raise
        except (ArffException, ValueError, csv.Error) as error:
            cause = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
            raise ClassifyError(
                f"{self.file}, line {self._line[0]:,}: {quote(self._line[1], 40)} is not valid ARFF "
                f"({cause if isinstance(error, ArffException) else error}). Correct it, or save the table as CSV."
            ) from None

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        n_values = 0
        with self._refusing_faults():
            for n_rows, values in enumerate(self._load()["data"], 1):
                n_values += self._line[1].count(",") + 1
                check_fill(n_rows, len(values), n_values, self.file, "Keep only the commonest columns.")
                yield self._line[0], [spell_float(one) if isinstance(one, float) else one or "" for one in values]

    def batches(self, irregular: IrregularRows, bookmark: Any = None) -> Iterator[Batch]:
        return in_batches(self._rows(), len(self.layout.names))
