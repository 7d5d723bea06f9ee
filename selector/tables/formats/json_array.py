"""A JSON array of objects, or objects that each take several lines. It is read an object at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from selector.errors import ClassifyError
from selector.limits import MAX_ROW_BYTES, MB
from selector.tables.formats.jsonl import DECODER, JsonLinesReader
from selector.tables.formats.text import BLOCK_BYTES

START = rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*(\[[\s\0]*\{|\{[ \t\r\0]*\n)[\s\0]*"[^\n]*"[\s\0]*:'
_SPACE = re.compile(r"\s*")


class _Scanner:
    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._text, self._at = stream, "", 0

    def _read_more(self) -> bool:
        more = self._stream.read(max(BLOCK_BYTES, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, mark: str) -> bool:
        is_next = self.peek() == mark
        self._at += is_next
        return is_next

    def take_object(self) -> dict[str, Any]:
        if self.peek() != "{":
            raise ValueError("it does not start with {" if self.peek() else "the file ends before it")
        while True:
            try:
                record, self._at = DECODER.raw_decode(self._text, self._at)
                return record
            except json.JSONDecodeError as error:
                if len(self._text) - self._at > MAX_ROW_BYTES:
                    raise ValueError(f"it is broken, or over the limit of {MAX_ROW_BYTES // MB} MB") from None
                if not self._read_more():
                    raise ValueError(error.msg.removesuffix(" at").removesuffix(" starting").lower()) from None


def _objects(scanner: _Scanner) -> Iterator[dict[str, Any]]:
    while scanner.peek():
        if not scanner.skip("["):
            yield scanner.take_object()
            continue
        while not scanner.skip("]"):
            yield scanner.take_object()
            scanner.skip(",")


class JsonArrayReader(JsonLinesReader):
    format, unit = "JSON", "item"

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        number = 0
        with self.text.opened() as stream:
            try:
                for number, record in enumerate(_objects(_Scanner(stream)), 1):
                    yield number, record
            except UnicodeError:
                raise ClassifyError(
                    f"{self.file} is not {self.text.encoding} text. Name its --encoding, or save it again as UTF-8."
                ) from None
            except (ValueError, RecursionError) as error:
                cause = error if isinstance(error, ValueError) else "it is nested too deeply"
                raise ClassifyError(
                    f"{self.file}, item {number + 1:,} is not a JSON object: {cause}. Each row must be a whole {{…}}."
                ) from None
