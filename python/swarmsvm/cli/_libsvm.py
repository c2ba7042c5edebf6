"""LIBSVM text: on each line a label, then `index:value` for each value that is not zero."""

import re
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MAX_INDEX = 2**22
_LABEL = r"[-+.\deE]+"
_PAIR = r"\d+:[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
# Comments, empty lines and labels alone, and then a line of pairs, or the start of a long one.
_START = re.compile(
    rf"(\s*(#.*|{_LABEL}[ \t]*)\r?\n)*+\s*({_LABEL}[ \t]+)?"
    rf"(qid:\d|({_PAIR}[ \t]+){{8}}|({_PAIR}[ \t]*){{1,8}}+([#\r\n]|$))"
)


def is_libsvm(text: str) -> bool:
    return _START.match(text, endpos=2**16) is not None


@dataclass(frozen=True)
class SparseRows:
    #: Arrow text, or None if the lines have no labels.
    labels: Any
    rows: int
    #: For each value, its row and its index as the file has it.
    row_of: NDArray[np.int64]
    indices: NDArray[np.int64]
    values: NDArray[np.float64]

    def parts(self, first_index: int, width: int) -> tuple[Any, Any, Any, int]:
        """A CSR matrix as the core takes it, without the indices beyond its width."""
        is_kept = self.indices < first_index + width
        starts = np.searchsorted(self.row_of[is_kept], np.arange(self.rows + 1))
        return starts, self.indices[is_kept] - first_index, self.values[is_kept], width


def _refuse(lines: Any, row: int, problem: str) -> NoReturn:
    numbers = np.flatnonzero(pc.binary_length(lines).to_numpy()) + 1
    raise ValueError(f"line {numbers[row]} of the LIBSVM text {problem}.")


def _refuse_first_bad_pair(lines: Any, pairs: Any, row_of: Any) -> NoReturn:
    is_short = pc.less(pc.find_substring(pairs, ":"), 18)
    bad = pc.index(pc.and_(pc.match_substring_regex(pairs, f"^{_PAIR}$"), is_short), False).as_py()
    _refuse(lines, row_of[bad], f"has {pairs[bad].as_py()[:40]!r}, which is not index:value")


def read_libsvm(text: str) -> SparseRows:
    text = re.sub("#.*", "", text) if "#" in text else text
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    lines = pc.ascii_trim_whitespace(lines)
    by_row = pc.ascii_split_whitespace(lines.filter(pc.not_equal(lines, "")))
    firsts, words = pc.list_element(by_row, 0), by_row.flatten()
    is_label = pc.invert(pc.match_substring(firsts, ":"))
    is_pair = np.ones(len(words), bool)
    is_pair[by_row.offsets.to_numpy()[:-1]] = ~is_label.to_numpy(zero_copy_only=False)
    pairs, row_of = words.filter(is_pair), pc.list_parent_indices(by_row).to_numpy()[is_pair]
    halves = pc.split_pattern(pairs, ":", max_splits=1)
    try:
        indices = pc.list_element(halves, 0).cast(pa.int64()).to_numpy()
        values = pc.list_element(halves, 1).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        _refuse_first_bad_pair(lines, pairs, row_of)
    is_same_row = row_of[1:] == row_of[:-1]
    if (is_same_row & (indices[1:] < indices[:-1])).any():
        order = np.lexsort((indices, row_of))
        indices, values = indices[order], values[order]
    problems = {
        "has a value that is not finite": ~np.isfinite(values),
        f"has an index outside 0 to {MAX_INDEX:,}": (indices < 0) | (indices > MAX_INDEX),
        "has an index twice": is_same_row & (indices[1:] == indices[:-1]),
    }
    for problem, is_bad in problems.items():
        if is_bad.any():
            _refuse(lines, row_of[is_bad.argmax()], problem)
    labels = pa.chunked_array([firsts.cast(pa.string())]) if pc.all(is_label).as_py() else None
    return SparseRows(labels, len(by_row), row_of, indices, values)
