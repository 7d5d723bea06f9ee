"""How much memory rows take in a fit, and how the budget is shared out."""

from selector.limits import MB
from selector.model.columns.cells import is_numeric
from selector.tables.table import Table

# Measured peaks of whole fits, over the size of their input.
_CELL_BYTES = 80
_WIDE_CELL_BYTES = 70  # a wide table gets no splines
_SOLVER_CELL_BYTES = 24
_TEXT_CHARACTER_BYTES = 60
_COPIES = 4  # of a long cell that is no text
_WIDE_COLUMNS = 100
_SHORT_CELL_BYTES = 20
_JUDGED_ROWS, _JUDGED_CHARACTERS = 50, 200
_SHARDS_IN_MEMORY, _MIN_SHARD, _MAX_SHARD = 8, 16 * MB, 96 * MB
_SAMPLE_SHARE, _SAMPLE_SHARE_IF_LARGE, _MIN_SAMPLE = 0.8, 0.4, 128 * MB


def is_wide(table: Table) -> bool:
    return table.cells.num_columns > _WIDE_COLUMNS


def footprint(table: Table) -> int:
    """The memory that fitting on these rows would take."""
    columns = table.cells.columns
    total = len(table) * len(columns) * (_WIDE_CELL_BYTES if is_wide(table) else _CELL_BYTES)
    for cells in columns if len(table) else []:
        if not is_numeric(cells) and (size := cells.nbytes) > _SHORT_CELL_BYTES * len(table):
            some = "".join(cell[:_JUDGED_CHARACTERS] for cell in cells[:_JUDGED_ROWS].to_pylist())
            is_text = not some.isascii() or sum(map(str.isalpha, some)) > len(some) / 2
            total += size * (_TEXT_CHARACTER_BYTES * len(some) // len(some.encode()) if is_text and some else _COPIES)
    return total


def shard_footprint(memory: int) -> int:
    """Smaller shards would be too few rows for SGD's average to settle."""
    return min(max(memory // _SHARDS_IN_MEMORY, _MIN_SHARD), _MAX_SHARD)


def sample_footprint(memory: int, is_large: bool) -> int:
    """Shuffling leaves some memory in use, and a large fit needs room for its shards.

    Under the floor, the score would be too rough to state.
    """
    return max(int(memory * (_SAMPLE_SHARE_IF_LARGE if is_large else _SAMPLE_SHARE)), _MIN_SAMPLE)


def affordable_threads(table: Table, memory: int) -> int:
    """Each fit that runs beside the first has its own copies of the rows, which the footprint leaves out."""
    return 1 + max(memory - footprint(table), 0) // (len(table) * len(table.names) * _SOLVER_CELL_BYTES)
