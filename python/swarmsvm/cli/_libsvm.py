"""LIBSVM text: on each line a label, then `index:value` for each value that is not zero."""

import re

from swarmsvm import _core

_LABEL = r"[-+.\deE]+"
_PAIR = r"\d+:[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
# Comments, empty lines and labels alone, and then a line of pairs, or the start of a long one.
_START = re.compile(
    rf"(\s*(#[^\r\n]*|{_LABEL}[ \t]*)[\r\n])*+\s*({_LABEL}[ \t]+)?"
    rf"(qid:\d|({_PAIR}[ \t]+){{8}}|({_PAIR}[ \t]*){{1,8}}+([#\r\n]|$))"
)


def is_libsvm(text: str) -> bool:
    return _START.match(text, endpos=2**16) is not None


def first_index(names: list[str]) -> int | None:
    """Where the columns count from, if they only have numbers such as 1 or x1 for names."""
    numbers = [name.removeprefix("x") for name in names]
    return next((i for i in (1, 0) if numbers == [str(i + j) for j in range(len(names))]), None)


def libsvm_queries(text: str, pipeline: _core.Pipeline, threads: int) -> _core.LibsvmRows:
    """The rows that a saved model takes."""
    names = pipeline.columns.names
    if (first := first_index(names)) is None:
        raise ValueError("the model needs named columns, which LIBSVM text does not have.")
    rows = _core.LibsvmRows(text, threads)
    if names and rows.lowest_index < first:
        raise ValueError("the LIBSVM text has the index 0, but the model's columns count from 1.")
    rows.renumber(min(first, rows.lowest_index), pipeline.inputs)
    return rows
