"""From a table to the rows that a saved model takes."""

import unicodedata
from argparse import Namespace
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from swarmsvm import _core
from swarmsvm._gaps import without_gap_numbers
from swarmsvm.cli._console import listed, warn
from swarmsvm.cli._layout import Layout, find_layout
from swarmsvm.cli._libsvm import first_index
from swarmsvm.cli._number_forms import NUMERIC_GAPS
from swarmsvm.cli._numbers import NumberColumn, parse_numbers
from swarmsvm.cli._table import as_matrix, check_finite, distinct, has_inner_empty_rows, read_cells

_DURATION = r"^(?P<days>-?\d+) days?(?: \+?(?P<h>\d+):(?P<m>\d+):(?P<s>\d+\.?\d*))?$"


def _match(layout: Layout, pipeline: _core.Pipeline, has_header: bool) -> dict[int, int]:
    """The position in the file of each column that the model uses."""
    names, used, inputs = pipeline.columns.names, pipeline.used_columns, pipeline.inputs
    fits_by_position = len(layout.names) == inputs
    if not has_header and fits_by_position:
        return {j: j for j in used}
    if first_index(names) is not None and all(map(str.isdecimal, names)):
        for prefix, first in product(("", "x"), (0, 1)):
            places = [layout.find(f"{prefix}{first + j}") for j in range(inputs)]
            if None not in places:
                return {j: places[j] or 0 for j in used}
        if not fits_by_position:
            raise ValueError(
                f"the model has no names to match, so the input must have just its {inputs} "
                f"columns, in order; it has {len(layout.names)}."
            )
        return {j: j for j in used}
    found = {j: place for j in used if (place := layout.find(names[j])) is not None}
    if missing := [repr(names[j]) for j in used if j not in found]:
        raise ValueError(f"the input lacks columns that the model needs: {listed(missing)}.")
    return found


def _durations(cells: Any) -> Any:
    """In milliseconds, or None unless all are written as pandas writes them."""
    parts = pc.extract_regex(cells, _DURATION)
    if parts.null_count > cells.null_count:
        return None
    units = enumerate((86_400_000, 3_600_000, 60_000, 1000))
    numbers = ((pc.struct_field(parts, k), unit) for k, unit in units)
    return sum(
        pc.replace_substring_regex(n, "^$", "0").cast(pa.float64()).to_numpy() * unit
        for n, unit in numbers
    )


def _typed_numbers(cells: Any, gaps: list[str]) -> Any:
    """What a frame had as booleans, dates or durations, as the numbers the model saw; or None."""
    given = pc.if_else(pc.is_in(cells, pa.array([*NUMERIC_GAPS, "NaT", *gaps])), None, cells)
    for kind in (pa.bool_(), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        with suppress(pa.ArrowInvalid):
            numbers = given.cast(kind).cast(pa.int64()).cast(pa.float64(), safe=False).to_numpy()
            return numbers if kind == pa.bool_() else numbers / 1e6
    return _durations(given)


def _category_values(
    pipeline: _core.Pipeline, column: int, name: str, cells: Any, gaps: list[str]
) -> Any:
    texts, positions = distinct(cells)
    texts = ["" if text in gaps else text for text in texts]
    # The file's accents are composed, and those of a model from Python may not be.
    decomposed = [unicodedata.normalize("NFD", text) for text in texts]
    texts = [d if pipeline.knows(column, d) else t for t, d in zip(texts, decomposed, strict=True)]
    if new := [repr(text) for text in texts if not pipeline.knows(column, text)]:
        warn(f"Note: column {name!r} has categories that the model lacks: {listed(new, 3)}.")
    return pipeline.encode(column, texts)[positions]


def table_queries(text: str, pipeline: _core.Pipeline, args: Namespace) -> Any:
    known = pipeline.columns
    layout = find_layout(text, known.names, not args.no_header)
    places, categorical = _match(layout, pipeline, not args.no_header), known.categories
    numeric = {j: place for j, place in places.items() if j not in categorical}
    gaps = [*known.missing_values, *args.missing]
    cells = read_cells(text, layout, numeric.values() if args.decimal != "," else (), gaps)
    columns = {j: cells[place] for j, place in places.items()}
    as_text = {}
    for j, place in numeric.items():
        if isinstance(cells[place], np.ndarray):
            continue
        columns[j] = _typed_numbers(cells[place], gaps)
        if columns[j] is None:
            as_text[j] = NumberColumn(layout.names[place], cells[place], gaps)
    way_out = "Correct it, or pass it to --missing if it marks a gap."
    parsed = parse_numbers(as_text.values(), args.decimal, layout.separator, way_out)
    columns |= zip(as_text, parsed, strict=True)
    for j, place in numeric.items():
        columns[j] = without_gap_numbers(columns[j], args.missing)
        check_finite(layout.names[place], columns[j])
    if has_inner_empty_rows(text, layout):
        warn("Note: empty rows get no label. For a row whose values are all missing, write NA.")
    if len(numeric) > 1 and all(np.isnan(columns[j][0]) for j in numeric):
        warn("Note: the first row has no numbers. If it holds units, remove it: it gets a label.")
    for j in sorted(places.keys() - numeric):
        columns[j] = _category_values(pipeline, j, layout.names[places[j]], columns[j], gaps)
    return as_matrix(columns, pipeline.inputs)
