"""Every way that a command can end badly, as one message and an exit code."""

import errno
import functools
import os
import signal
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

import typer

from selector.errors import ClassifyError


class Stopped(BaseException):
    """A signal arrived. Not KeyboardInterrupt, which some solvers swallow to return a half-trained model."""


def stop_on_signals() -> None:
    """Turn signals into an exception, so that temporary files are removed on the way out."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def stop(number: int, frame: FrameType | None) -> None:
        for each in numbers:
            signal.signal(each, signal.SIG_IGN)  # let the clean-up finish
        raise Stopped(number)

    for number in numbers:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # heed nohup
            signal.signal(number, stop)


def stand_in_for_closed_streams() -> None:
    """Else the next file opened would take a closed stream's place. Writing to standard output still fails."""
    for name, mode, access in (("stdin", "r", os.O_RDONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


def _can_flush() -> bool:
    try:
        sys.stdout.flush()
    except OSError:
        return False
    return True


def _discard_output() -> None:
    """What is still buffered would fail once more as Python exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, code: int = 1) -> NoReturn:
    from selector.render.console import Screen, text

    Screen(stderr=True).say(text("Error: ", "bold red"), message)
    raise typer.Exit(code)


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
            sys.stdout.flush()
        except ClassifyError as error:
            _fail(str(error))
        except BrokenPipeError:  # as after `| head`
            _discard_output()
        except Stopped as stop:
            _fail("Stopped. Nothing was half written.", 128 + stop.args[0])
        except MemoryError:
            _fail("Out of memory. Close other programs, or give fit a smaller --memory.")
        except OSError as error:
            if error.errno == errno.EBADF or not _can_flush():
                _discard_output()
                cause = "it is closed" if error.errno == errno.EBADF else error.strerror
                _fail(f"Cannot write to standard output: {cause}.")
            _fail(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        except Exception as error:
            if isinstance(error, typer.BadParameter) or os.environ.get("CLASSIFY_DEBUG"):
                raise
            _fail(
                f"classify hit a bug of its own ({type(error).__name__}: {error}). "
                "Please report it; CLASSIFY_DEBUG=1 shows where it happened."
            )

    return run
