"""Dense and sparse input, checked and in the form that the core reads."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

Floats = NDArray[np.float64]

_FORMAT = {"dtype": np.float64, "order": "C", "accept_sparse": "csr"}


def check_training_data(estimator: Any, X: Any, y: Any = "no_validation", **checks: Any) -> Any:
    """Check X, or X and y, and leave the estimator as it is until its fit has succeeded."""
    # scikit-learn's validation costs as much as a small fit. The core checks the values.
    is_plain_x = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind == "f"
    if is_plain_x and type(y) is np.ndarray and y.shape == X.shape[:1] and y.dtype.kind in "iu":
        return X, y
    return validate_data(copy(estimator), X, y, ensure_all_finite=False, **_FORMAT, **checks)


def remember_columns(estimator: Any, X: Any) -> None:
    """Set `n_features_in_` and `feature_names_in_`."""
    if type(X) is np.ndarray and X.ndim == 2:  # scikit-learn's way costs as much as a small fit.
        vars(estimator).pop("feature_names_in_", None)
        estimator.n_features_in_ = X.shape[1]
    else:
        validate_data(estimator, X, skip_check_array=True)


def input_names(estimator: Any) -> list[str]:
    """Those of `fit`, or else scikit-learn's x0, x1 and so on."""
    numbered = (f"x{column}" for column in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def check_queries(estimator: Any, X: Any) -> Any:
    """Check rows to predict against the columns that the estimator was fitted on."""
    # scikit-learn's validation costs more than predicting a row. The core checks the values.
    if (
        (type(X) is np.ndarray or type(X) in (sparse.csr_matrix, sparse.csr_array))
        and X.dtype.kind == "f"
        and X.shape[1:] == (estimator.n_features_in_,)
        and X.shape[0] > 0
        and "feature_names_in_" not in vars(estimator)
    ):
        return X
    return validate_data(estimator, X, reset=False, **_FORMAT)


def encode_labels(y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted classes, and each row's position among them."""
    if y.dtype.kind not in "biu":  # The check takes as long as a small fit.
        check_classification_targets(y)
    if y.dtype.kind == "i" and y.size > 1000 and y.min() >= 0 and y.max() < y.size:
        is_class = np.bincount(y) > 0  # Quicker than sorting.
        positions = y if is_class.all() else (is_class.cumsum() - 1)[y]
        return np.flatnonzero(is_class).astype(y.dtype), positions
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y)


def for_core(X: Any) -> Any:
    """Return an array as it is, and a CSR matrix as its parts, with sorted and distinct columns."""
    if isinstance(X, np.ndarray):
        return X
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    size = X.indptr[-1]
    indices = X.indices[:size]
    return (
        X.indptr,
        indices.view(np.uint32) if indices.dtype == np.int32 else indices,
        X.data[:size],
        X.shape[1],
    )


def as_dense(X: Any) -> Floats:
    dense: Floats = X.toarray() if sparse.issparse(X) else np.asarray(X, dtype=np.float64)
    return dense
