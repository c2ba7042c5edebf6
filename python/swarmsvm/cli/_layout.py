"""Where a table starts in its text, what parts its cells, and what its columns are called."""

import csv
import io
import unicodedata
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from swarmsvm.cli._console import listed
from swarmsvm.cli._number_forms import looks_numeric

#: Of two that fit alike, the earlier wins: commas are the likeliest to be inside a cell.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 60
_SAMPLE_CHARACTERS = 2**22


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


@dataclass(frozen=True)
class Layout:
    separator: str
    #: One for each cell of a row. A column without a name has the empty one.
    names: list[str]
    #: Where the rows start in the text, and the first of them.
    start: int
    sample: list[list[str]]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(_key(name), []).append(position)
        return positions

    def find(self, name: str) -> int | None:
        """Letter case and spacing count only where two columns differ in nothing else."""
        alike = self._positions.get(_key(name), [])
        found = [position for position in alike if self.names[position] == name] or alike
        if len(found) > 1:
            raise ValueError(f"{len(found)} columns are called {name!r}. Rename them.")
        return found[0] if found else None

    def require(self, name: str, option: str) -> int:
        if (position := self.find(name)) is None:
            raise ValueError(f"{option} {name!r} is not among the columns: {listed(self.names)}.")
        return position


@dataclass(frozen=True)
class _Row:
    cells: list[str]
    start: int
    end: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is filled."""
        return max(position + 1 for position, cell in enumerate(self.cells) if cell)


def _sample(text: str, separator: str) -> list[_Row]:
    """The first rows that are not empty."""
    head, start = io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), 0
    rows: list[_Row] = []
    with suppress(csv.Error):  # The wrong separator may make one huge cell.
        for cells in csv.reader(iter(head.readline, ""), delimiter=separator):
            row = _Row([cell.strip() for cell in cells], start, head.tell())
            if len(rows) == _SAMPLE_ROWS or (rows and row.end == _SAMPLE_CHARACTERS):
                break
            rows += [row] * any(row.cells)
            start = row.end
    return rows


def _width(rows: list[_Row]) -> int:
    """The commonest, and of two such the later: what comes before a table is not part of it."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _fit(rows: list[_Row], wanted: Collection[str]) -> tuple[bool, bool, int]:
    """How well the rows look like a table."""
    width = _width(rows)
    has_names = any(_key(cell) in wanted for row in rows for cell in row.cells)
    return has_names, width > 1, sum(len(row.cells) == width for row in rows)


def _first_row(rows: list[_Row], wanted: Collection[str]) -> int:
    """The header, below any title. It may lack one name, as that of an index."""
    width = _width(rows)
    reach = max(row.reach for row in rows if len(row.cells) == width)
    # Text that stands in several rows is a value, even if a column of that name is wanted.
    counts = Counter(key for row in rows for key in set(map(_key, row.cells)))
    names = {key for key in wanted if counts[key] == 1 or looks_numeric(key)}

    def merit(row: _Row) -> tuple[bool, int, bool]:
        fits = abs(len(row.cells) - width) <= (width > 2) or row.reach == reach
        is_full = row.reach >= reach and row.filled >= max(min(reach, 2), reach - 1)
        return fits, len(names.intersection(map(_key, row.cells))), is_full

    return rows.index(max(rows, key=merit))


def _is_data(names: list[str], rows: list[_Row], wanted: Collection[str]) -> bool:
    """Names may be numbers in even steps, as the positions, years or wavelengths of a frame are."""
    if any(_key(name) in wanted for name in names):
        return False
    for position, name in enumerate(names):
        cells = (row.cells[position : position + 1] for row in rows if row.cells != names)
        if name and not looks_numeric(name) and [name] in cells:
            return True
    numbers = [name for name in names if looks_numeric(name)]
    if not all(map(str.isdecimal, numbers)):
        return True
    steps = {int(after) - int(before) for before, after in pairwise(numbers)}
    is_even = len(steps) == 1 and min(steps) > 0 and (len(numbers) > 2 or numbers[0] == "0")
    return bool(numbers) and not is_even


def find_layout(text: str, wanted_names: Collection[str], has_header: bool) -> Layout:
    """`wanted_names` help to tell the header from a title, and one separator from another."""
    wanted = {_key(name) for name in wanted_names} if has_header else set()
    samples = {s: rows for s in _SEPARATORS if (rows := _sample(text, s))}
    if len(samples) < 2:
        raise ValueError("the input has no rows.")
    separator = max(samples, key=lambda s: _fit(samples[s], wanted))
    rows = samples[separator]
    if not has_header:
        width = _width(rows)
        rows = rows[
            next(i for i, row in enumerate(rows) if row.filled > 1 or len(row.cells) == width) :
        ]
        names = [f"x{position + 1}" for position in range(width)]
        return Layout(separator, names, rows[0].start, [row.cells for row in rows])
    header, *rows = rows[_first_row(rows, wanted) :]
    if _is_data(header.cells, rows, wanted):
        raise ValueError(
            f"the first row looks like data, and not like names: {listed(header.cells, 4)}. Add a "
            "header, or pass --no-header; or, if these are names, pass one to --target."
        )
    if not rows:
        raise ValueError("the input has a header, but no rows.")
    # A separator may end every row, or only the header.
    width, named = _width(rows), len(header.cells)
    spills = any(any(row.cells[named:]) for row in rows) or any(header.cells[width:])
    names = header.cells if spills else (header.cells + [""] * width)[:width]
    return Layout(separator, names, header.end, [row.cells for row in rows])
