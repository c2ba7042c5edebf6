"""ColumnSelector."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmsvm import _tables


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
