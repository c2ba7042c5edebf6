"""Feature selection from the weights of a linear model."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted

from swarmsvm import _checks, _core, _matrices
from swarmsvm._encoder import TableEncoder
from swarmsvm._matrices import Floats
from swarmsvm.search._pipelines import steps_of
from swarmsvm.search._problem import is_routing, name_weights


def _weight_scores(model: Any) -> Floats:
    """The sum of |w| / ||w|| over the weight vectors, for each column that `model` takes."""
    if hasattr(model, "best_estimator_"):
        return _weight_scores(model.best_estimator_)
    *steps, (_, final) = steps_of(model)
    if steps:
        scores = _weight_scores(final)
        for _, step in reversed(steps):
            scores = _input_scores(step, scores)
        return scores
    if final is not model:
        return _weight_scores(final)
    if not hasattr(model, "coef_"):
        raise ValueError(
            f"estimator must end in a linear model, which has coef_; got {model!r}. Pass "
            "kernel='linear'."
        )
    weights = sparse.csr_array(model.coef_.reshape(-1, model.coef_.shape[-1]))
    return _core.weight_scores(_matrices.for_core(weights))


def _input_scores(step: Any, scores: Floats) -> Floats:
    """Pass the scores of a step's output columns to its input columns."""
    if isinstance(step, TableEncoder):
        sources = [source for source, _ in step._preprocessor.origins]
    else:
        names = _matrices.input_names(step)
        position = {name: column for column, name in enumerate(names)}
        outputs = (
            step.get_feature_names_out(names) if hasattr(step, "get_feature_names_out") else names
        )
        if len(outputs) != len(scores) or not set(outputs) <= set(position):
            raise ValueError(
                f"{type(step).__name__} makes new columns, whose weights say nothing about one "
                "input column. Put it before the selector."
            )
        sources = [position[name] for name in outputs]
    return np.bincount(sources, scores, step.n_features_in_).astype(np.float64)


class WeightShareSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the fewest features that hold a share of a linear model's weight.

    A feature's score is the sum of `|w_j| / ||w||` over the model's weight vectors. With a linear
    `TwinSVC` this is LFTWSVM. The scores depend on the features' scales, so scale them first.

    Parameters
    ----------
    estimator : estimator
        A model with `coef_`, such as a linear `TwinSVC` or `SVC`. It may follow scalers, imputers
        or a `TableEncoder` in a pipeline, and a search may be around it.
    threshold : float, default=0.9
        The share of the summed scores to keep, above 0 and at most 1. 1 keeps every feature.

    Attributes
    ----------
    estimator_ : estimator
        The fitted copy.
    scores_ : ndarray
        One for each input column.
    support_ : ndarray of bool
        The kept columns.
    """

    def __init__(self, estimator: Any, threshold: float = 0.9) -> None:
        self.estimator = estimator
        self.threshold = threshold

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit the estimator, with `params`, and score the features."""
        if not 0 < _checks.number("threshold", self.threshold) <= 1:
            _checks.refuse("threshold", self.threshold, "above 0 and at most 1")
        if is_routing():
            params = process_routing(self, "fit", **params).estimator.fit
        else:
            params = name_weights(self.estimator, params)
        model = clone(self.estimator).fit(X, y, **params)
        scores = _weight_scores(model)
        kept = _core.features_with_share(scores, float(self.threshold))
        _matrices.remember_columns(self, X)
        self.estimator_, self.scores_ = model, scores
        self.support_ = np.isin(np.arange(len(scores)), kept)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def get_metadata_routing(self) -> MetadataRouter:
        """Route metadata to the estimator."""
        return MetadataRouter(owner=type(self).__name__).add(
            estimator=self.estimator, method_mapping=MethodMapping().add(caller="fit", callee="fit")
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        first = get_tags(steps_of(self.estimator)[0][1]).input_tags
        tags.input_tags.sparse = get_tags(self.estimator).input_tags.sparse
        tags.input_tags.allow_nan = first.allow_nan
        tags.target_tags.required = True
        return tags
