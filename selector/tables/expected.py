"""What is known of a table before it is read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from selector.model.columns.categories import category_key
from selector.util.spelling import normalize_text

_LONGEST_NAME = 1_000
_QUOTED = re.compile("'.+'|=\".*\"")


@dataclass(frozen=True)
class Expected:
    """What helps a reader to find the header and to tell data from stray rows.

    At fit, that is only the name given as `--target`. For a saved model, it is all that the training file settled.
    """

    names: tuple[str, ...] = ()  # the columns to look for
    from_model: bool = False
    # For a model fitted without a header: its column names, and the target among them.
    positions: tuple[str, ...] = ()
    target: str = ""
    label_columns: tuple[str, ...] = ()  # in place of the target, where each label had a column
    delimiter: str | None = None
    encoding: str | None = None
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by normalized column name
    texts: tuple[str, ...] = ()  # the columns of free text
    dates: tuple[str, ...] | None = None  # the columns of dates; None without a model
    unused: tuple[str, ...] = ()  # the training file's other columns
    renames: Mapping[str, str] = field(default_factory=dict)  # the file's name for a column, and the model's
    wants_originals: bool = False  # to copy them into a format that has types

    @classmethod
    def of_target(cls, target: str | None) -> "Expected":
        """A target that is given by its position names no column."""
        if target is None or target.isdecimal():
            return cls()
        return cls(names=(target,))

    def as_written(self) -> "Expected":
        """In the file's own names, for its reader to look for."""
        if not self.renames:
            return self
        in_file = {normalize_text(ours): theirs for theirs, ours in self.renames.items()}

        def written(name: str) -> str:
            return in_file.get(normalize_text(name), name)

        return replace(
            self,
            names=tuple(map(written, self.names)),
            target=written(self.target),
            categories={normalize_text(in_file.get(name, name)): known for name, known in self.categories.items()},
            texts=tuple(map(written, self.texts)),
            dates=self.dates and tuple(map(written, self.dates)),
        )

    @cached_property
    def _normalized_names(self) -> frozenset[str]:
        return frozenset(normalize_text(name) for name in (*self.names, self.target) if name)

    def has_name(self, cell: str) -> bool:
        """Whether the cell is the name of an expected column or of the target."""
        return normalize_text(cell[:_LONGEST_NAME]) in self._normalized_names

    def names_found(self, row: Sequence[str]) -> int:
        """How many of the expected names the row holds."""
        names = {normalize_text(name) for name in self.names}
        cells = {normalize_text(cell[:_LONGEST_NAME]) for cell in set(row)}
        return len(names & cells)

    def has_category(self, column: str, cell: str) -> bool:
        return bool(cell.strip()) and category_key(cell) in self.categories.get(normalize_text(column), ())

    def holds_words(self, column: str) -> bool:
        """Whether the model learned the column as categories or as text."""
        name = normalize_text(column)
        return name in self.categories or name in map(normalize_text, self.texts)

    @cached_property
    def keeps_quotes(self) -> bool:
        """Whether the model learned names or categories with their quotes, as 'a' or ="a"."""
        known = chain(self.names, *self.categories.values())
        return self.from_model and any(map(_QUOTED.fullmatch, known))
