"""What marks a missing value. The command line needs this without scikit-learn."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

#: Text that marks a gap, beside empty text.
GAP_MARKERS = ("?", "NA", "N/A", "NaN", "nan", "null")


@lru_cache
def gap_numbers(markers: tuple[str, ...]) -> list[float]:
    """A marker such as "-999" stands for that number, however it is written."""
    numbers = []
    for marker in markers:
        with suppress(ValueError):
            numbers.append(float(marker))
    return [number for number in numbers if np.isfinite(number)]


def without_gap_numbers(
    values: NDArray[np.float64], markers: Collection[str]
) -> NDArray[np.float64]:
    numbers = gap_numbers(tuple(markers))
    return np.where(np.isin(values, numbers), np.nan, values) if numbers else values
