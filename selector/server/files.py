"""A file in a request, answered as `classify predict` would answer it."""

import io
import json
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from selector.limits import MAX_UNPACKED_BYTES, MB
from selector.model.model import Model
from selector.options import ReadOptions
from selector.progress import Progress
from selector.render.phrases import shorten
from selector.report import Notice
from selector.server.json_rows import check_row_count
from selector.server.refusal import Refusal, too_large
from selector.tables.dataset import Dataset
from selector.tables.source import is_compressed
from selector.tables.table import Table
from selector.tables.writers import WRITERS, writing
from selector.workflows.new_data import InputChecks, expected_columns
from selector.workflows.predict import OutputBatch, PredictOptions, Predictor

EVERY_COLUMN = "*"
_HEADER_BYTES = 3_000  # a proxy may allow 4 kB for all headers


@dataclass
class Upload:
    body: bytearray
    encoding: str | None
    max_rows: int
    why: str = ""  # that limit applies


@dataclass
class AnsweredFile:
    content: bytes
    notices: list[Notice]
    labels: list[str | None]
    checks: InputChecks


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise too_large(f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB")


@contextmanager
def _opened(model: Model, upload: Upload) -> Iterator[Dataset]:
    if is_compressed(upload.body):  # nothing tells its size beforehand
        raise Refusal(415, "unsupported-type", "The body is compressed. Send the file itself.")
    with tempfile.TemporaryDirectory(prefix="classify-") as folder:
        (path := Path(folder) / "upload").write_bytes(upload.body)
        if upload.body.startswith(b"PK"):
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
                _check_unpacked(sum(member.file_size for member in archive.infolist()))
        yield Dataset([path], ["The file"], ReadOptions(encoding=upload.encoding), expected_columns(model))


def _tables(dataset: Dataset, upload: Upload) -> list[tuple[Table, float | None]]:
    """All of them, so that a file past a limit is refused before any row is answered."""
    tables, rows, size = [], 0, 0
    for table, fraction in dataset.batches():
        check_row_count(rows := rows + len(table), upload.max_rows, upload.why)
        _check_unpacked(size := size + table.cells.nbytes)
        tables.append((table, fraction))
    return tables


def answer_file(model: Model, upload: Upload, options: PredictOptions, suffix: str) -> AnsweredFile:
    done, stream = AnsweredFile(b"", [], [], InputChecks()), io.BytesIO()

    def counted(batch: OutputBatch) -> OutputBatch:
        done.labels += batch.rows["prediction"].to_pylist()
        done.checks.merge(batch.checks)
        return batch

    with _opened(model, upload) as dataset:
        keep = tuple(dataset.names) if EVERY_COLUMN in options.keep else options.keep
        predictor = Predictor(model, dataset, replace(options, keep=keep, may_name_rows=False))
        batches = map(counted, predictor.answer_all(_tables(dataset, upload)))
        with writing(WRITERS[suffix](stream, False), dataset.layout.stored_as) as writer:
            _, notices = predictor.write(batches, writer, Progress())
    return replace(done, content=stream.getvalue(), notices=notices + writer.notices)


def notices_header(notices: list[Notice]) -> str:
    """JSON in ASCII. To fit, it keeps one notice of each code, and then cuts the messages."""
    if len(whole := json.dumps(notices)) <= _HEADER_BYTES:
        return whole
    counts, first = Counter(found["code"] for found in notices), {found["code"]: found for found in reversed(notices)}
    longest = _HEADER_BYTES
    while len(whole) > _HEADER_BYTES and (longest := longest // 2):
        more = {code: f" And {count - 1} more like it." * (count > 1) for code, count in counts.items()}
        kept = [{"code": code, "message": shorten(first[code]["message"], longest) + more[code]} for code in counts]
        whole = json.dumps(kept)
    return whole
