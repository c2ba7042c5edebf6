"""Applying a feature mask before an estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmsvm import _tables
from swarmsvm._encoder import TableEncoder
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm.search._pipelines import steps_of

#: The steps whose own lists of columns a mask can be applied to.
TABLE_READERS = (TableEncoder, WeightedNB)


def as_columns(X: Any) -> Any:
    """Return X in a form whose columns can be indexed, with their types kept."""
    return X.tocsr() if sparse.issparse(X) else _tables.as_table(X)


class ColumnSelector(TransformerMixin, BaseEstimator):
    """Keep the columns that a boolean mask marks. A data frame stays a data frame.

    It is the first step of `best_estimator_` in a search that selects features.
    """

    def __init__(self, support: ArrayLike | None = None) -> None:
        self.support = support

    def fit(self, X: Any, y: object = None) -> Self:
        """Record the columns of X."""
        width = validate_data(self, as_columns(X), skip_check_array=True).shape[1]
        support = np.ones(width, bool) if self.support is None else np.asarray(self.support)
        if support.shape != (width,) or support.dtype != bool:
            raise ValueError(f"support must be {width} booleans, one per column; got {support!r}.")
        self.support_ = support
        return self

    def transform(self, X: Any) -> Any:
        """Return the marked columns."""
        check_is_fitted(self)
        table = validate_data(self, as_columns(X), skip_check_array=True, reset=False)
        return _safe_indexing(table, np.flatnonzero(self.support_), axis=1)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the marked columns."""
        names: NDArray[np.object_] = OneToOneFeatureMixin.get_feature_names_out(
            self, input_features
        )
        return names[self.support_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def _addresses_columns(step: Any) -> bool:
    if isinstance(step, ColumnTransformer):
        return not all(callable(columns) for _, _, columns in step.transformers)
    named = getattr(step, "categorical_features", None)
    return named is not None and not isinstance(named, str)


def check_maskable(estimator: Any) -> None:
    """Refuse an estimator whose column numbers or names a mask would make wrong."""
    first = steps_of(estimator)[0][1]
    for part in [estimator, *estimator.get_params().values()]:
        if _addresses_columns(part) and not (part is first and isinstance(part, TABLE_READERS)):
            raise ValueError(
                "select_features drops columns before the estimator, but its "
                f"{type(part).__name__} lists columns itself. Use swarmsvm.TableEncoder as the "
                "first step, pick columns by type with make_column_selector, or put that step in "
                "a pipeline before the search."
            )


def configure(
    estimator: Any, params: dict[str, Any], support: NDArray[np.bool_] | None, X: Any
) -> Any:
    """Return an unfitted copy with these parameters, which takes all columns and uses `support`."""
    model = clone(estimator).set_params(**clone(params, safe=False))
    if support is None:
        return model
    first = steps_of(model)[0][1]
    if isinstance(first, TABLE_READERS) and first.categorical_features is not None:
        named = _tables.named_columns(first.categorical_features, X)
        first.categorical_features = np.flatnonzero(named[support]).tolist()
    if isinstance(first, WeightedNB) and np.shape(first.weights) == support.shape:
        first.weights = np.asarray(first.weights)[support]
    if type(model) is not Pipeline:
        model = Pipeline([("estimator", model)])
    model.steps = [("swarm_selection", ColumnSelector(support)), *model.steps]
    return model
