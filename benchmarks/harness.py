"""Data sets, timing and tables."""

import multiprocessing
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from swarmsvm import TableEncoder

Row = dict[str, Any]

_BUNDLED: dict[str, Callable[[], tuple[Any, Any]]] = {
    "breast-cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "wine": lambda: datasets.load_wine(return_X_y=True),
    "generated": lambda: datasets.make_classification(
        1500, 12, n_informative=6, flip_y=0.05, random_state=0
    ),
}


def read(folder: Path, name: str, is_raw: bool = False) -> tuple[Any, Any]:
    """Read NAME.csv[.gz], with the label last, or NAME.libsvm.gz. A raw table keeps its text."""
    for path in sorted(folder.glob(f"{name}.csv*")):
        table = pd.read_csv(path, na_values="?", keep_default_na=False)
        X, labels = table.iloc[:, :-1], table.iloc[:, -1]
        targets = labels if labels.dtype.kind in "if" else pd.factorize(labels, sort=True)[0]
        return X if is_raw else TableEncoder(scale=None).fit_transform(X), np.asarray(targets)
    X, y = datasets.load_svmlight_file(str(folder / f"{name}.libsvm.gz"))
    return X, y


@dataclass(frozen=True)
class Settings:
    folder: Path | None
    sets: Sequence[str] | None
    repeats: int
    sample: int
    candidates: int
    charts: Path | None
    cpp: Path | None

    def names(self, own: Sequence[str]) -> Sequence[str]:
        """The sets to run, given those that a suite would take from the folder."""
        return self.sets or (own if self.folder else list(_BUNDLED))

    def load(self, name: str, is_raw: bool = False) -> tuple[Any, Any]:
        return read(self.folder, name, is_raw) if self.folder else _BUNDLED[name]()

    def dense_sets(
        self, own: Sequence[str], is_raw: bool = False
    ) -> Iterator[tuple[str, Any, Any]]:
        for name in self.names(own):
            X, y = self.load(name, is_raw)
            yield name, X.toarray() if hasattr(X, "toarray") else X, y


def timed(action: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = action(*args)
    return time.perf_counter() - started, result


def race(
    actions: Sequence[Callable[[], Any]], repeats: int, patience: float = 20
) -> list[tuple[float, Any]]:
    """Run the actions in turn; return each one's median seconds and last result.

    An action that has used `patience` seconds is not repeated.
    """
    seconds: list[list[float]] = [[] for _ in actions]
    results: list[Any] = [None] * len(actions)
    for _ in range(repeats):
        for i, action in enumerate(actions):
            if sum(seconds[i]) < patience:
                time.sleep(0.15)  # Lets the last action's threads stop spinning.
                elapsed, results[i] = timed(action)
                seconds[i].append(elapsed)
    return [(statistics.median(s), result) for s, result in zip(seconds, results, strict=True)]


def _megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def _measure_fit(model: Any, X: Any, y: Any) -> tuple[float, float, Any]:
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _megabytes("VmRSS")
    seconds, _ = timed(model.fit, X, y)
    return seconds, _megabytes("VmHWM") - before, model


def peak_memory(model: Any, X: Any, y: Any) -> tuple[float, float, Any]:
    """Fit in a new process (Linux). Return the seconds, peak MB beyond the data, and model."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure_fit, model, X, y).result()


def _means(rows: Sequence[Row]) -> Row:
    ratios = [name for name in rows[0] if name.startswith("ratio")]
    means = {name: float(np.exp(np.nanmean(np.log([r[name] for r in rows])))) for name in ratios}
    shares = [name for name in rows[0] if name.endswith("%")]
    means |= {name: statistics.mean(row[name] for row in rows) for name in shares}
    return {"set": "geometric mean" if ratios else "mean", **means}


def summarize(rows: Sequence[Row]) -> list[Row]:
    """The means over the sets: of all rows or, where methods are compared, of each one's."""
    if "version" not in rows[0]:
        return [_means(rows)]
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["method"], row["version"]), []).append(row)
    return [
        _means(own)
        | {"method": method, "version": version}
        | {"seconds": statistics.mean(row["seconds"] for row in own)}
        for (method, version), own in groups.items()
    ]


def format_table(rows: Sequence[Row]) -> str:
    def text(value: Any) -> str:
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    header = list(rows[0])
    lines = [
        header,
        ["---"] * len(header),
        *([text(row.get(c, "")) for c in header] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
