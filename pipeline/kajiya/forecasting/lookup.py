"""Arrays that grow as a forecast meets new cases."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kajiya.problems import UsageError

Array = NDArray[Any]
_MOST_CELLS, _MOST_CASES = 1 << 25, 200_000


class CannotForecastError(UsageError):
    """Its message says why, and what to do."""


class GrowingArray:
    """A list of numbers that an array can index."""

    def __init__(self, dtype: type = np.intp) -> None:
        self._array: Array = np.zeros(64, dtype)
        self._length = 0

    def append(self, value: float) -> None:
        if self._length == len(self._array):
            self._array = np.concatenate([self._array, self._array])
        self._array[self._length] = value
        self._length += 1

    def __getitem__(self, places: Array) -> Array:
        return self._array.take(places)

    @property
    def all(self) -> Array:
        return self._array[: self._length]


class Lookup:
    """A function of two small numbers, for arrays of them. Each pair is worked out once."""

    def __init__(self, work: Callable[[int, int], int]) -> None:
        self._work, self._cases = work, 0
        self._known: Array = np.full((1, 1), -1, np.int32)

    def __call__(self, rows: Array, columns: Array) -> Array:
        if not len(rows):
            return rows
        self._make_room(int(rows.max()), int(columns.max()))
        width = self._known.shape[1]
        places = rows.astype(np.intp, copy=False) * width + columns
        found: Array = self._known.take(places)
        if found.min() < 0:
            new = np.unique(places[found < 0]).tolist()
            self._cases += len(new)
            _check(self._cases <= _MOST_CASES)
            self._known.put(new, [self._work(*divmod(place, width)) for place in new])
            found = self._known.take(places)
        return found

    def _make_room(self, row: int, column: int) -> None:
        height, width = self._known.shape
        if row >= height or column >= width:
            shape = max(height, 1 << row.bit_length()), max(width, 1 << column.bit_length())
            _check(shape[0] * shape[1] <= _MOST_CELLS)
            more = (0, shape[0] - height), (0, shape[1] - width)
            self._known = np.pad(self._known, more, constant_values=-1)


def _check(is_within_limits: bool) -> None:
    if not is_within_limits:
        raise CannotForecastError("Its gear can wear in too many ways to follow. Try it with fewer fighters.")
