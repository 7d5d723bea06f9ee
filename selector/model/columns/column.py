"""A column's rule, and the values that applying the rules gives."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from selector.options import Kind

USED_KINDS = ("number", "category", "text", "date")


@dataclass
class Column:
    name: str
    kind: Kind
    reason: str
    decimal: str = "."
    unit: str = ""  # "%" or a word typed after every number
    typical: float | None = None  # the median size of its numbers, which settles an ambiguous spelling
    day_first: bool | None = None
    zone: int | None = None  # seconds east of UTC, if the dates named a zone
    words: float = 0.0  # in an average cell of text

    @property
    def is_used(self) -> bool:
        return self.kind in USED_KINDS


@dataclass
class Coded:
    """Categories or texts: row `i` holds `keys[codes[i]]`. Keys are folded and distinct."""

    codes: np.ndarray
    keys: list[str]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> "Coded":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Coded(codes, [self.keys[code] for code in used.tolist()])

    def fingerprints(self) -> np.ndarray:
        digests = b"".join(blake2b(key.encode(), digest_size=8).digest() for key in self.keys)
        return np.frombuffer(digests, dtype="<u8")[self.codes]


# Numbers and dates (in seconds) are floats with NaN for empty.
Values = np.ndarray | Coded


def fingerprint_rows(columns: list[Values]) -> np.ndarray:
    """One 64-bit hash a row, equal for rows with equal values, in any file."""
    mixed = np.zeros(len(columns[0]), dtype=np.uint64)
    for values in columns:
        if isinstance(values, Coded):
            mixed ^= values.fingerprints()
        else:
            mixed ^= np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
        mixed ^= mixed >> np.uint64(32)
        mixed = mixed * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        mixed ^= mixed >> np.uint64(29)
    return mixed
