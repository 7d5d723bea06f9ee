"""LIBSVM's lines: a label, then `index:value` for each feature that is not zero."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from selector.errors import ClassifyError, quote
from selector.tables.formats.base import BATCH_CELLS, Batch, Reader, Request
from selector.tables.formats.by_line import check_fill
from selector.tables.formats.text import Text
from selector.tables.irregular import IrregularRows
from selector.tables.layouts.layout import Layout
from selector.tables.names import check_width
from selector.tables.table import Table

_LABEL = rb"[-+]?[\d.][\d.,e+]*+"
_PAIRS = rb"([ \t]*+(qid|\d++):[-+.\deE]++)++"
# Lines of a number and some times of day are no such file.
START = (
    rb"(\xef\xbb\xbf)?(\s|#.*\n|" + _LABEL + rb" *\r?\n)*+(?!([\d.]+( +\d\d?:[0-5]\d)+\s+){8})"
    rb"(" + _LABEL + rb"[ \t]" + _PAIRS + rb"|\d++:[-+.\deE]++[ \t]" + _PAIRS + rb")[ \t]*(#|\r?\n|\d*:?\Z)"
)
_INDEX = re.compile(r"(?<!\S)([0-9]{1,10}):")
_NAME = re.compile(r"f(0|[1-9][0-9]{0,9})")
_MIN_BATCH_ROWS = 1_000  # each batch costs something for every column
_FIX = "From Python, FlowchartClassifier takes the sparse matrix that load_svmlight_file gives."


class LibsvmReader(Reader):
    """Feature 7 is the column `f7`."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.text, expected = Text(request), request.expected
        indices = {int(found[1]) for name in expected.names if (found := _NAME.fullmatch(name))}
        n_values = 0
        for n_rows, (_, line) in enumerate(self._lines(), 1):
            own = _INDEX.findall(line)
            indices.update(map(int, own))
            n_values += len(own)
            check_fill(n_rows, len(indices), n_values, self.file, _FIX)
        check_width(len(indices), self.file)
        self.indices = np.array(sorted(indices), dtype=np.int64)
        self.layout = Layout(["label", *(f"f{index}" for index in self.indices)], target="label")
        self.about = {"format": "LIBSVM"}

    def _lines(self) -> Iterator[tuple[int, str]]:
        return ((number, data) for number, line in self.text.lines() if (data := line.split("#")[0].strip()))

    def _values(self, lines: list[tuple[int, str]]) -> np.ndarray:
        """Columns by rows."""
        from sklearn.datasets import load_svmlight_file

        data = io.BytesIO("\n".join(line for _, line in lines).encode())
        try:
            matrix = load_svmlight_file(data, multilabel=True, zero_based=True)[0].tocoo()
            if not np.isin(matrix.col, self.indices).all():
                raise ValueError("an index is not plain digits")
        except (ValueError, OverflowError, IndexError) as error:
            if len(lines) > 1:
                return np.hstack([self._values([line]) for line in lines])  # to find the line
            raise ClassifyError(
                f"{self.file}, line {lines[0][0]:,}: {quote(lines[0][1], 40)} is not a LIBSVM row ({error}). "
                "It needs a label, and then index:value pairs with rising indices."
            ) from None
        values = np.zeros((len(self.indices), len(lines)))
        values[np.searchsorted(self.indices, matrix.col), matrix.row] = matrix.data
        return values

    def batches(self, irregular: IrregularRows, bookmark: Any = None) -> Iterator[Batch]:
        lines, names = self._lines(), self.layout.names
        while some := list(islice(lines, max(BATCH_CELLS // len(names), _MIN_BATCH_ROWS))):
            labels = pa.array(["" if ":" in (first := line.split()[0]) else first for _, line in some], pa.string())
            cells = pa.table([labels, *self._values(some)], names=names)
            yield Batch(Table(cells, np.array([number for number, _ in some])), False)
