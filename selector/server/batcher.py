"""Single rows that arrive together share one call of the model, which costs little more than a call for one."""

import asyncio
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from selector.model.model import Model
from selector.server.answers import Answered, answer_rows
from selector.server.capacity import Lane
from selector.server.json_rows import Row
from selector.workflows.predict import PredictOptions

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,20})?")
_YEAR_FIRST = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LARGEST_EXACT = 2**53
_MAX_ROWS = 64
_QUICK_SECONDS = 0.02  # a slower model answers in a thread, where it cannot stall /ping


def plain_row(model: Model, row: Row) -> Row | None:
    """The row with its numbers typed, if it has no cell whose reading other rows could change."""
    parser, row = model.parser, list(row)
    if not parser.has_plain_numbers:
        return None
    for position in parser.numbers:
        if type(cell := row[position]) is str:
            if cell and not _PLAIN_NUMBER.fullmatch(cell):
                return None
            row[position] = float(cell) if cell else None
        elif type(cell) is bool or (type(cell) is int and abs(cell) > _LARGEST_EXACT):
            return None
    if not all(row[i] is None or (type(row[i]) is str and _YEAR_FIRST.match(row[i])) for i in parser.dates):
        return None
    return row if all(row[position] is None or type(row[position]) is str for position in parser.texts) else None


class Batcher:
    """It never waits for more rows: a batch is whatever one turn of the event loop has brought."""

    def __init__(self, model: Model, lane: Lane, count: Callable[[Model, Answered], None]) -> None:
        self.model, self._lane, self._count = model, lane, count
        self._waiting: list[tuple[Row, asyncio.Future[dict[str, Any]]]] = []
        self._task: asyncio.Task[None] | None = None
        self._is_quick = False

    async def answer(self, row: Row) -> dict[str, Any]:
        self._waiting.append((row, future := asyncio.get_running_loop().create_future()))
        self._task = self._task or asyncio.create_task(self._work())
        return await future

    def _timed(self, rows: list[Row]) -> Answered:
        began = time.perf_counter()
        done = answer_rows(self.model, rows, PredictOptions(), are_strangers=True)
        # An encoder may be busy with another request's texts.
        self._is_quick = time.perf_counter() - began < _QUICK_SECONDS and not self.model.has_encoder
        return done

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MAX_ROWS], self._waiting[_MAX_ROWS:]
            rows = [row for row, _ in batch]
            try:
                done = self._timed(rows) if self._is_quick else await self._lane.run(partial(self._timed, rows))
                self._count(self.model, done)
                for (_, future), answer in zip(batch, done.answers, strict=True):
                    if not future.done():
                        future.set_result(answer)
            except Exception as error:  # each request raises it for itself
                for future in (future for _, future in batch if not future.done()):
                    future.set_exception(error)
        self._task = None
