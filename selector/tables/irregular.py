"""Rows that were skipped or mended while reading, counted so that none passes in silence."""

from dataclasses import dataclass, field

from selector.errors import plural
from selector.report import Notice, NoticeCode, notice

_MESSAGES = {
    "empty-rows": "skipped {rows} with no values (first: {place}).",
    "repeated-header": "skipped {rows} repeating the header (first: {place}).",
    "comment-rows": "skipped {rows} that held only a comment after # (first: {place}).",
    "totals-row": "skipped {rows} of totals or remarks below the table (first: {place}). "
    "If that is data, move it further up.",
    "short-rows": "{rows} had fewer cells than the header (first: {place}), so the last columns count as "
    "empty there. If a cell is missing in the middle, put its separator back.",
    "unnamed-cells": "{rows} had cells past the last named column (first: {place}); those cells were left "
    "out. If a separator inside a value shifted the row, put quotes around that value.",
    "quoted-lines": "{rows} ran over several lines inside quotes (first: {place}). "
    "If each line is a row of its own, pass --no-quotes.",
}


@dataclass
class IrregularRows:
    found: dict[NoticeCode, tuple[int, str]] = field(default_factory=dict)  # rows, first place

    def add(self, code: NoticeCode, rows: int, place: str) -> None:
        before, first = self.found.get(code, (0, place))
        self.found[code] = before + rows, first

    def merge(self, other: "IrregularRows") -> None:
        for code, (rows, place) in other.found.items():
            self.add(code, rows, place)

    def notices(self) -> list[Notice]:
        notices = []
        for code, (rows, place) in self.found.items():
            message = _MESSAGES[code].format(rows=plural(rows, "row"), place=place)
            notices.append(notice(code, message[0].upper() + message[1:]))
        return notices
