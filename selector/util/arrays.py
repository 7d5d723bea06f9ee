"""NumPy routines that are slow on many rows, done a quicker way."""

import numpy as np


def distinct_integers(values: np.ndarray) -> np.ndarray:
    """`np.unique`, which since NumPy 2.3 hashes integers. Where most of them differ, sorting is many times as quick."""
    ordered = np.sort(values)
    is_first = np.ones(len(ordered), dtype=bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]
