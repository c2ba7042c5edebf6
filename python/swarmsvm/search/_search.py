"""SwarmSearchCV."""

import os
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import GroupKFold
from sklearn.utils import Tags, TransformerTags, assert_all_finite, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from swarmsvm import _checks, _core, _tables, _threads
from swarmsvm.optimize._methods import Grid, Optimizer, as_budget, as_optimizer
from swarmsvm.search import _generic, _results
from swarmsvm.search._checkpoint import Checkpoint
from swarmsvm.search._columns import as_columns
from swarmsvm.search._configure import check_maskable, configure
from swarmsvm.search._evaluation import Evaluation
from swarmsvm.search._fingerprint import captured_values, digest
from swarmsvm.search._pipelines import steps_of
from swarmsvm.search._problem import Problem, draw_splits, is_routing, route
from swarmsvm.search._run import dask_client, run_search
from swarmsvm.search._scoring import Scoring
from swarmsvm.search._space import ParameterSpace

#: With select_features=True, enough to prefer the shorter of two subsets that score alike.
_RANKED_PENALTY = 0.01


def _best_estimator_has(method: str) -> Callable[["SwarmSearchCV"], bool]:
    def check(search: "SwarmSearchCV") -> bool:
        if not search.refit:
            raise AttributeError(f"{method} needs refit=True.")
        return bool(getattr(getattr(search, "best_estimator_", search.estimator), method))

    return check


