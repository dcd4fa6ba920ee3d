"""Array types and the sparse reshuffling that several modules share."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = sparse.csr_array
T = TypeVar("T")
R = TypeVar("R")


def selector(old: pd.Index, new: pd.Index) -> Sparse:
    """The boolean new x old matrix that moves rows by name; new names get zeros."""
    source = old.get_indexer(new)
    target = np.flatnonzero(source >= 0)
    ones = np.ones(len(target), dtype=bool)
    return sparse.csr_array((ones, (target, source[target])), (len(new), len(old)))


def reciprocal(values: Array) -> Array:
    """1 / values, with 0 where a value is 0."""
    values = np.asarray(values, dtype=np.result_type(values, np.float32))
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)


def blocks(length: int, size: int = 256) -> list[slice]:
    """Consecutive slices that cover a length, all but the last of that size."""
    return [slice(start, start + size) for start in range(0, length, size)]


def chunks(items: Array, size: int = 256) -> list[Array]:
    """An array in `blocks`. An empty one is one empty piece, so results can always be joined."""
    return [items[block] for block in blocks(len(items) or 1, size)]


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """The work for each item, on all the cores. It suits work that frees Python's lock."""
    return list(Parallel(n_jobs=-1, require="sharedmem")(map(delayed(work), items)))


def row_entries(matrix: Sparse, row: int) -> tuple[Array, Array]:
    """The columns and values that one row stores, without the cost of SciPy's indexing."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span], matrix.data[span]
