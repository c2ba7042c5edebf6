"""Columns of text as numbers, with either decimal mark."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from swarmsvm.cli._number_forms import GROUP_MARKS, NUMERIC_GAPS, OTHER_MARK, PATTERNS


class NumberColumn:
    """A column of text that is meant to hold numbers."""

    def __init__(self, name: str, cells: Any, gaps: Collection[str]) -> None:
        self.name = name
        is_gap = pc.is_in(cells, pa.array([*NUMERIC_GAPS, *gaps]))
        self.cells = pc.if_else(is_gap, None, cells)
        self._fits = {m: pc.match_substring_regex(self.cells, p) for m, p in PATTERNS.items()}

    def share_of_numbers(self) -> float:
        """Of the cells that are no gaps; 1 if there are none."""
        share = pc.mean(pc.or_(*self._fits.values())).as_py()
        return 1.0 if share is None else float(share)

    def proven_marks(self) -> set[str]:
        """Those under which alone some cell is a number."""
        return {
            mark
            for mark, fits in self._fits.items()
            if pc.any(pc.and_not(fits, self._fits[OTHER_MARK[mark]])).as_py()
        }

    def first(self, is_wanted: Any) -> str | None:
        """Words for the first such cell."""
        row = pc.index(is_wanted, True).as_py()
        if row < 0:
            return None
        return f"column {self.name!r} has {self.cells[row].as_py()[:40]!r} in data row {row + 1}"

    def mark(self, proven_in_file: set[str], separator: str) -> str:
        if proven := self.proven_marks():
            return max(sorted(proven), key=lambda mark: pc.sum(self._fits[mark]).as_py())
        # A point parts the thousands where semicolons part the cells, and seldom elsewhere.
        if proven_in_file == {"."} or (proven_in_file == {","} and separator == ";"):
            return min(proven_in_file)
        marks = "[.]" if proven_in_file == {","} else "[.,]" if separator == ";" else ","
        has_mark = pc.match_substring_regex(self.cells, marks)
        if cell := self.first(pc.and_(has_mark, self._fits["."])):
            raise ValueError(
                f"{cell}, whose mark may be a decimal one or part thousands. Name the decimal "
                "mark: --decimal . or --decimal ,"
            )
        return "," if proven_in_file == {","} else "."

    def values(self, mark: str, way_out: str) -> NDArray[np.float64]:
        if cell := self.first(pc.invert(self._fits[mark])):
            raise ValueError(f"{cell}, which is not a number like the rest. {way_out}")
        cells = pc.replace_substring_regex(self.cells, f"[{OTHER_MARK[mark]}{GROUP_MARKS}]", "")
        cells = pc.replace_substring(pc.replace_substring(cells, mark, "."), "\u2212", "-")
        values: NDArray[np.float64] = pc.cast(cells, pa.float64()).to_numpy()
        return values


def parse_numbers(
    columns: Iterable[NumberColumn], decimal: str | None, separator: str, way_out: str
) -> list[NDArray[np.float64]]:
    """A column that leaves its decimal mark open takes that of the others."""
    columns = list(columns)
    proven = {mark for column in columns for mark in column.proven_marks()}
    return [c.values(decimal or c.mark(proven, separator), way_out) for c in columns]
