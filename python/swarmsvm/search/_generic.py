"""Scoring candidates in Python, for the estimators and scorers that the core does not know."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.utils.parallel import Parallel, delayed

from swarmsvm import _checks, _core, _tables, _threads
from swarmsvm._classifier import CoreClassifier
from swarmsvm._encoder import TableEncoder
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm.search._configure import configure, with_settled_columns
from swarmsvm.search._pipelines import steps_of
from swarmsvm.search._problem import Problem, is_routing
from swarmsvm.search._scoring import Scoring
from swarmsvm.search._space import ParameterSpace
from swarmsvm.svm._base import BaseSVM

Scorer = Callable[[list[_core.Candidate]], list[list[_core.FoldScore]]]


def check_rankable(estimator: Any, problem: Problem) -> None:
    if not (is_classifier(estimator) or is_regressor(estimator)) or sparse.issparse(problem.X):
        raise ValueError(
            "select_features=True ranks the features of a dense table for a classifier or "
            "regressor. For sparse input or anything else, use select_features='free'."
        )


def describe(estimator: Any, problem: Problem, selection: _core.Selection) -> _core.SearchData:
    """The core reads the table and the labels only to rank features."""
    table, labels, targets, plan, weights = None, None, None, _core.Preprocessing(), None
    if selection is _core.Selection.ranked:
        prefix, _ = steps_of(estimator)[-1]
        first = steps_of(estimator)[0][1]
        if isinstance(first, WeightedNB):  # To it, a gap is no category.
            categories, table = first._encode(_tables.as_table(problem.X))
            plan.categorical = _tables.categorical_columns(categories)
        else:
            encoder = first if isinstance(first, TableEncoder) else TableEncoder()
            _, table, plan = encoder._prepare(_tables.as_table(problem.X))
        _, labels, targets = problem.outcomes(estimator)
        given = problem.fit_params.get(
            f"{prefix}sample_weight", problem.fit_params.get("sample_weight")
        )
        weights = _checks.row_weights(given, len(table))
    return _core.SearchData(
        table, problem.shape, labels, targets, problem.splits, weights, None, plan
    )


def fit_params_for(model: Any, estimator: Any, params: dict[str, Any]) -> dict[str, Any]:
    """Rename the metadata of a bare estimator that a mask has put into a pipeline."""
    if is_routing() or type(model) is type(estimator):
        return params
    return {f"{model.steps[-1][0]}__{name}": value for name, value in params.items()}


def _score_fold(
    model: Any, estimator: Any, scorer: Scoring, problem: Problem, fold: int, raises: bool
) -> tuple[float, float, float, bool, str, dict[str, float]]:
    (X_train, y_train, fit_params), (X_test, y_test, score_params) = problem.fold(fold, estimator)
    started = time.perf_counter()
    try:
        with _threads.limited(1):
            model.fit(X_train, y_train, **fit_params_for(model, estimator, fit_params))
            fitted = time.perf_counter()
            score, named = scorer(model, X_test, y_test, **score_params)
    except Exception as error:
        if raises:
            raise
        return np.nan, np.nan, np.nan, True, f"{type(error).__name__}: {error}", {}
    converged = getattr(steps_of(model)[-1][1], "fit_status_", 0) == 0
    return score, fitted - started, time.perf_counter() - fitted, converged, "", named


def make_scorer(
    estimator: Any,
    scorer: Scoring,
    space: ParameterSpace,
    problem: Problem,
    options: _core.SearchOptions,
    threads: int,
) -> Scorer:
    folds = len(problem.splits)
    estimator = with_settled_columns(estimator, problem.X, space.dimensions)
    selects = options.selection is not _core.Selection.none
    raises = options.error_score is None
    # Our own fits release the GIL, so threads serve them without copying the data.
    prefer = (
        "threads" if isinstance(steps_of(estimator)[-1][1], (BaseSVM, CoreClassifier)) else None
    )
    parallel = Parallel(n_jobs=threads or _core.available_threads(), prefer=prefer)

    def model_of(candidate: _core.Candidate, fold: int) -> Any:
        support = candidate.mask_of(fold).astype(bool) if selects else None
        return configure(estimator, space.params_at(candidate.values), support, problem.X)

    def score(candidates: list[_core.Candidate]) -> list[list[_core.FoldScore]]:
        outcomes = parallel(
            delayed(_score_fold)(
                model_of(candidate, fold), estimator, scorer, problem, fold, raises
            )
            for candidate in candidates
            for fold in range(folds)
        )
        scores = [_core.FoldScore(*outcome) for outcome in outcomes]
        return [scores[first : first + folds] for first in range(0, len(scores), folds)]

    return score
