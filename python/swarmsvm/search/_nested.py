"""An honest estimate of how a search's model does on new data."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.utils import indexable

from swarmsvm import _checks, _matrices, _threads
from swarmsvm._matrices import Floats
from swarmsvm.search._configure import with_settled_columns
from swarmsvm.search._problem import Part, Problem, draw_splits, route
from swarmsvm.search._search import SwarmSearchCV


@dataclass(frozen=True, repr=False)
class NestedScore:
    """What `nested_score` found. The arrays and lists have an entry for each outer fold.

    Attributes
    ----------
    scores, untuned_scores : ndarray
        On the fold's held-out rows: of the search's model, and of the estimator as it was given
        (NaN if that cannot be fitted).
    searches : list of SwarmSearchCV
        Each was fitted without those rows.
    score, std, untuned_score, untuned_std : float
        Their means, and their standard deviations from fold to fold.
    search_score : float
        The mean `best_score_`, which is no estimate for new data.
    feature_frequency, feature_names : ndarray
        For each input column, the share of folds that chose it, and its name.
    """

    scores: Floats
    untuned_scores: Floats
    searches: list[SwarmSearchCV]

    @property
    def score(self) -> float:
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        return float(self.scores.std())

    @property
    def untuned_score(self) -> float:
        return float(self.untuned_scores.mean())

    @property
    def untuned_std(self) -> float:
        return float(self.untuned_scores.std())

    @property
    def search_score(self) -> float:
        return float(np.mean([search.best_score_ for search in self.searches]))

    @property
    def feature_frequency(self) -> Floats:
        shares: Floats = np.mean([search.support_ for search in self.searches], axis=0)
        return shares

    @property
    def feature_names(self) -> NDArray[np.object_]:
        return np.array(_matrices.input_names(self.searches[0]), dtype=object)

    def __repr__(self) -> str:
        lines = [
            f"Held-out score  {self.score:.4f} +/- {self.std:.4f} over {len(self.scores)} folds",
            f"Untuned         {self.untuned_score:.4f} +/- {self.untuned_std:.4f}",
            f"Search score    {self.search_score:.4f} (no estimate for new data)",
        ]
        if self.searches[0].select_features:
            shares = self.feature_frequency
            steady = self.feature_names[shares == 1].tolist()
            listed = ", ".join(steady[:10] + ["..."] * (len(steady) > 10)) or "none"
            lines.append(
                f"Features        {shares.sum():.1f} of {len(shares)}; in every fold: {listed}"
            )
        return "\n".join(lines)


def _fit_untuned(estimator: Any, fitted: Part) -> Any:
    """None if its own settings do not suit the data, which the search may well have cured."""
    X, y, params = fitted
    try:
        return clone(estimator).fit(X, y, **params)
    except ValueError as error:
        warnings.warn(
            f"The untuned estimator has no score: {error}", FitFailedWarning, stacklevel=3
        )
        return None


def _check_class_sizes(y: Any) -> None:
    labels, sizes = np.unique(y, return_counts=True)
    if sizes.min() < 3:
        raise ValueError(
            "Folds within folds need 3 rows or more of every class; class "
            f"{labels.tolist()[sizes.argmin()]!r} has {sizes.min()}. Drop or merge it."
        )


def nested_score(
    search: SwarmSearchCV,
    X: Any,
    y: Any = None,
    *,
    cv: Any = None,
    random_state: Any = 0,
    **params: Any,
) -> NestedScore:
    """Run the whole search inside an outer cross-validation, by the search's own metric.

    Parameters
    ----------
    search : SwarmSearchCV
        It is left as it is. Its copies ignore its `checkpoint`, which belongs to all the rows.
    X, y, **params
        As for its `fit`. `groups` reach the outer folds and the inner ones.
    cv : int, splitter or iterable, default=None
        The outer folds. None is 5 shuffled ones; stratified for a classifier. They, and a
        number of folds, keep `groups` whole.
    random_state : int, RandomState or None, default=0
        Draws those.
    """
    if not isinstance(search, SwarmSearchCV):
        _checks.refuse("search", search, "a SwarmSearchCV")
    if not search.refit:
        _checks.refuse("The search's refit", search.refit, "on, so that it has a model to score")
    if isinstance(search.cv, (list, tuple)) or hasattr(search.cv, "__next__"):
        raise ValueError(
            "The search's cv lists rows, which each outer fold renumbers. Use a splitter."
        )
    X, y = indexable(X, search._targets(y))
    if search.cv is None and is_classifier(search.estimator):
        _check_class_sizes(y)
    params = {name: value for name, value in params.items() if value is not None}
    fit_params, score_params, split_params = route(search, params)
    if "groups" in params:
        split_params = {"groups": params["groups"]}
    splits = draw_splits(
        cv, search.estimator, X, y, split_params, _checks.seed(random_state), max_repeats=1
    )
    searched = search.param_space if isinstance(search.param_space, Mapping) else ()
    scoring, estimator = search._scoring(), with_settled_columns(search.estimator, X, searched)
    problem = Problem(X, y, splits, fit_params, scoring.accepted(score_params))
    scores, searches = [], []
    for fold, (train, _) in enumerate(splits):
        fitted, (X_test, y_test, test_params) = problem.fold(fold, search)
        inner = clone(search).set_params(estimator=clone(estimator), checkpoint=None)
        searches.append(inner.fit(*fitted[:2], **problem.take(train, params)[2]))
        with _threads.limited(_threads.count(search.n_jobs)):
            models = inner.best_estimator_, _fit_untuned(estimator, fitted)
        scores.append(
            [np.nan if m is None else scoring(m, X_test, y_test, **test_params)[0] for m in models]
        )
    tuned_scores, untuned_scores = np.transpose(scores)
    return NestedScore(tuned_scores, untuned_scores, searches)
