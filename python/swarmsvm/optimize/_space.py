"""What a search may vary, and its translation to and from the core's coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmsvm import _checks, _core

#: A generation as the core gives it: the number of points, all their values, and all their bits.
Generation = tuple[int, NDArray[np.float64], NDArray[np.uint8]]


@dataclass(frozen=True)
class Real:
    """Numbers from `low` to `high`, evenly or, with `log`, evenly in their logarithm."""

    low: float
    high: float
    log: bool = False

    def _coordinate(self) -> _core.Coordinate:
        low, high = _checks.number("low", self.low), _checks.number("high", self.high)
        return _core.Coordinate(low, high, self.log, False, [])

    def _decode(self, value: float) -> Any:
        return value


@dataclass(frozen=True)
class Integer:
    """Whole numbers from `low` to `high`, both included."""

    low: int
    high: int
    log: bool = False

    def _coordinate(self) -> _core.Coordinate:
        low, high = _checks.number("low", self.low), _checks.number("high", self.high)
        return _core.Coordinate(low, high, self.log, True, [])

    def _decode(self, value: float) -> Any:
        return int(value)


@dataclass(frozen=True)
class Categorical:
    """One of `choices`. A swarm takes neighbours in the list to be alike."""

    choices: Sequence[Any]

    def _coordinate(self) -> _core.Coordinate:
        if len(self.choices) == 0:
            _checks.refuse("A list of choices", self.choices, "one value or more")
        return _core.Coordinate(0, len(self.choices) - 1, False, True, [])

    def _decode(self, value: float) -> Any:
        return self.choices[int(value)]


@dataclass(frozen=True)
class Bits:
    """`count` values that are each 0 or 1."""

    count: int = 1


@dataclass(frozen=True)
class Quantiles:
    """Any other distribution, as a table that the core interpolates."""

    distribution: Any

    def _coordinate(self) -> _core.Coordinate:
        steps = 1024
        table = self.distribution.ppf((np.arange(steps) + 0.5) / steps)
        return _core.Coordinate(0, 1, False, hasattr(self.distribution, "pmf"), table.tolist())

    def _decode(self, value: float) -> Any:
        return int(value) if hasattr(self.distribution, "pmf") else value


Dimension = Real | Integer | Categorical | Quantiles


def as_dimension(name: str, given: Any) -> Dimension:
    """Accept a dimension, a list of choices, or a frozen `scipy.stats` distribution."""
    if isinstance(given, Dimension):
        return given
    if isinstance(given, (Sequence, np.ndarray)) and not isinstance(given, str):
        return Categorical(list(given))
    if not hasattr(given, "ppf"):
        _checks.refuse(name, given, "a list, a scipy.stats distribution, a Real or an Integer")
    family = getattr(getattr(given, "dist", None), "name", None)
    if family == "uniform":
        return Real(*given.support())
    if family == "randint":
        return Integer(*given.support())
    if family in ("loguniform", "reciprocal") and len(given.args) <= 2 and "loc" not in given.kwds:
        low, high = given.support()
        return Real(low, high, log=True)
    return Quantiles(given)


def _as_bound(given: Any) -> Dimension | Bits:
    if isinstance(given, Bits):
        return given
    if isinstance(given, (Sequence, np.ndarray)):
        if len(given) != 2:
            _checks.refuse("A bound", given, "a pair (low, high); for choices, use Categorical")
        return Real(given[0], given[1])
    return as_dimension("A bound", given)


class Space:
    """The `bounds` of `minimize`."""

    def __init__(self, bounds: Any) -> None:
        self._names = list(bounds) if isinstance(bounds, Mapping) else None
        if isinstance(bounds, Mapping):
            self._parts = [
                _as_bound(part) if isinstance(part, (Bits, tuple)) else as_dimension(name, part)
                for name, part in bounds.items()
            ]
        else:
            self._parts = [_as_bound(part) for part in bounds]
        if not self._parts:
            _checks.refuse("bounds", bounds, "one range or more")
        self.coordinates = [p._coordinate() for p in self._parts if not isinstance(p, Bits)]
        self.bits = sum(
            _checks.integer("count", p.count, 1) for p in self._parts if isinstance(p, Bits)
        )

    def decode(self, generation: Generation) -> Any:
        """Return a dict for each point if the bounds have names, and else a row of one array."""
        count, flat_values, flat_bits = generation
        values = iter(flat_values.reshape(count, len(self.coordinates)).T)
        bits = flat_bits.reshape(count, self.bits)
        columns: list[Any] = []
        for part in self._parts:
            if isinstance(part, Bits):
                columns.append(bits[:, : part.count])
                bits = bits[:, part.count :]
            elif isinstance(part, Real) and self._names is None:
                columns.append(next(values))
            else:
                decoded = map(part._decode, next(values).tolist())
                columns.append(np.fromiter(decoded, dtype=object, count=count))
        if self._names is not None:
            return [
                dict(zip(self._names, point, strict=True)) for point in zip(*columns, strict=True)
            ]
        has_choices = any(isinstance(part, Categorical) for part in self._parts)
        return np.column_stack(columns).astype(object if has_choices else np.float64)
