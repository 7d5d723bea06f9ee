"""A live line on a terminal: the stage, the rows done, their rate and the time left."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from selector.progress import Progress
from selector.render.console import text


class _LiveProgress(Progress):
    def __init__(self, status: Any) -> None:
        self.status = status
        self.title, self.began = "", time.monotonic()

    def stage(self, title: str) -> None:
        self.title, self.began = title, time.monotonic()
        self.status.update(text(f"{title}…"))

    def advance(self, rows: int, fraction: float | None) -> None:
        seconds = max(time.monotonic() - self.began, 1e-3)
        left = f", {seconds * (1 - fraction) / fraction:.0f} s left" if fraction else ""
        self.status.update(text(f"{self.title}: {rows:,} rows, {rows / seconds:,.0f} rows/s{left}"))


@contextmanager
def show_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich.console import Console

    with Console(stderr=True).status("Starting…", refresh_per_second=6) as status:
        yield _LiveProgress(status)
