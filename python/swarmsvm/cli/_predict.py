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
from swarmsvm.cli._numbers import looks_numeric
from swarmsvm.cli._queries import read_queries
from swarmsvm.cli._source import check_output


def _csv_cell(text: str, separator: str) -> str:
    """Quoted where needed. A spreadsheet takes what starts with an apostrophe as text."""
    is_formula = re.match(r"\s*[-+=@].", text, re.DOTALL) and not looks_numeric(text)
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(["'" * bool(is_formula) + text])
    return line.getvalue().removesuffix("\r\n")


def _lines(pipeline: _core.Pipeline, rows: Any, args: Namespace) -> list[str]:
    threads = args.threads or 0
    if pipeline.task is not _core.Task.classification:
        scores = pipeline.scores(rows, threads)
        values = scores if pipeline.task is _core.Task.regression else 2 * (scores > 0) - 1
        return list(map(str, values.tolist()))
    ending = (args.output or "")[-4:].lower()
    is_csv, separator = args.probabilities or ending in (".csv", ".tsv"), ",\t"[ending == ".tsv"]
    names = [pipeline.name_of(label) for label in pipeline.classes]
    names = [
        _csv_cell(name, separator) if is_csv or not name.isprintable() else name for name in names
    ]
    if not args.probabilities:
        positions = np.searchsorted(pipeline.classes, pipeline.predict(rows, threads))
        return [names[position] for position in positions.tolist()]
    chances = pipeline.probabilities(rows, threads).reshape(-1, len(names))
    columns = [pa.array(np.ascontiguousarray(column)).cast(pa.string()) for column in chances.T]
    labels = pa.array(names).take(chances.argmax(axis=1))
    lines = pc.binary_join_element_wise(labels, *columns, separator).to_pylist()
    return [separator.join(["label", *names]), *lines]


def run(args: Namespace) -> None:
    args.output = None if args.output == "-" else args.output
    check_output(args.output, args.model, args.data)
    pipeline = _core.load(args.model)
    if args.probabilities and not pipeline.has_probabilities:
        raise ValueError(
            f"{args.model} has no probabilities. The models svc, falk and nb have them, unless "
            "they were tuned with --no-probabilities."
        )
    rows = read_queries(args, pipeline)
    content = "\n".join([*_lines(pipeline, rows, args), ""]).encode()
    if args.output is None:
        sys.stdout.buffer.write(content)
    else:
        _core.write_atomically(args.output, content)
