"""How much memory rows take in a fit, and how the budget is shared out."""

from selector.limits import MB
from selector.tables.table import Table, is_numeric

# Measured peaks of whole fits, over the size of their input.
_CELL_BYTES = 80
_WIDE_CELL_BYTES = 50  # a wide table gets no splines
_TEXT_CHARACTER_BYTES = 60
_WIDE_COLUMNS = 100


def footprint(table: Table) -> int:
    """The memory that fitting on these rows would take."""
    columns = table.cells.columns
    total = len(table) * len(columns) * (_WIDE_CELL_BYTES if len(columns) > _WIDE_COLUMNS else _CELL_BYTES)
    for cells in columns if len(table) else []:
        if not is_numeric(cells) and (size := cells.nbytes) > 20 * len(table):
            some = "".join(cell[:200] for cell in cells.slice(0, 50).to_pylist())
            is_text = not some.isascii() or sum(map(str.isalpha, some)) > len(some) / 2
            total += size * (_TEXT_CHARACTER_BYTES * len(some) // len(some.encode()) if is_text and some else 4)
    return total


def shard_footprint(memory: int) -> int:
    """Smaller shards would be too few rows for SGD's average to settle."""
    return min(max(memory // 8, 16 * MB), 96 * MB)


def sample_footprint(memory: int, is_large: bool) -> int:
    """A large fit keeps room for its shards. Under the floor, the score would be too rough to state."""
    return max(memory * 2 // 5 if is_large else memory, 128 * MB)
