"""`swarmsvm predict`. The core runs the whole model, so scikit-learn is never imported."""

import csv
import io
import re
import sys
from argparse import Namespace
from typing import Any

from swarmsvm import _core
from swarmsvm.cli._libsvm import is_libsvm, libsvm_queries
from swarmsvm.cli._number_forms import looks_numeric
from swarmsvm.cli._source import check_output, read_text


def _csv_cell(text: str, separator: str) -> str:
    """Quoted where needed. A spreadsheet takes what starts with an apostrophe as text."""
    is_formula = re.match(r"\s*[-+=@].", text, re.DOTALL) and not looks_numeric(text)
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(["'" * bool(is_formula) + text])
    return line.getvalue().removesuffix("\r\n")


def _read_queries(args: Namespace, pipeline: _core.Pipeline) -> Any:
    text = read_text(args)
    if is_libsvm(text):
        return libsvm_queries(text, pipeline, args.threads or 0)
    # NumPy and Arrow take longer to import than most predictions do.
    from swarmsvm.cli._queries import table_queries  # noqa: PLC0415

    return table_queries(text, pipeline, args)


def _lines(pipeline: _core.Pipeline, rows: Any, args: Namespace) -> bytes:
    ending = (args.output or "")[-4:].lower()
    is_csv, separator = args.probabilities or ending in (".csv", ".tsv"), ",\t"[ending == ".tsv"]
    names = [pipeline.name_of(label) for label in pipeline.classes]
    names = [
        _csv_cell(name, separator) if is_csv or not name.isprintable() else name for name in names
    ]
    header = separator.join(["label", *names]) + "\n" if args.probabilities else ""
    return header.encode() + _core.predicted_lines(
        pipeline, rows, names, args.probabilities, separator, args.threads or 0
    )


def run(args: Namespace) -> None:
    args.output = None if args.output == "-" else args.output
    check_output(args.output, args.model, args.data)
    pipeline = _core.load(args.model)
    if args.probabilities and not pipeline.has_probabilities:
        raise ValueError(
            f"{args.model} has no probabilities. The models svc, falk and nb have them, unless "
            "they were tuned with --no-probabilities."
        )
    content = _lines(pipeline, _read_queries(args, pipeline), args)
    if args.output is None:
        sys.stdout.buffer.write(content)
    else:
        _core.write_atomically(args.output, content)
