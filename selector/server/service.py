"""The two routes that answer rows. Each request goes the quickest way that cannot keep the others waiting."""

from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.responses import Response

from selector.limits import MAX_REQUEST_ROWS, MAX_REQUEST_VALUES, MAX_ROWS_WITH_EMBEDDINGS, MAX_ROWS_WITH_REASONS
from selector.model.model import Model
from selector.server.answers import Answered, answer_rows
from selector.server.batcher import Batcher, plain_row
from selector.server.capacity import SMALL_BODY_BYTES, Lane
from selector.server.files import AnsweredFile, Upload, answer_file, notices_header
from selector.server.guard import Headers
from selector.server.json_rows import Row, check_row_count, parse_json, read_mlflow, read_objects
from selector.server.metrics import Metrics
from selector.server.query import CSV, XLSX, body_type
from selector.server.refusal import JSON, to_json
from selector.workers import gen_batches
from selector.workflows.predict import PredictOptions

NOTICES_HEADER = "x-classify-notices"
_SMALL_THREADS, _MAX_SMALL, _MAX_LARGE = 2, 128, 16  # requests at work or waiting
_ROWS_A_PIECE = 1_000  # of an answer's JSON, since writing one holds the interpreter


def _row_limit(model: Model, n_reasons: int) -> tuple[int, str]:
    limits = {"": MAX_REQUEST_ROWS, f" for {len(model.classes):,} classes": MAX_REQUEST_VALUES // len(model.classes)}
    limits |= {" with reasons": MAX_ROWS_WITH_REASONS} if n_reasons else {}
    limits |= {" for a model with an encoder": MAX_ROWS_WITH_EMBEDDINGS} if model.has_encoder else {}
    return min((most, why) for why, most in limits.items())


def _list_to_json(answers: list[dict[str, Any]]) -> bytes:
    return b"[%b]" % b",".join(to_json(answers[rows])[1:-1] for rows in gen_batches(len(answers), _ROWS_A_PIECE))


def _labels_to_json(answers: list[dict[str, Any]]) -> bytes:
    return to_json({"predictions": [one["prediction"] for one in answers]})


class Service:
    def __init__(self, model: Model, metrics: Metrics) -> None:
        self._metrics = metrics
        self.small, self._large = Lane(_SMALL_THREADS, _MAX_SMALL), Lane(1, _MAX_LARGE)
        self._batcher = Batcher(model, self.small, self._count)

    def _count(self, model: Model, done: Answered) -> None:
        self._metrics.count_rows(model, (one["prediction"] for one in done.answers), done.checks)

    def _lane(self, body: bytearray) -> Lane:
        return self.small if len(body) <= SMALL_BODY_BYTES else self._large

    async def _answer_json(
        self,
        model: Model,
        body: bytearray,
        options: PredictOptions,
        read: Callable[[Any], tuple[list[Row], Callable[[list[dict[str, Any]]], bytes]]],
    ) -> tuple[bytes, list[dict[str, Any]]]:
        """`read` gives the rows of the JSON, and the way to write their answers."""
        if found := read(parse_json(body)) if len(body) <= SMALL_BODY_BYTES else None:
            rows, write = found
            is_plain = not (options.reasons or options.measures_novelty)
            if len(rows) == 1 and is_plain and (row := plain_row(model, rows[0])):
                if self._batcher.model is not model:
                    self._batcher = Batcher(model, self.small, self._count)
                return write(answers := [await self._batcher.answer(row)]), answers

        def work() -> tuple[bytes, Answered]:
            rows, write = found or read(parse_json(body))
            check_row_count(len(rows), *_row_limit(model, options.reasons))
            done = answer_rows(model, rows, options)
            return write(done.answers), done

        content, done = await self._lane(body).run(work)
        self._count(model, done)
        return content, done.answers

    async def _answer_file(
        self, model: Model, body: bytearray, charset: str | None, options: PredictOptions, suffix: str
    ) -> AnsweredFile:
        upload = Upload(body, charset, *_row_limit(model, options.reasons))
        done = await self._lane(body).run(partial(answer_file, model, upload, options, suffix))
        self._metrics.count_rows(model, done.labels, done.checks)
        return done

    async def predict(self, model: Model, headers: Headers, body: bytearray, options: PredictOptions) -> Response:
        def read(content: Any) -> tuple[list[Row], Callable[[list[dict[str, Any]]], bytes]]:
            if isinstance(content, dict):
                return read_objects([content], model.parser.names), lambda answers: to_json(answers[0])
            return read_objects(content, model.parser.names), _list_to_json

        media_type, charset = body_type(headers.get(b"content-type", b""))
        if media_type == JSON:
            return Response((await self._answer_json(model, body, options, read))[0], media_type=JSON)
        wanted, suffix = (XLSX, ".xlsx") if XLSX.encode() in headers.get(b"accept", b"") else (CSV, ".csv")
        done = await self._answer_file(model, body, charset, options, suffix)
        return Response(done.content, headers={NOTICES_HEADER: notices_header(done.notices)}, media_type=wanted)

    async def invocations(self, model: Model, headers: Headers, body: bytearray, asked: PredictOptions) -> Response:
        """The protocol has no place for notices, so they go in a header."""
        options = PredictOptions(max_novelty=asked.max_novelty)
        media_type, charset = body_type(headers.get(b"content-type", b""))
        if media_type == JSON:
            content, answers = await self._answer_json(
                model, body, options, lambda content: (read_mlflow(content, model.parser.names), _labels_to_json)
            )
            notices = list({found["code"]: found for one in answers for found in one["notices"]}.values())
        else:
            done = await self._answer_file(model, body, charset, options, ".csv")
            content, notices = to_json({"predictions": done.labels}), done.notices
        return Response(content, headers={NOTICES_HEADER: notices_header(notices)}, media_type=JSON)
