"""Write a file so that a failure leaves the earlier one whole."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from selector.errors import ClassifyError


def check_output(path: Path, others: Iterable[Path]) -> None:
    """Refuse, before any work is done, a path that cannot be written or that the command also uses."""
    if path.is_dir():
        raise ClassifyError(f"{path} is a folder. Name a file to write.")
    if not path.resolve().parent.is_dir():
        raise ClassifyError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")
    for other in others:
        if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
            raise ClassifyError(
                f"{path} is also an input or another output of this command, and would be overwritten. "
                "Choose another output path."
            )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file that takes the place of `path` once the block ends without error."""
    if path.exists() and not path.is_file():  # a device or a pipe must not be renamed over
        with path.open("wb") as stream:
            yield stream
        return
    final = path.resolve()
    temporary = final.with_name(f".classify-{secrets.token_hex(6)}.part")
    try:
        with temporary.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if final.exists():
            shutil.copymode(final, temporary)
        temporary.replace(final)
    except OSError as error:
        raise ClassifyError(
            f"Cannot write {path}: {error.strerror or error}. Any earlier file there is unchanged."
        ) from error
    finally:
        temporary.unlink(missing_ok=True)
