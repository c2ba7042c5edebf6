"""Pictures of a search. Each function draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from swarmsvm import _checks, _matrices
from swarmsvm.search import NestedScore, SwarmSearchCV

try:
    from matplotlib import pyplot, ticker
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('Plots need matplotlib: pip install "swarmsvm[plot]"') from error

__all__ = ["convergence", "feature_count", "feature_frequency", "landscape"]

_SCORE = "Search score"
_BEST: dict[str, Any] = {
    "marker": "*",
    "s": 260,
    "c": "crimson",
    "edgecolors": "white",
    "zorder": 3,
    "label": "chosen",
}


def _axes(ax: Any, **figure: Any) -> Any:
    return pyplot.subplots(layout="constrained", **figure)[1] if ax is None else ax


def _plain(name: str) -> str:
    """A pair of dollar signs would turn a name into a formula."""
    return name.replace("$", r"\$")


def _results(search: SwarmSearchCV) -> dict[str, Any]:
    check_is_fitted(search, "cv_results_")
    return search.cv_results_


def _focus(scores: Any) -> float:
    """A lower end for a scale, which keeps a few hopeless candidates from flattening the rest."""
    return float(np.nanpercentile(scores, 15))


def _scatter_scores(ax: Any, positions: Any, scores: Any) -> None:
    ax.scatter(positions, scores, s=14, alpha=0.4, linewidths=0, label="candidates scored in full")
    low, high = _focus(scores), float(np.nanmax(scores))
    if high > low:
        ax.set_ylim(low - (high - low) / 2, high + (high - low) / 5)


def convergence(search: SwarmSearchCV, *, ax: Any = None) -> Any:
    """The score of each candidate in turn, and of the best one after each generation."""
    scores, ax = _results(search)["mean_test_score"], _axes(ax)
    _scatter_scores(ax, np.arange(1, len(scores) + 1), scores)
    history = search.history_
    ax.step(
        history["n_evals"],
        history["best_score"],
        ".-",
        where="post",
        c="crimson",
        label="best so far",
    )
    ax.set(xlabel="Candidates", ylabel=_SCORE)
    ax.legend(loc="lower right")
    return ax


def _parameter(search: SwarmSearchCV, name: str) -> Any:
    """Its values, by its full name or that within its step."""
    results = _results(search)
    searched = [key.removeprefix("param_") for key in results if key.startswith("param_")]
    matches = [full for full in searched if name in (full, full.rpartition("__")[2])]
    if len(matches) != 1:
        _checks.refuse("x and y", name, f"two of the searched parameters {searched}")
    values = [params.get(matches[0]) for params in results["params"]]
    return np.array([value if isinstance(value, Real) else np.nan for value in values], float)


def landscape(search: SwarmSearchCV, x: str = "C", y: str = "gamma", *, ax: Any = None) -> Any:
    """The candidates by two numeric parameters, coloured by score, with the better ones on top."""
    across, up = _parameter(search, x), _parameter(search, y)
    scores, ax = _results(search)["mean_test_score"], _axes(ax)
    unscored = np.isnan(scores)
    if unscored.any():
        ax.scatter(
            across[unscored],
            up[unscored],
            marker="x",
            s=16,
            c="silver",
            label="abandoned or failed",
        )
    order = np.argsort(scores)[: np.count_nonzero(~unscored)]
    dots = ax.scatter(across[order], up[order], c=scores[order], s=70, vmin=_focus(scores))
    ax.scatter(across[search.best_index_], up[search.best_index_], **_BEST)
    ax.figure.colorbar(dots, ax=ax, label=_SCORE, extend="min")
    for values, set_scale in ((across, ax.set_xscale), (up, ax.set_yscale)):
        set_scale("log" if 0 < 20 * np.nanmin(values) < np.nanmax(values) else "linear")
    ax.set(xlabel=_plain(x), ylabel=_plain(y))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def feature_frequency(result: NestedScore | SwarmSearchCV, *, top: int = 30, ax: Any = None) -> Any:
    """How often the `top` features were chosen: by outer folds, or by the best candidates."""
    names: Sequence[str]
    if isinstance(result, NestedScore):
        shares, names = result.feature_frequency, result.feature_names.tolist()
        label = f"Share of the {len(result.scores)} outer folds that chose it"
    else:
        results = _results(result)
        best = np.argsort(results["rank_test_score"], kind="stable")
        best = best[: max(len(best) // 5, 1)]
        shares = results["support"][best].mean(axis=0)
        names = _matrices.input_names(result)
        label = f"Share of the {len(best)} best candidates that use it"
    shown = np.argsort(-shares, kind="stable")[: _checks.integer("top", top, 1)]
    ax = _axes(ax, figsize=(6.4, 1.2 + 0.22 * len(shown)))
    ax.barh(np.arange(len(shown)), shares[shown], tick_label=[_plain(names[c]) for c in shown])
    ax.set(xlabel=label, xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6))
    ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    return ax


def feature_count(search: SwarmSearchCV, *, ax: Any = None) -> Any:
    """The score of each candidate by its number of features, and the best with at most so many."""
    results, ax = _results(search), _axes(ax)
    counts, scores = results["support"].sum(axis=1), results["mean_test_score"]
    _scatter_scores(ax, counts, scores)
    order = np.lexsort((-scores, counts))
    ax.step(
        counts[order],
        np.fmax.accumulate(scores[order]),
        where="post",
        c="dimgray",
        label="best with at most so many",
    )
    ax.scatter(counts[search.best_index_], search.best_score_, **_BEST)
    ax.set(xlabel="Features", ylabel=_SCORE)
    if counts.max() > 100:
        ax.set_xscale("log")
    else:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    ax.legend(loc="lower right")
    return ax
