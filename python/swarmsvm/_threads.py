"""From `n_jobs` to the threads that the core is asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any

from swarmsvm import _checks, _core

_search_threads: ContextVar[int] = ContextVar("search_threads", default=0)


def count(n_jobs: Any) -> int:
    """Return the threads to ask the core for, where 0 means all that are available."""
    if n_jobs is None:
        return _search_threads.get()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        _checks.refuse("n_jobs", n_jobs, "None, -1 (all cores) or another integer that is not 0")
    wanted = min(int(n_jobs), _checks.LARGEST_INTEGER)
    if wanted == -1:
        return _search_threads.get()
    return wanted if wanted > 0 else max(1, _core.available_threads() + 1 + wanted)


@contextmanager
def limited(threads: int) -> Iterator[None]:
    """Make fits inside a search use the search's threads, unless they name their own number."""
    token = _search_threads.set(threads)
    try:
        yield
    finally:
        _search_threads.reset(token)
