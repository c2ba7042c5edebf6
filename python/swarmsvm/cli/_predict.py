"""`swarmsvm predict`. The core runs the whole model, so scikit-learn is never imported."""

import csv
import io
import re
import sys
from argparse import Namespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from swarmsvm import _core
from swarmsvm.cli._console import listed, warn
from swarmsvm.cli._layout import Layout, find_layout
from swarmsvm.cli._libsvm import is_libsvm, read_libsvm
from swarmsvm.cli._numbers import NumberColumn, looks_numeric, parse_numbers
from swarmsvm.cli._source import check_output, read_text
from swarmsvm.cli._table import as_matrix, check_finite, distinct, read_cells


def _first_index(names: list[str]) -> int | None:
    """Where the model's columns count from, if they only have numbers for names."""
    numbers = [name.removeprefix("x") for name in names]
    counts = ([str(first + j) for j in range(len(names))] for first in (1, 0))
    return next((1 - k for k, count in enumerate(counts) if numbers == count), None)


def _sparse_rows(text: str, pipeline: _core.Pipeline) -> Any:
    if (first := _first_index(pipeline.columns.names)) is None:
        raise ValueError("the model needs named columns, which LIBSVM text does not have.")
    rows = read_libsvm(text)
    if (rows.indices < first).any():
        raise ValueError("the LIBSVM text has the index 0, but the model's columns count from 1.")
    return rows.parts(first, pipeline.inputs)


def _match(layout: Layout, pipeline: _core.Pipeline, has_header: bool) -> dict[int, int]:
    """The position in the file of each column that the model uses."""
    known, used = pipeline.columns.names, pipeline.used_columns
    first = _first_index(known)
    numbered = [] if first is None else [f"x{first + j}" for j in range(pipeline.inputs)]
    missing = []
    for names in filter(None, (known, numbered)):
        found = {j: layout.find(names[j]) for j in used}
        if None not in found.values():
            return {j: position for j, position in found.items() if position is not None}
        missing.append([repr(names[j]) for j in used if found[j] is None])
    if first is None and has_header:
        raise ValueError(f"the input lacks columns that the model needs: {listed(missing[0])}.")
    if len(layout.names) != pipeline.inputs:
        raise ValueError(
            f"there are no names to match, so the input must have just the model's "
            f"{pipeline.inputs} columns, in order; it has {len(layout.names)}."
        )
    return {j: j for j in used}


def _category_values(
    pipeline: _core.Pipeline, column: int, name: str, cells: Any, gaps: list[str]
) -> Any:
    texts, positions = distinct(cells)
    texts = ["" if text in gaps else text for text in texts]
    if new := [repr(text) for text in texts if not pipeline.knows(column, text)]:
        warn(f"Note: column {name!r} has categories that the model lacks: {listed(new, 3)}.")
    return pipeline.encode(column, texts)[positions]


def _table_rows(text: str, pipeline: _core.Pipeline, args: Namespace) -> Any:
    known = pipeline.columns
    layout = find_layout(text, known.names, not args.no_header)
    places, categorical = _match(layout, pipeline, not args.no_header), known.categories
    numeric = {j: place for j, place in places.items() if j not in categorical}
    gaps = [*known.missing_values, *args.missing]
    cells = read_cells(text, layout, numeric.values() if args.decimal != "," else (), gaps)
    columns = {j: cells[place] for j, place in places.items()}
    as_text = {
        j: NumberColumn(layout.names[place], cells[place], gaps)
        for j, place in numeric.items()
        if not isinstance(cells[place], np.ndarray)
    }
    way_out = "Correct it, or pass it to --missing if it marks a gap."
    parsed = parse_numbers(as_text.values(), args.decimal, layout.separator, way_out)
    columns |= zip(as_text, parsed, strict=True)
    for j, place in numeric.items():
        check_finite(layout.names[place], columns[j])
    if len(numeric) > 1 and all(np.isnan(columns[j][0]) for j in numeric):
        warn("Note: the first row has no numbers. If it holds units, remove it: it gets a label.")
    for j in sorted(places.keys() - numeric):
        columns[j] = _category_values(pipeline, j, layout.names[places[j]], columns[j], gaps)
    return as_matrix(columns, pipeline.inputs)


def _csv_cell(text: str) -> str:
    """Quoted where needed. A spreadsheet takes what starts with an apostrophe as text."""
    is_formula = re.match(r"\s*[-+=@].", text, re.DOTALL) and not looks_numeric(text)
    line = io.StringIO()
    csv.writer(line).writerow(["'" * bool(is_formula) + text])
    return line.getvalue().removesuffix("\r\n")


def _lines(pipeline: _core.Pipeline, rows: Any, args: Namespace) -> list[str]:
    threads = args.threads or 0
    if pipeline.task is not _core.Task.classification:
        scores = pipeline.scores(rows, threads)
        values = scores if pipeline.task is _core.Task.regression else 2 * (scores > 0) - 1
        return list(map(str, values.tolist()))
    is_csv = args.probabilities or (args.output or "").lower().endswith((".csv", ".tsv"))
    names = [pipeline.name_of(label) for label in pipeline.classes]
    names = [_csv_cell(name) if is_csv or not name.isprintable() else name for name in names]
    if not args.probabilities:
        positions = np.searchsorted(pipeline.classes, pipeline.predict(rows, threads))
        return [names[position] for position in positions.tolist()]
    chances = pipeline.probabilities(rows, threads).reshape(-1, len(names))
    columns = [pa.array(np.ascontiguousarray(column)).cast(pa.string()) for column in chances.T]
    labels = pa.array(names).take(chances.argmax(axis=1))
    lines = pc.binary_join_element_wise(labels, *columns, ",").to_pylist()
    return [",".join(["label", *names]), *lines]


def run(args: Namespace) -> None:
    check_output(args.output, args.model, args.data)
    pipeline = _core.load(args.model)
    if args.probabilities and not pipeline.has_probabilities:
        raise ValueError(
            f"{args.model} has no probabilities. The models svc, falk and nb have them, unless "
            "they were tuned with --no-probabilities."
        )
    text = read_text(args)
    rows = _sparse_rows(text, pipeline) if is_libsvm(text) else _table_rows(text, pipeline, args)
    content = "\n".join([*_lines(pipeline, rows, args), ""]).encode()
    if args.output is None:
        sys.stdout.buffer.write(content)
    else:
        _core.write_atomically(args.output, content)
