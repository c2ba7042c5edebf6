"""From a file to labelled rows."""

import re
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from swarmsvm import _core
from swarmsvm._gaps import GAP_MARKERS
from swarmsvm.cli._columns import is_id, spelling_notes, typed_columns
from swarmsvm.cli._console import listed
from swarmsvm.cli._layout import Layout, find_layout
from swarmsvm.cli._libsvm import is_libsvm
from swarmsvm.cli._number_forms import looks_numeric
from swarmsvm.cli._source import read_text
from swarmsvm.cli._table import Cells, as_matrix, check_finite, distinct, read_cells

_TEXT_GAPS = (*GAP_MARKERS, "n/a", "#N/A", "NULL", "<NA>")
_MAX_CLASSES = 1000
#: Not "007", which is a code. NumPy writes 12 as 1.200000000000000000e+01.
_WHOLE = r"[-+]?((0|[1-9]\d{0,17})(\.0*|,00?)?|\d\.0*e\+00|\d\.\d0*e\+01|\d\.\d\d0*e\+02)"
#: LIBSVM text stays sparse above this many cells, if under a tenth of them are filled.
_MAX_DENSE_CELLS = 2**20


@dataclass
class Training:
    #: A matrix, in which a category is a code.
    X: Any
    y: NDArray[Any]
    names: list[str]
    target: str | None = None
    categorical: list[int] = field(default_factory=list)
    #: The same rows with their names and texts, for the model that is saved.
    table: Any = None
    gaps: tuple[str, ...] = _TEXT_GAPS
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _labels(cells: Any, what: str) -> NDArray[Any]:
    """Whole numbers become integers, so that "+1", "1" and "1.0" are one class."""
    texts, positions = distinct(cells)
    are_whole = all(re.fullmatch(_WHOLE, text) for text in texts)
    if len(texts) > _MAX_CLASSES or (len(texts) > 20 and 2 * len(texts) > len(positions)):
        raise ValueError(
            f"{what} has {len(texts):,} different values in {len(positions):,} rows, so they are "
            "not classes. Name the column of labels with --target."
        )
    if not are_whole and len(texts) > 20 and all(map(looks_numeric, texts)):
        raise ValueError(
            f"{what} holds measurements, and not classes. For those, use swarmsvm.SVR."
        )
    labels = [int(Decimal(text.replace(",", "."))) for text in texts] if are_whole else texts
    return np.array(labels)[positions]


def _from_libsvm(text: str, args: Namespace) -> Training:
    if args.categorical or args.ignore:
        raise ValueError("--categorical and --ignore need a table, and this is LIBSVM text.")
    rows = _core.LibsvmRows(text, args.threads or 0)
    labels = rows.labels.split("\n")[:-1]
    if not all(labels):
        raise ValueError("every line of LIBSVM text must start with its label.")
    first = min(rows.lowest_index, 1)
    width = rows.highest_index + 1 - first
    rows.renumber(first, width)
    X = sparse.csr_array(rows.to_arrays(), (len(labels), width))
    cells = len(labels) * width
    needs_dense = args.select_features or args.model == "nb"
    if needs_dense and cells > 2**30:
        raise ValueError(f"--select-features and --model nb need {cells:,} dense cells: too many.")
    if needs_dense or cells <= max(_MAX_DENSE_CELLS, 10 * X.nnz):
        X = X.toarray()
    names = [str(first + j) for j in range(width)]
    return Training(X, _labels(pa.array(labels), "the label"), names)


def _codes(column: Any, gaps: tuple[str, ...]) -> NDArray[np.float64]:
    texts, positions = distinct(column)
    codes = np.unique(texts, return_inverse=True)[1].astype(np.float64)
    codes[np.isin(texts, ["", *gaps])] = np.nan
    return codes[positions]


def _default_target(layout: Layout) -> int:
    named = [j for j, name in enumerate(layout.names) if name]
    if len(named) < 2:
        raise ValueError("the input has one column. Part cells by commas, semicolons or tabs.")
    return named[-1]


def _labelled_rows(cells: Cells, target: int, gaps: tuple[str, ...]) -> NDArray[np.bool_]:
    is_labelled: NDArray[np.bool_] = ~pc.is_in(cells[target], pa.array(["", *gaps])).to_numpy()
    if not is_labelled.any():
        raise ValueError("no row has a label. Name the column of labels with --target.")
    return is_labelled


def _from_table(text: str, args: Namespace) -> Training:
    layout = find_layout(text, [args.target] if args.target else [], not args.no_header)
    target = layout.require(args.target, "--target") if args.target else _default_target(layout)
    categorical, ignored, kept = (
        {layout.require(name, f"--{option}") for name in getattr(args, option)} - {target}
        for option in ("categorical", "ignore", "keep")
    )
    names, gaps = layout.names, (*_TEXT_GAPS, *args.missing)
    free = [j for j in range(len(names)) if j not in {target} | categorical | ignored]
    cells = read_cells(text, layout, free if args.decimal != "," else (), args.missing)
    columns = typed_columns(layout, cells, free, args) | {
        j: cells[j] for j in categorical - ignored
    }

    notes, is_labelled = [], _labelled_rows(cells, target, gaps)
    if unlabelled := np.count_nonzero(~is_labelled):
        notes.append(f"Rows without a label are left out: {unlabelled:,}.")
    used, ids = {}, []
    for j, whole in sorted(columns.items()):
        is_numeric = isinstance(whole, np.ndarray)
        column = whole[is_labelled] if is_numeric else whole.filter(is_labelled)
        if is_numeric:
            check_finite(names[j], whole)
        if j not in kept | categorical and is_id(names[j], column):
            ids.append(names[j])
            notes.append(f"Column {names[j]!r} looks like an ID, and is left out (see --keep).")
        elif names[j]:
            used[j] = column
        elif not (is_numeric and np.isnan(column).all()):
            raise ValueError(f"column {j + 1} has values, but no name. Name or remove it.")
    if not used:
        raise ValueError("no column is left to learn from.")
    if repeated := [
        name for name, n in Counter(names[j] for j in [*used, target]).items() if n > 1
    ]:
        raise ValueError(f"several columns have the same name: {listed(repeated)}. Rename them.")

    for j, column in {**used, target: cells[target]}.items():
        notes += [] if isinstance(column, np.ndarray) else spelling_notes(names[j], column)
    values = list(used.values())
    coded = {k: _codes(v, gaps) for k, v in enumerate(values) if not isinstance(v, np.ndarray)}
    return Training(
        X=as_matrix(dict(enumerate(values)) | coded, len(values)),
        y=_labels(cells[target].filter(is_labelled), f"column {names[target]!r}"),
        names=[names[j] for j in used],
        target=names[target],
        categorical=list(coded),
        table=pa.table(values, [names[j] for j in used]),
        gaps=gaps,
        ignored=ids + [names[j] for j in sorted(ignored)],
        notes=notes,
    )


def read_training(args: Namespace) -> Training:
    text = read_text(args)
    return _from_libsvm(text, args) if is_libsvm(text) else _from_table(text, args)
