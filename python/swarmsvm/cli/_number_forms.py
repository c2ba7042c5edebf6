"""How people write a number, and a gap among numbers."""

import re

#: Among numbers, these can only be gaps. Some of them could be the name of a category.
NUMERIC_GAPS = (
    *("", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN"),
    *("null", "NULL", "Null", "None", "-", "--", "."),
)
OTHER_MARK = {".": ",", ",": "."}
GROUP_MARKS = " '\u00a0\u202f\u2019"


def _pattern(mark: str) -> str:
    """A number whose decimal mark is `mark`. The other mark may part its thousands."""
    plain = rf"(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?"
    grouped = rf"[1-9]\d{{0,2}}([{OTHER_MARK[mark]}{GROUP_MARKS}]\d{{3}})+([{mark}]\d*)?"
    return f"^[-+\u2212]?({plain}|{grouped})$"


PATTERNS = {mark: _pattern(mark) for mark in OTHER_MARK}
_EITHER = "|".join(PATTERNS.values())


def looks_numeric(cell: str) -> bool:
    return re.match(_EITHER, cell) is not None


def proves_point(cell: str) -> bool:
    return bool(re.match(PATTERNS["."], cell)) and not re.match(PATTERNS[","], cell)