class SwarmSearchCV(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Tune an estimator, select its features, or both, by a swarm over cross-validation.

    `best_score_` is a search score: the best of many tries on the same folds, and so too high as an
    estimate for new data. Quote a score from rows that the search never saw, as `nested_score`
    gives.

    Parameters
    ----------
    estimator : estimator
        A swarmsvm SVM, alone or after per-column scalers, imputers or a `TableEncoder`, is
        searched entirely in C++, as are the features of a `WeightedNB`. Any other is fitted in
        Python.
    param_space : dict, default=None
        Parameter names to lists, `scipy.stats` distributions or `swarmsvm.optimize` ranges. None
        picks ranges for a swarmsvm model, and `{}` searches features only.
    select_features : bool or "free", default=False
        True searches rankings of the features and how many to keep. "free" searches a bit per
        feature, which overfits the folds.
    feature_penalty : float, default=None
        The fitness is `(1 - penalty) * score + penalty * the share of features left out`. None is
        0.01 when features are selected, except in a grid, and else 0.
    max_features : int, default=None
        No candidate has more features.
    optimizer : str or Optimizer, default="bat"
        "bat", "taboo_bat", "pso", "qpso", "fish", "genetic", "random" or "grid".
    max_evals, max_time, patience : int, float, int or None, default=120, None, 8
        Stop after this many candidates, seconds, or generations without gain. A grid ignores the
        first and the last.
    scoring : str, callable, list or dict, default=None
        As in scikit-learn. Of several metrics, the one that `refit` names steers the search; if
        that is False or a callable, the first does.
    cv : int, splitter or iterable, default=None
        None is 5 shuffled, stratified folds, or fewer if a class is smaller. They are drawn three
        times for up to 1,000 rows and twice for up to 1,500; or once, by group, with `groups`.
        An integer is that many unshuffled folds, also by group with `groups`.
    refit : bool, str or callable, default=True
        Fit the best candidate on all rows. A callable picks it from `cv_results_`.
    error_score : "raise" or float, default=nan
        The score of a fit that fails.
    n_jobs : int or None, default=None
        Threads. None and -1 use every available core. It never changes the result.
    max_memory : float, default=2048
        Megabytes of working memory for all threads of a native search together.
    callback : callable, default=None
        Gets a `swarmsvm.search.Progress` after each generation, and returns True to stop.
    checkpoint : path, default=None
        A file that keeps the scores so far. A search with the same data, settings and seed goes on
        from it, and may have another budget. Any other is refused.
    verbose : int, default=0
        0 shows a progress bar on long searches in a terminal or notebook, 1 always, and -1 never.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    best_params_, best_score_, best_index_, best_estimator_, scorer_, n_splits_, refit_time_
        As in `RandomizedSearchCV`. `best_estimator_` takes all the input columns.
    support_ : ndarray of bool
        The chosen input columns.
    cv_results_ : dict
        As in scikit-learn, plus `support`, `fitness`, `abandoned` and `converged`.
    history_ : dict
        `n_evals`, `seconds`, `best_index`, `best_score`, `best_fitness` and `n_features`, after
        each generation.
    evaluator_ : {"native", "python"}
        Where the candidates were fitted.
    backend_ : {"local", "dask"}
        On which machines.
    """

    def __init__(
        self,
        estimator: Any,
        param_space: Any = None,
        *,
        select_features: bool | str = False,
        feature_penalty: float | None = None,
        max_features: int | None = None,
        optimizer: str | Optimizer = "bat",
        max_evals: int | None = 120,
        max_time: float | None = None,
        patience: int | None = 8,
        scoring: Any = None,
        cv: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        error_score: float | str = np.nan,
        n_jobs: int | None = None,
        max_memory: float = 2048,
        callback: Callable[[_results.Progress], bool | None] | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.param_space = param_space
        self.select_features = select_features
        self.feature_penalty = feature_penalty
        self.max_features = max_features
        self.optimizer = optimizer
        self.max_evals = max_evals
        self.max_time = max_time
        self.patience = patience
        self.scoring = scoring
        self.cv = cv
        self.refit = refit
        self.error_score = error_score
        self.n_jobs = n_jobs
        self.max_memory = max_memory
        self.callback = callback
        self.checkpoint = checkpoint
        self.verbose = verbose
        self.random_state = random_state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before a parameter existed gets its default."""
        super().__setstate__({"checkpoint": None, **state})

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Run the search, and refit its best candidate.

        `groups` goes to the splitter, `sample_weight` to the final step and the scorer, and other
        `params` to the estimator. With metadata routing on, the requests decide instead.
        """
        options = self._options()
        selects = options.selection is not _core.Selection.none
        if selects:
            check_maskable(self.estimator)
        is_matrix = isinstance(X, np.ndarray) and X.ndim == 2
        X, y = indexable(as_columns(X) if selects or is_matrix else X, self._targets(y))
        scoring = self._scoring()
        checkpoint = self._open_checkpoint(options)
        fit_params, score_params, split_params = route(self, params)
        score_params = scoring.accepted(score_params)
        splits = draw_splits(self.cv, self.estimator, X, y, split_params, options.seed)
        problem = Problem(X, y, splits, fit_params, score_params)
        space = ParameterSpace(self.param_space, self.estimator, self._is_grid(), X, y)
        max_memory = _checks.number("max_memory", self.max_memory)
        evaluation = Evaluation(
            self.estimator,
            scoring,
            space,
            problem,
            options.selection.name,
            options.error_score,
            max_memory,
        )
        threads, verbose = (
            _threads.count(self.n_jobs),
            _checks.integer("verbose", self.verbose, -1),
        )
        if checkpoint is not None:
            checkpoint.claim(options.seed, self._digests(evaluation, options))
        result, evaluator = run_search(
            evaluation, options, threads, checkpoint, self.callback, verbose
        )

        results = _results.cv_results(result, space, options.error_score)
        if isinstance(self.refit, str) and f"mean_test_{self.refit}" not in results:
            _checks.refuse("refit", self.refit, "True, False, a callable or one of several metrics")
        _results.warn_of_trouble(result, results)
        best = result.best_trial
        if callable(self.refit):
            best = _checks.integer(
                "The index from refit", self.refit(results), 0, len(results["params"]) - 1
            )
        support = results["support"][best].copy()
        if self.refit:
            self._refit(results["params"][best], support if selects else None, problem)
        elif hasattr(self, "best_estimator_"):  # That of an earlier fit.
            del self.best_estimator_, self.refit_time_
        validate_data(self, X, skip_check_array=True)
        self.cv_results_, self.history_ = results, _results.history(result, results)
        self.best_index_, self.best_params_, self.support_ = best, results["params"][best], support
        self.best_score_ = float(results["mean_test_score"][best])
        self.scorer_, self.n_splits_, self.evaluator_ = scoring.scorer, len(splits), evaluator
        self.backend_ = "local" if dask_client() is None else "dask"
        return self

    def _is_grid(self) -> bool:
        return isinstance(as_optimizer(self.optimizer), Grid)

    def _targets(self, y: Any) -> Any:
        if get_tags(self.estimator).estimator_type not in ("classifier", "regressor"):
            return y
        if y is None:
            raise ValueError("SwarmSearchCV requires y to be passed, but the target y is None.")
        targets = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        if not get_tags(self.estimator).target_tags.multi_output:
            targets = column_or_1d(targets, warn=True)
        if is_classifier(self.estimator):
            check_classification_targets(targets)
        return targets

    def _scoring(self) -> Scoring:
        return Scoring(self.estimator, self.scoring, self.refit)

    def _open_checkpoint(self, options: _core.SearchOptions) -> Checkpoint | None:
        """Without a `random_state`, the search takes the seed of the one that it resumes."""
        if self.checkpoint is None:
            return None
        if not isinstance(self.checkpoint, (str, os.PathLike)):
            _checks.refuse("checkpoint", self.checkpoint, "None or the path of a file")
        checkpoint = Checkpoint(self.checkpoint)
        if self.random_state is None and checkpoint.seed is not None:
            options.seed = checkpoint.seed
        return checkpoint

    def _digests(self, evaluation: Evaluation, options: _core.SearchOptions) -> dict[str, str]:
        """Of all that the scores and the course of the search depend on, but for its budget."""
        problem, scoring = evaluation.problem, evaluation.scoring
        dimensions = evaluation.space.dimensions
        choices = (c for d in dimensions.values() for c in getattr(d, "choices", ()))
        settings = {
            "data": [problem.X, problem.y, problem.fit_params, problem.score_params],
            "folds": problem.splits,
            "estimator": self.estimator,
            "param_space": dimensions,
            "scoring": [
                scoring.named,
                scoring.leading,
                isinstance(self.refit, str) and self.refit,
                options.error_score,
            ],
            "optimizer": as_optimizer(self.optimizer),
            "feature selection": [evaluation.selection, options.feature_penalty, self.max_features],
            "column types": _tables.typed_categorical(problem.X),
            "values that its functions read": captured_values(
                [scoring.leading, scoring.named, self.estimator.get_params(), *choices]
            ),
        }
        return {name: digest(value) for name, value in settings.items()}

    def _options(self) -> _core.SearchOptions:
        options = _core.SearchOptions()
        if isinstance(self.select_features, str) and self.select_features == "free":
            options.selection = _core.Selection.free
        elif not isinstance(self.select_features, (bool, np.bool_)):
            _checks.refuse("select_features", self.select_features, "False, True or 'free'")
        elif self.select_features:
            options.selection = _core.Selection.ranked
        if self.feature_penalty is not None:
            options.feature_penalty = _checks.number("feature_penalty", self.feature_penalty)
        elif self.select_features and not self._is_grid():
            options.feature_penalty = _RANKED_PENALTY
        if self.max_features is not None:
            options.max_features = _checks.integer("max_features", self.max_features, 1)
        options.method = as_optimizer(self.optimizer)._method()
        options.budget = as_budget(self.max_evals, self.max_time, self.patience)
        raises = isinstance(self.error_score, str) and self.error_score == "raise"
        options.error_score = None if raises else _checks.number("error_score", self.error_score)
        if not callable(self.refit) and not isinstance(self.refit, str):
            _checks.flag("refit", self.refit)
        if self.callback is not None and not callable(self.callback):
            _checks.refuse("callback", self.callback, "None or a callable")
        options.seed = _checks.seed(self.random_state)
        return options

    def _refit(
        self, params: dict[str, Any], support: NDArray[np.bool_] | None, problem: Problem
    ) -> None:
        model = configure(self.estimator, params, support, problem.X)
        fit_params = _generic.fit_params_for(model, self.estimator, problem.fit_params)
        started = time.perf_counter()
        with _threads.limited(_threads.count(self.n_jobs)):
            self.best_estimator_ = model.fit(problem.X, problem.y, **fit_params)
        self.refit_time_ = time.perf_counter() - started

    def _best(self) -> Any:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    def _call(self, method: str, X: Any) -> Any:
        best = self._best()
        # The estimator cannot refuse what is in the columns that it does not get.
        if isinstance(X, np.ndarray) and not self.support_.all():
            assert_all_finite(X, allow_nan=get_tags(self).input_tags.allow_nan, input_name="X")
        return getattr(best, method)(X)

    @available_if(_best_estimator_has("predict"))
    def predict(self, X: Any) -> Any:
        """Call `predict` of the best estimator, on all the input columns."""
        return self._call("predict", X)

    @available_if(_best_estimator_has("decision_function"))
    def decision_function(self, X: Any) -> Any:
        """Call `decision_function` of the best estimator."""
        return self._call("decision_function", X)

    @available_if(_best_estimator_has("predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        """Call `predict_proba` of the best estimator."""
        return self._call("predict_proba", X)

    @available_if(_best_estimator_has("predict_log_proba"))
    def predict_log_proba(self, X: Any) -> Any:
        """Call `predict_log_proba` of the best estimator."""
        return self._call("predict_log_proba", X)

    @available_if(_best_estimator_has("fit"))
    def score(self, X: Any, y: Any = None, **params: Any) -> float:
        """Score the best estimator by the search's metric."""
        best = self._best()
        if is_routing():
            params = process_routing(self, "score", **params).scorer.score
        return self._scoring()(best, X, y, **params)[0]

    @property
    def classes_(self) -> Any:
        return self._best().classes_

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        support: NDArray[np.bool_] = self.support_
        return support

    def get_metadata_routing(self) -> MetadataRouter:
        """Route metadata to the estimator, the scorer and the splitter."""
        # The default splitter takes groups if it is given any.
        splitter = GroupKFold() if self.cv is None else self.cv
        to_scorer = (
            MethodMapping().add(caller="fit", callee="score").add(caller="score", callee="score")
        )
        return (
            MetadataRouter(owner=type(self).__name__)
            .add(
                estimator=self.estimator,
                method_mapping=MethodMapping().add(caller="fit", callee="fit"),
            )
            .add(scorer=self._scoring().scorer, method_mapping=to_scorer)
            .add(
                splitter=splitter, method_mapping=MethodMapping().add(caller="fit", callee="split")
            )
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = deepcopy(get_tags(self.estimator))
        tags.estimator_type = inner.estimator_type
        tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        tags.target_tags.required = inner.estimator_type in ("classifier", "regressor")
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.input_tags.pairwise = inner.input_tags.pairwise
        tags.input_tags.sparse = inner.input_tags.sparse and self.select_features is not True
        tags.target_tags.multi_output = inner.target_tags.multi_output
        tags.input_tags.allow_nan = get_tags(steps_of(self.estimator)[0][1]).input_tags.allow_nan
        return tags
