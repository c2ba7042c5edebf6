"""The cells of a table, read by Arrow."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from swarmsvm.cli._layout import Layout
from swarmsvm.cli._number_forms import NUMERIC_GAPS, looks_numeric, proves_point

#: For each column, an array of numbers or an Arrow array of trimmed text.
Cells = list[Any]


def _read(text: str, layout: Layout, numeric: Collection[int], gaps: Collection[str]) -> Cells:
    uneven, has_quotes = [], '"' in text

    def skips(row: Any) -> str:
        is_blank = not row.text.strip(f' \t"{layout.separator}')
        uneven.extend([] if is_blank else [row])
        return "skip" if is_blank else "error"

    types = {
        str(j): pa.float64() if j in numeric else pa.string() for j in range(len(layout.names))
    }
    # A block must hold whole rows, and each has a cost per column.
    block_size = min(max(2**20, 2**12 * len(types)), 2**28)
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(text.encode())[len(text[: layout.start].encode()) :]),
            csv.ReadOptions(column_names=list(types), block_size=block_size),
            csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=has_quotes,
                invalid_row_handler=skips,
            ),
            csv.ConvertOptions(column_types=types, null_values=[*NUMERIC_GAPS, *gaps]),
        )
    except pa.ArrowInvalid as error:
        if not uneven:
            raise
        start = text[layout.start :].find(f"\n{uneven[0].text}") + 1
        line = text.count("\n", 0, layout.start + start) + 1
        raise ValueError(
            f"line {line} has {uneven[0].actual_columns} cells, but the table has {len(types)} "
            f"columns: {uneven[0].text[:60]!r}. Complete or remove it, or quote the cells that "
            f"contain {layout.separator!r}."
        ) from error
    for j, column in enumerate(table.columns if has_quotes else ()):
        if j not in numeric:
            _check_quotes(layout, column)
    return [
        column.to_numpy() if j in numeric else pc.utf8_trim_whitespace(column)
        for j, column in enumerate(table.columns)
    ]


def _blank_rows(cells: Cells) -> NDArray[np.bool_]:
    is_blank = np.ones(len(cells[0]), bool)
    for column in cells:
        if is_blank.any():
            is_numeric = isinstance(column, np.ndarray)
            is_blank &= np.isnan(column) if is_numeric else pc.binary_length(column).to_numpy() == 0
    return is_blank


def _plain_columns(layout: Layout, wanted: Collection[int], gaps: Collection[str]) -> set[int]:
    """Those that start with numbers; none if the decimal mark may be a comma."""
    rows = [row for row in layout.sample[:12] if len(row) == len(layout.names)]
    skipped = {*NUMERIC_GAPS, *gaps}
    starts = {j: {row[j] for row in rows} - skipped for j in wanted}
    plain = {j for j, cells in starts.items() if all(map(looks_numeric, cells))}
    has_points = any(proves_point(cell) for j in plain for cell in starts[j])
    return plain if has_points or layout.separator != ";" else set()


def _check_no_totals(text: str, layout: Layout) -> None:
    last = text[-(2**20) :].rstrip(f' \t\r\n"{layout.separator}').rpartition("\n")[2]
    word = re.match(r'"?((grand )?totals?|sum):?"?[,;\t|]', last, re.IGNORECASE)
    if word and text.count(word[0], layout.start) == 1:
        raise ValueError(f"the last row looks like one of totals: {last[:40]!r}. Remove it.")


def _check_quotes(layout: Layout, column: Any) -> None:
    """A quote that is never closed takes the next rows into its cell."""
    for cell in column.filter(pc.match_substring(column, "\n")).to_pylist():
        row = cell.split("\n")[1].split(layout.separator)
        has_numbers = any(
            looks_numeric(own.strip()) and looks_numeric(usual)
            for own, usual in zip(row, layout.sample[0], strict=False)
        )
        if len(row) == len(layout.names) and has_numbers:
            raise ValueError(f"the quote before {cell[:40]!r} is not closed on its line.")


def has_inner_empty_rows(text: str, layout: Layout) -> bool:
    """Such a row may also be one whose values are all missing."""
    empty_row = "\n" + layout.separator * (len(layout.names) - 1)
    if empty_row not in text:
        return False
    end = len(text.rstrip(f"\r\n{layout.separator}"))
    return any(text.find(empty_row + ending, layout.start, end) >= 0 for ending in "\r\n")


def read_cells(text: str, layout: Layout, numeric: Collection[int], gaps: Collection[str]) -> Cells:
    """Leaves out empty rows. The `numeric` columns come as numbers if all of theirs are plain."""
    _check_no_totals(text, layout)
    with suppress(pa.ArrowInvalid):  # Then each cell gets a closer look, as text.
        cells = _read(text, layout, _plain_columns(layout, numeric, gaps), gaps)
        if not _blank_rows(cells).any():
            return cells
    cells = _read(text, layout, (), gaps)
    is_kept = pa.array(~_blank_rows(cells))
    return [column.filter(is_kept) for column in cells]


def distinct(cells: Any) -> tuple[list[str], NDArray[np.int32]]:
    """The different texts of a column, and the position of each row's among them."""
    texts = pc.unique(cells)
    return texts.to_pylist(), pc.index_in(cells, texts).to_numpy()


def as_matrix(columns: dict[int, Any], width: int) -> NDArray[np.float64]:
    """Row-major, with NaN in the columns that are not given."""
    rows = len(next(iter(columns.values())))
    matrix = np.full((rows, width), np.nan)
    step = max(2**15 // width, 512)  # Rows that stay in the cache while they fill.
    for first in range(0, rows, step):
        for j, values in columns.items():
            matrix[first : first + step, j] = values[first : first + step]
    return matrix


def check_finite(name: str, values: NDArray[np.float64]) -> None:
    if (is_infinite := np.isinf(values)).any():
        raise ValueError(f"column {name!r} is infinite in data row {is_infinite.argmax() + 1}.")
