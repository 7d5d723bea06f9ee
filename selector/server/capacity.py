"""How much the server takes on at once. Past that it says 503, and no queue grows."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from starlette.requests import Request

from selector.limits import MAX_BODY_BYTES, MB
from selector.server.connection import PATIENCE_SECONDS
from selector.server.refusal import Refusal, too_large

Result = TypeVar("Result")
SMALL_BODY_BYTES = 16 * 1024
_MAX_HELD_BYTES = 4 * MAX_BODY_BYTES
_SLOWEST_BYTES_A_SECOND = 50_000
_MAX_WAIT_SECONDS = 20


def _busy() -> Refusal:
    return Refusal(503, "busy", "The server has too much to do. Try again in a moment.", {"retry-after": "1"})


def _body_too_large() -> Refusal:
    return too_large(f"The body is over the limit of {MAX_BODY_BYTES // MB} MB")


class Bodies:
    """Reads bodies within their limits of size and time, and counts the bytes of all that are held."""

    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def hold(self, request: Request, declared_size: int) -> AsyncIterator[bytearray]:
        if declared_size > MAX_BODY_BYTES:
            raise _body_too_large()
        body = bytearray()
        try:
            await self._read(request, body)
            yield body
        finally:
            self._held -= len(body)

    async def _read(self, request: Request, body: bytearray) -> None:
        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        try:
            async with asyncio.timeout_at(deadline) as timeout:
                while True:
                    message = await request.receive()
                    body += (part := message.get("body", b""))
                    self._held += len(part)
                    if len(body) > MAX_BODY_BYTES:
                        raise _body_too_large()
                    if self._held > _MAX_HELD_BYTES and len(body) > SMALL_BODY_BYTES:
                        raise _busy()
                    if message["type"] == "http.disconnect":
                        raise Refusal(400, "cut-off", "The connection closed before the body ended.")
                    if not message.get("more_body"):
                        return
                    after_a_pause = asyncio.get_running_loop().time() + PATIENCE_SECONDS
                    timeout.reschedule(min(deadline + len(body) / _SLOWEST_BYTES_A_SECOND, after_a_pause))
        except TimeoutError:
            raise Refusal(408, "too-slow", "The body came too slowly.", {"connection": "close"}) from None


class Lane:
    """Threads for work that would stall the event loop, with a short queue."""

    def __init__(self, threads: int, most: int) -> None:
        self._pool, self._free, self._room = ThreadPoolExecutor(threads), asyncio.Semaphore(threads), most

    async def run(self, work: Callable[[], Result]) -> Result:
        if not self._room:
            raise _busy()
        self._room -= 1
        try:
            await self._wait_for_a_thread()
            try:
                return await asyncio.wrap_future(self._pool.submit(work))
            finally:
                self._free.release()
        finally:
            self._room += 1

    async def _wait_for_a_thread(self) -> None:
        try:
            await asyncio.wait_for(self._free.acquire(), _MAX_WAIT_SECONDS)
        except TimeoutError:
            raise _busy() from None
