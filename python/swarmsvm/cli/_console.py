"""Lines for people. They may quote a user's file, whose control characters must not act."""

import sys
from collections.abc import Iterable


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def show(text: str) -> None:
    print(_one_line(text), flush=True)


def warn(text: str) -> None:
    print(_one_line(text), file=sys.stderr, flush=True)


def listed(items: Iterable[object], most: int = 8) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" * (len(texts) > most))
