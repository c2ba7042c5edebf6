"""The data of one search: its rows, folds, and the metadata for each consumer."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import is_classifier
from sklearn.model_selection import (
    GroupKFold,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    StratifiedGroupKFold,
    check_cv,
)
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.metadata_routing import process_routing

from swarmsvm.search._pipelines import steps_of

_DEFAULT_FOLDS = 5
#: Small data is split up to this many times, until about this many rows are scored. More folds buy
#: a better choice there, where more candidates do not.
_MAX_REPEATS = 3
_ROWS_TO_SCORE = 3000

#: Some rows of X, of y, and of the metadata that has a value per row.
Part = tuple[Any, Any, dict[str, Any]]


@dataclass(frozen=True)
class Problem:
    X: Any
    y: Any
    splits: list[tuple[NDArray[np.intp], NDArray[np.intp]]]
    fit_params: dict[str, Any]
    score_params: dict[str, Any]

    @property
    def shape(self) -> tuple[int, int]:
        """Input without columns, such as a list of texts, counts as one column."""
        shape = getattr(self.X, "shape", None) or np.shape(np.asarray(self.X, dtype=object))
        return shape[0], shape[1] if len(shape) > 1 else 1

    def take(self, rows: NDArray[np.intp], params: dict[str, Any]) -> Part:
        def part(value: Any) -> Any:
            is_by_row = hasattr(value, "__len__") and np.shape(value)[:1] == self.shape[:1]
            return _safe_indexing(value, rows) if is_by_row else value

        y = None if self.y is None else _safe_indexing(self.y, rows)
        return _safe_indexing(self.X, rows), y, {name: part(v) for name, v in params.items()}

    def fold(self, fold: int, estimator: Any) -> tuple[Part, Part]:
        """Return what is fitted, with `fit_params`, and what is scored, with `score_params`."""
        train, test = self.splits[fold]
        parts = self.take(train, self.fit_params), self.take(test, self.score_params)
        if not get_tags(estimator).input_tags.pairwise:
            return parts
        fitted, scored = ((_safe_indexing(X, train, axis=1), y, params) for X, y, params in parts)
        return fitted, scored

    def outcomes(self, estimator: Any) -> tuple[Any, Any, Any]:
        """Return a classifier's classes and labels, or a regressor's targets; None for the rest."""
        if is_classifier(estimator):
            return *np.unique(self.y, return_inverse=True), None
        return None, None, np.asarray(self.y, dtype=np.float64)


def is_routing() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def name_weights(estimator: Any, params: dict[str, Any]) -> dict[str, Any]:
    """Address `sample_weight` to the final step."""
    prefix = steps_of(estimator)[-1][0]
    return {prefix * (name == "sample_weight") + name: value for name, value in params.items()}


def route(search: Any, params: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    """Split the metadata of `fit` into that for the estimator, the scorer and the splitter."""
    if is_routing():
        routed = process_routing(search, "fit", **params)
        return dict(routed.estimator.fit), dict(routed.scorer.score), dict(routed.splitter.split)
    fit_params = {name: value for name, value in params.items() if value is not None}
    split_params = {"groups": fit_params.pop("groups")} if "groups" in fit_params else {}
    score_params = {name: value for name, value in fit_params.items() if name == "sample_weight"}
    return name_weights(search.estimator, fit_params), score_params, split_params


def _default_splitter(y: Any, groups: Any, classifies: bool, repeats: int, seed: int) -> Any:
    folds = _DEFAULT_FOLDS
    if classifies:
        labels, sizes = np.unique(y, return_counts=True)
        if sizes.min() < 2:
            raise ValueError(
                "Cross-validation needs 2 rows or more of every class; class "
                f"{labels.tolist()[sizes.argmin()]!r} has 1 sample. Drop or merge it, or pass cv."
            )
        folds = min(folds, sizes.min())
    if groups is None:
        repeated = RepeatedStratifiedKFold if classifies else RepeatedKFold
        return repeated(n_splits=folds, n_repeats=repeats, random_state=seed)
    folds = max(2, min(folds, len(np.unique(groups))))
    splitter = StratifiedGroupKFold if classifies else GroupKFold
    return splitter(folds, shuffle=True, random_state=seed)


def draw_splits(
    cv: Any,
    estimator: Any,
    X: Any,
    y: Any,
    split_params: dict[str, Any],
    seed: int,
    max_repeats: int = _MAX_REPEATS,
) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Draw the folds once, for all candidates, as row numbers."""
    classifies = is_classifier(estimator)
    rows = np.arange(X.shape[0] if hasattr(X, "shape") else len(X))
    if cv is None:
        repeats = min(max(_ROWS_TO_SCORE // max(len(rows), 1), 1), max_repeats)
        cv = _default_splitter(y, split_params.get("groups"), classifies, repeats, seed)
    elif isinstance(cv, Integral) and split_params.get("groups") is not None:
        # scikit-learn would ignore the groups, and score rows whose group was trained on.
        stratifies = classifies and np.ndim(y) == 1
        cv = (StratifiedGroupKFold if stratifies else GroupKFold)(cv)
    splits = check_cv(cv, y, classifier=classifies).split(X, y, **split_params)
    return [(rows[train], rows[test]) for train, test in splits]
