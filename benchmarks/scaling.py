"""How every model's time and memory go with the rows, the threads and other callers."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.base import clone

from benchmarks.harness import Row, Settings, peak_memory, race
from benchmarks.shapes import Shape
from swarmsvm import SVC, SVR, FalkSVC, SwarmSearchCV, TwinSVC, WeightedNB, available_threads

#: Each model, and the rows that are usual for it.
MODELS = {
    "SVC": (SVC(), 20_000),
    "SVR": (SVR(), 5000),
    "TwinSVC": (TwinSVC(), 5000),
    "TwinSVC linear": (TwinSVC(kernel="linear"), 200_000),
    "FalkSVC": (FalkSVC(), 50_000),
    "WeightedNB": (WeightedNB(random_state=0), 200_000),
    "SwarmSearchCV": (SwarmSearchCV(SVC(), cv=5, max_evals=40, random_state=0), 1000),
}
SHAPE = Shape(0, 10)


def _rows(name: str, count: int) -> tuple[Any, Any]:
    X, _, y, _, targets = replace(SHAPE, rows=count).make()
    return X, targets if name == "SVR" else y


def growth(settings: Settings) -> Iterator[Row]:
    """Seconds and peak MB beyond the data, at the usual rows and at ten times as many (Linux)."""
    for name in settings.sets or MODELS:
        model, rows = MODELS[name]
        X, y = _rows(name, 10 * rows)
        usual, large = (peak_memory(model, X[:count], y[:count]) for count in (rows, 10 * rows))
        yield {
            "set": name,
            "rows": rows,
            "seconds": usual[0],
            "MB": usual[1],
            "seconds at 10x": large[0],
            "MB at 10x": large[1],
        }


def _fit_at_once(model: Any, X: Any, y: Any, callers: int) -> None:
    with ThreadPoolExecutor(callers) as pool:
        list(pool.map(lambda _: clone(model).fit(X, y), range(callers)))


def threads(settings: Settings) -> Iterator[Row]:
    """A fit's speed over one thread's: on more, on 8 per core, and for each of 4 Python threads."""
    cores = available_threads()
    counts = sorted({min(2**power, cores) for power in range(cores.bit_length() + 1)} | {8 * cores})
    for name in settings.sets or MODELS:
        model, rows = MODELS[name]
        X, y = _rows(name, rows)
        fits = [partial(clone(model).set_params(n_jobs=count).fit, X, y) for count in counts]
        one, *more, (together, _) = race(
            [*fits, partial(_fit_at_once, model, X, y, 4)], settings.repeats
        )
        ratios = {f"ratio on {n}": one[0] / run[0] for n, run in zip(counts[1:], more, strict=True)}
        yield {
            "set": name,
            "seconds on 1": one[0],
            **ratios,
            "ratio, 4 callers": 4 * one[0] / together,
        }


SUITES = {"growth": growth, "threads": threads}
