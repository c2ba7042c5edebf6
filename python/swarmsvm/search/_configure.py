"""The estimator that a search fits: with a candidate's parameters, and behind its mask."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from swarmsvm import _tables
from swarmsvm._encoder import TableEncoder
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm.search._columns import ColumnSelector
from swarmsvm.search._pipelines import steps_of

#: The steps whose own lists of columns a mask can be applied to.
TABLE_READERS = (TableEncoder, WeightedNB)


def _addresses_columns(step: Any) -> bool:
    if isinstance(step, ColumnTransformer):
        return not all(callable(columns) for _, _, columns in step.transformers)
    named = getattr(step, "categorical_features", None)
    return named is not None and not isinstance(named, str)


def check_maskable(estimator: Any) -> None:
    """Refuse an estimator whose column numbers or names a mask would make wrong."""
    if get_tags(estimator).input_tags.pairwise:
        raise ValueError("select_features needs features, and a precomputed kernel has none.")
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


def with_settled_columns(estimator: Any, X: Any, searched: Iterable[str]) -> Any:
    """A copy that knows which columns have text, as a fold may lack their only such cell."""
    prefix, first = steps_of(estimator)[0]
    if not isinstance(first, TABLE_READERS) or sparse.issparse(X):
        return estimator
    # A candidate that has other gaps, or another first step, has other kinds of columns.
    if any(f"{prefix}missing_values__".startswith(f"{name}__") for name in searched):
        return estimator
    table, markers = _tables.as_table(X), _tables.gap_markers(first.missing_values)
    if _tables.plain_numbers(table, markers) is not None:
        return estimator
    named = _tables.named_columns(first.categorical_features, table)
    found = _tables.find_categorical(_tables.split_columns(table), named, markers)
    positions = np.flatnonzero(found).tolist()
    return clone(estimator).set_params(**{f"{prefix}categorical_features": positions})
