"""Digests of data and settings that are the same in every process."""

import dis
import hashlib
import inspect
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from types import CodeType
from typing import Any

import narwhals as nw
import numpy as np
from scipy import sparse

_PLAIN_DATA = (str, int, float, np.generic, np.ndarray, tuple, list, dict)
_FILLERS = ("append", "extend", "update", "setdefault")


def _describe_array(array: Any) -> Any:
    if array.dtype.kind not in "biuf":
        return [array.shape, digest(list(map(str, array.ravel().tolist())))]
    values = np.ascontiguousarray(array, dtype=np.float64)
    return [
        array.shape,
        hashlib.blake2b(values.view(np.uint8).data if values.size else b"").hexdigest(),
    ]


def _describe_estimator(estimator: Any) -> Any:
    """Leaves out what no score depends on, and defaults, so that parameters can be added."""
    defaults = inspect.signature(type(estimator).__init__).parameters
    changed = {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in ("n_jobs", "verbose", "cache_size")
        and (name not in defaults or repr(value) != repr(defaults[name].default))
    }
    return [type(estimator).__name__, _describe(changed)]


def _describe_code(code: CodeType) -> Any:
    constants = [
        _describe_code(c) if isinstance(c, CodeType) else _describe(c) for c in code.co_consts
    ]
    return [code.co_code.hex(), code.co_names, constants]


def _is_from_library(function: Any) -> bool:
    """A library's name stands for its meaning. The user's own function may have been edited."""
    package = (getattr(function, "__module__", None) or "").partition(".")[0]
    return package in ("sklearn", "numpy", "scipy", "swarmsvm")


def _describe_callable(function: Any) -> Any:
    if isinstance(function, partial):
        return _describe([function.func, function.args, function.keywords])
    if _is_from_library(function) or not inspect.isfunction(function):
        return function.__qualname__
    return [
        function.__qualname__,
        _describe_code(function.__code__),
        _describe(function.__defaults__),
    ]


def _describe(value: Any) -> Any:
    """Return what identifies a value, in the types of JSON."""
    if value is None or isinstance(value, (str, bytes, int, float, np.generic)):
        return str(value)
    if isinstance(value, Mapping):
        return sorted([str(key), _describe(item)] for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return [_describe(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted(map(str, value))
    if sparse.issparse(value):
        rows = sparse.csr_array(value).sorted_indices()
        return _describe([rows.shape, rows.indptr, rows.indices, rows.data])
    if nw.dependencies.is_into_dataframe(value):
        return _describe([column.to_numpy() for column in nw.from_native(value).iter_columns()])
    if inspect.isroutine(value) or isinstance(value, (type, partial)):
        return _describe_callable(value)
    if hasattr(value, "__array__"):
        return _describe_array(np.asarray(value))
    if hasattr(value, "get_params"):
        return _describe_estimator(value)
    if isinstance(value, np.random.RandomState):
        return "RandomState"  # Using it changes it.
    if is_dataclass(value):
        return [type(value).__name__, _describe([getattr(value, f.name) for f in fields(value)])]
    if hasattr(value, "_score_func"):  # What make_scorer returns.
        return _describe([repr(value).partition(",")[2], value._score_func])
    has_own_repr = " at 0x" not in repr(value)
    return [
        type(value).__name__,
        repr(value) if has_own_repr else _describe(getattr(value, "__dict__", None)),
    ]


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(_describe(value)).encode(), digest_size=16).hexdigest()


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _changed_names(steps: list[dis.Instruction]) -> set[str]:
    """Those that are assigned to, or that begin `name[...] = ` or `name.append(...)`."""

    def start(step: dis.Instruction) -> Any:
        return step.positions and (step.positions.lineno, step.positions.col_offset)

    fills = {start(s) for s in steps if s.opname == "STORE_SUBSCR" or s.argval in _FILLERS}
    return {
        step.argval
        for step in steps
        if step.opname in ("STORE_GLOBAL", "STORE_DEREF")
        or (step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and start(step) in fills)
    }


def _values_read(function: Any) -> dict[str, Any]:
    """Without what it changes itself, such as a counter or a log."""
    steps = list(_instructions(function.__code__))
    read = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    values = {name: value for name, value in function.__globals__.items() if name in read}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            values[name] = cell.cell_contents
    values |= function.__kwdefaults__ or {}
    changed = _changed_names(steps)
    return {n: v for n, v in values.items() if isinstance(v, _PLAIN_DATA) and n not in changed}


def captured_values(settings: Iterable[Any]) -> list[Any]:
    """The plain data that the user's functions among these read from outside."""
    flat = (v for s in settings for v in (s.values() if isinstance(s, Mapping) else [s]))
    functions = (getattr(setting, "_score_func", setting) for setting in flat)
    functions = (f.func if isinstance(f, partial) else f for f in functions)
    return [_values_read(f) for f in functions if inspect.isfunction(f) and not _is_from_library(f)]
