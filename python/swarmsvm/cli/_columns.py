"""What a column of a training table holds: numbers, categories or IDs."""

import re
import unicodedata
from argparse import Namespace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from swarmsvm._gaps import without_gap_numbers
from swarmsvm.cli._console import listed
from swarmsvm.cli._layout import Layout
from swarmsvm.cli._numbers import NumberColumn, parse_numbers
from swarmsvm.cli._table import Cells

#: With fewer rows, any column may have different values in all of them.
_LEAST_ROWS_FOR_ID = 20
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*|index|row|unnamed.*|#|)|.*[a-z]I[dD]")
#: Such as "$1,200", "12%", "(3.5)" and "70 kg".
_WITH_SYMBOL = r"^[-+(]?([A-Z]{0,2}\p{Sc}|[<>])? ?[-+]?[.,]?\d[\d.,' ]*\pZ?[%\p{Sc}]?\)?$"
_WITH_UNIT = r"^[-+]?\d[\d.,' ]*\pZ?[\pL°/²³]{1,12}$"


def is_id(name: str, column: Any) -> bool:
    """Text that never repeats, row numbers, or whole numbers under a name such as "id"."""
    if isinstance(column, np.ndarray):
        column = column[~np.isnan(column)]
        if len(column) < 2 or not (column == np.floor(column)).all():
            return False
        is_in_order = column.min() in (0, 1) or (np.diff(column) > 0).all()
        if not _ID_NAME.fullmatch(name) and not (is_in_order and np.ptp(column) == len(column) - 1):
            return False
        share, least = len(np.unique(column)) / len(column), 1.0
    else:
        share, least = pc.count_distinct(column).as_py() / len(column), 0.9
    if _ID_NAME.fullmatch(name):
        return bool(share > 0.5)
    return bool(share >= least and len(column) >= _LEAST_ROWS_FOR_ID)


def _check_not_numbers(column: NumberColumn, is_named_as_id: bool) -> None:
    """Numbers with a unit must not pass for categories."""
    is_varied = pc.count_distinct(column.cells).as_py() > 10
    for pattern in [_WITH_SYMBOL, _WITH_UNIT][: 1 + is_varied]:
        matches = pc.match_substring_regex(column.cells, pattern)
        if not is_named_as_id and pc.mean(matches).as_py() >= 0.5:
            raise ValueError(
                f"{column.first(matches)}, which is not a plain number. Remove its unit or symbol, "
                "or pass the column to --categorical or --ignore."
            )


def typed_columns(
    layout: Layout, cells: Cells, wanted: list[int], args: Namespace
) -> dict[int, Any]:
    """Each wanted column as numbers if most of its cells are, and else as text."""
    columns = {j: cells[j] for j in wanted}
    numeric = {}
    for j, column in columns.items():
        if isinstance(column, np.ndarray):
            continue
        candidate = NumberColumn(layout.names[j], column, args.missing)
        if candidate.share_of_numbers() >= 0.5:
            numeric[j] = candidate
        else:
            _check_not_numbers(candidate, _ID_NAME.fullmatch(layout.names[j]) is not None)
    way_out = (
        "Correct it, or pass it to --missing if it marks a gap, or the column to --categorical."
    )
    parsed = parse_numbers(numeric.values(), args.decimal, layout.separator, way_out)
    columns |= zip(numeric, parsed, strict=True)
    return {
        j: without_gap_numbers(column, args.missing) if isinstance(column, np.ndarray) else column
        for j, column in columns.items()
    }


def spelling_notes(name: str, column: Any) -> list[str]:
    """Case may well matter, as in the labels "hid" and "hId". So nothing is merged."""
    alike: dict[str, list[str]] = {}
    for text in pc.unique(column).to_pylist():
        alike.setdefault(unicodedata.normalize("NFKC", text).casefold().rstrip("."), []).append(
            text
        )
    pairs = [" and ".join(map(repr, texts)) for key, texts in alike.items() if key and texts[1:]]
    return [f"In column {name!r}, these count as different: {listed(pairs, 3)}."] * bool(pairs)
