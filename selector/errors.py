"""The one error that stands for a refused input, and helpers to word it."""

import difflib
from collections.abc import Iterable, Sequence


class ClassifyError(ValueError):
    """An input that cannot be used. The message gives the cause, the place and the fix."""


def quote(value: object, longest: int = 60) -> str:
    text = str(value)
    return f'"{text if len(text) <= longest else text[: longest - 1] + "…"}"'


def listing(values: Iterable[object], most: int = 6) -> str:
    items = list(values)
    shown = ", ".join(quote(item, 40) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def suggestion(asked: str, names: Sequence[str]) -> str:
    """Name the nearest of `names`, or list them when none is near."""
    by_lower = {name.casefold(): name for name in names}
    near = difflib.get_close_matches(asked.casefold(), by_lower, n=1)
    return f"Did you mean {quote(by_lower[near[0]])}?" if near else f"There are: {listing(names, 12)}."
