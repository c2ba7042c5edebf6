"""What a search reports: while it runs, and afterwards."""

import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning

from swarmsvm import _core
from swarmsvm.search._space import ParameterSpace

_SECONDS_BEFORE_BAR = 2.0


@dataclass(frozen=True)
class Progress:
    """The state of a search after a generation, as its `callback` sees it."""

    generation: int
    n_evals: int
    seconds: float
    best_score: float
    best_fitness: float
    best_params: dict[str, Any]
    support: NDArray[np.bool_]


def adapt_callback(
    callback: Callable[[Progress], bool | None], space: ParameterSpace
) -> Callable[[int, _core.Generation, _core.Trial], bool]:
    def call(count: int, generation: _core.Generation, best: _core.Trial) -> bool:
        progress = Progress(
            generation=count,
            n_evals=generation.evaluations,
            seconds=generation.seconds,
            best_score=best.mean_score,
            best_fitness=best.fitness,
            best_params=space.params_at(best.values),
            support=np.array(best.support, dtype=bool),
        )
        return bool(callback(progress))

    return call


class ProgressBar:
    """Shows at once if `verbose` is positive; at 0, only on a long search that someone watches."""

    def __init__(self, verbose: int) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.is_wanted = verbose > 0 or (verbose == 0 and is_watched)
        self._due = time.monotonic() + (0 if verbose > 0 else _SECONDS_BEFORE_BAR)
        self._bar: Any = None

    def update(self, done: float, total: int | None) -> None:
        if self._bar is None and self.is_wanted and time.monotonic() >= self._due:
            from tqdm import tqdm  # noqa: PLC0415 - most searches end before they need it

            self._bar = tqdm(desc="Searching", total=total, initial=int(done), unit=" candidates")
        if self._bar is not None:
            self._bar.update(max(0, int(done) - self._bar.n))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _ranks(fitness: NDArray[np.float64], is_scored: Any, converged: Any) -> NDArray[np.int32]:
    """By the order of the core's `merit`, in search_loop.cpp. Ties are equal."""
    merit = np.rec.fromarrays(
        [~is_scored, ~(is_scored & converged), np.where(is_scored, -fitness, 0)]
    )
    _, position, counts = np.unique(merit, return_inverse=True, return_counts=True)
    ranks: NDArray[np.int32] = (counts.cumsum() - counts + 1)[position].astype(np.int32)
    return ranks


def _parameter_column(params: list[dict[str, Any]], name: str) -> "np.ma.MaskedArray[Any, Any]":
    is_absent = np.array([name not in candidate for candidate in params])
    values = [candidate[name] for candidate in params if name in candidate]
    are_numbers = all(isinstance(value, (int, float, np.number)) for value in values)
    present = np.array(values) if are_numbers else np.fromiter(values, object, len(values))
    column: np.ma.MaskedArray[Any, Any] = np.ma.MaskedArray(
        np.zeros(len(params), present.dtype), mask=True
    )
    column[~is_absent] = present
    return column


def _other_metric(name: str, scores: NDArray[np.float64], converged: Any) -> dict[str, Any]:
    means = scores.mean(axis=1)
    return {f"split{fold}_test_{name}": column for fold, column in enumerate(scores.T)} | {
        f"mean_test_{name}": means,
        f"std_test_{name}": scores.std(axis=1),
        f"rank_test_{name}": _ranks(means, ~np.isnan(means), converged),
    }


def cv_results(
    result: _core.SearchResult, space: ParameterSpace, error_score: float | None
) -> dict[str, Any]:
    table = result.tabulate()
    trials = len(table["fitness"])
    results: dict[str, Any] = {}
    for name in ("fit", "score"):
        seconds = np.ma.masked_invalid(table[f"{name}_seconds"].reshape(trials, -1))
        results[f"mean_{name}_time"] = seconds.mean(axis=1).filled(0)
        results[f"std_{name}_time"] = seconds.std(axis=1).filled(0)
    values = table["values"].reshape(trials, len(space.dimensions))
    params = [space.params_at(row) for row in values.tolist()]
    results |= {f"param_{name}": _parameter_column(params, name) for name in sorted(space.names)}
    results["params"] = params
    scores = table["scores"].reshape(trials, -1)
    results |= {f"split{fold}_test_score": column for fold, column in enumerate(scores.T)}
    converged = table["converged"].astype(bool)
    for name, flat in result.other_scores().items():
        flat[table["failed"] == 1] = np.nan if error_score is None else error_score
        results |= _other_metric(name, flat.reshape(trials, -1), converged)
    return results | {
        "mean_test_score": table["mean_score"],
        "std_test_score": scores.std(axis=1),
        "rank_test_score": _ranks(table["fitness"], ~np.isnan(table["mean_score"]), converged),
        "support": table["support"].reshape(trials, -1).view(bool),
        "fitness": table["fitness"],
        "abandoned": table["abandoned"].astype(bool),
        "converged": converged,
    }


def history(result: _core.SearchResult, results: dict[str, Any]) -> dict[str, NDArray[Any]]:
    generations = result.history
    best = np.array([generation.best_trial for generation in generations])
    return {
        "n_evals": np.array([generation.evaluations for generation in generations]),
        "seconds": np.array([generation.seconds for generation in generations]),
        "best_index": best,
        "best_score": results["mean_test_score"][best],
        "best_fitness": results["fitness"][best],
        "n_features": results["support"][best].sum(axis=1),
    }


def warn_of_trouble(result: _core.SearchResult, results: dict[str, Any]) -> None:
    if errors := Counter(result.errors()):
        causes = "".join(f"\n{count} x {error}" for error, count in errors.most_common(3))
        message = f"{errors.total()} fits failed, and got error_score.{causes}"
        warnings.warn(message, FitFailedWarning, stacklevel=3)
    if stopped := np.count_nonzero(~results["converged"]):
        message = (
            f"The solver stopped short of its tolerance for {stopped} candidates, which rank "
            "behind all that converged. Scale the features, raise max_iter, or search smaller C."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
