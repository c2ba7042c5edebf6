"""Checks on parameters, whose errors name the parameter, its value and what is allowed."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, check_random_state

LARGEST_INTEGER = 2**31 - 1


class InvalidParameterError(ValueError, TypeError):
    """A parameter has the wrong type or value. Like scikit-learn's, it is both kinds of error."""


def refuse(name: str, value: object, allowed: str) -> NoReturn:
    raise InvalidParameterError(f"{name} must be {allowed}; got {value!r}.")


def number(name: str, value: Any) -> float:
    """Check the type only: the core checks the range."""
    if not isinstance(value, Real):
        refuse(name, value, "a number")
    return float(value)


def integer(name: str, value: Any, least: int, most: int = LARGEST_INTEGER) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        refuse(name, value, f"an integer from {least} to {most}")
    return int(value)


def optional_count(name: str, value: Any) -> int | None:
    return None if value is None else integer(name, value, 1)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, (Integral, np.bool_)) or value not in (0, 1):
        refuse(name, value, "True or False")
    return bool(value)


def choice(name: str, value: Any, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        refuse(name, value, "one of " + ", ".join(map(repr, allowed)))
    return value


def seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(LARGEST_INTEGER))


def row_weights(sample_weight: Any, rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Real):
        return np.full(rows, float(sample_weight))
    weights: NDArray[np.float64] = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight must have the shape ({rows},); got {weights.shape}.")
    return weights
