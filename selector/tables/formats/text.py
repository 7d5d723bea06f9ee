"""Bytes to UTF-8, for the formats that are text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import chardet
from chardet.registry import lookup_encoding

from selector.errors import ClassifyError, quote
from selector.limits import MAX_ROW_BYTES, MB
from selector.report import Notice, notice
from selector.tables.formats.base import Request
from selector.tables.table import cell_too_long

HEAD_BYTES = 20_000_000
BLOCK_BYTES = 4 * MB
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def count_lines(data: bytes) -> int:
    lines = data.count(b"\n")
    return lines + data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else lines


class Text:
    """A file's encoding, and its content as chunks of UTF-8."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.name = name = request.options.encoding or self._guess()
        try:
            "".encode(name)  # also turns away codecs that are not text encodings, such as zlib
            self.encoding = codecs.lookup(name).name
        except (LookupError, UnicodeError):
            raise ClassifyError(
                f"--encoding: {quote(name)} is not a known encoding. Try utf-8, gb18030 or cp1252."
            ) from None
        self.is_utf8 = self.encoding in ("ascii", "utf-8", "utf-8-sig")
        self.is_unicode = self.encoding.startswith(("ascii", "utf"))

    def notices(self, top: str) -> list[Notice]:
        """A few accented letters can be guessed wrong, so show what the guess made of some in `top`."""
        if self.request.options.encoding or self.is_unicode:
            return []
        word = re.search(r"\w{0,10}[^\x00-\x7f]{1,10}\w{0,10}", top[:MB])
        example = f", giving words such as {quote(word[0])}" if word else ""
        message = (
            f"{self.request.file} was read as {self.name}{example}. If that is wrong, name the right one with "
            "--encoding, such as gb18030 for Chinese or cp1252 for Western European text."
        )
        return [notice("encoding", message)]

    def _guess(self) -> str:
        with self.request.open() as stream:
            head = stream.read(HEAD_BYTES)
        if not head:
            raise ClassifyError(f"{self.request.file} is empty: it has no rows to read.")
        guess = chardet.detect(head, max_bytes=len(head), prefer_superset=False, **self._candidates())["encoding"]
        if guess is None:
            raise ClassifyError(
                f"{self.request.file} is not a table: it holds binary data. Give a CSV, TSV, xlsx, xls, ods, "
                "Parquet or JSON file, or name its --encoding if it is text."
            )
        return guess

    def _candidates(self) -> dict[str, Any]:
        """A few characters fit many legacy encodings, so after training on one, a file is in that or in Unicode."""
        trained = lookup_encoding(self.request.expected.encoding or "ascii")
        if trained is None or trained in _UNICODE:
            return {}
        return {"include_encodings": [trained, *_UNICODE], "no_match_encoding": trained}

    @contextmanager
    def opened(self) -> Iterator[IO[str]]:
        with (
            self.request.open() as stream,
            io.TextIOWrapper(stream, "utf-8-sig" if self.is_utf8 else self.encoding) as text,
        ):
            yield text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is neither blank nor skipped, with its number."""
        with self.opened() as text:
            number = 0
            try:
                for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_BYTES), ""), 1):
                    if len(line) >= MAX_ROW_BYTES:
                        raise cell_too_long(self.request.file, number)
                    if line.strip() and number > (self.request.options.skip_rows or 0):
                        yield number, line
            except UnicodeError:
                raise self.undecodable(number + 1) from None

    def undecodable(self, line: int) -> ClassifyError:
        return ClassifyError(
            f"{self.request.file}, line {line:,}: these bytes are not {self.encoding} text. "
            "Name the file's --encoding, or save it again as UTF-8."
        )

    def decode(self, data: bytes, first_line: int) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            raise self.undecodable(first_line + count_lines(data[: error.start])) from None

    @staticmethod
    def is_remnant(chunk: bytes) -> bool:
        """Only a file's last chunk is this short, even from an encoding of four bytes a character."""
        return len(chunk) < BLOCK_BYTES // 4

    def _to_line_end(self, stream: IO[bytes], size: int) -> int:
        """A chunk that ends with its line saves copying the block to cut it there."""
        if self.request.is_packed:
            return 0
        start = stream.tell()
        stream.seek(start + size)
        rest = len(stream.readline(1 << 16))
        stream.seek(start)
        return rest

    def chunks(self, stream: IO[bytes], size: int = 0) -> Iterator[bytes]:
        """UTF-8 input passes through unchecked: the parser that takes it checks it."""
        size = size or BLOCK_BYTES
        if self.is_utf8:
            yield from iter(lambda: stream.read(size + self._to_line_end(stream, size)), b"")
            return
        decoder = codecs.getincrementaldecoder(self.encoding)()
        line = 1
        while True:
            data = stream.read(size)
            try:
                chunk = decoder.decode(data, final=not data).encode()
            except UnicodeError as error:
                raise self.undecodable(line + data[: getattr(error, "start", 0)].count(b"\n")) from None
            if not data:
                return
            line += count_lines(chunk)
            yield chunk
