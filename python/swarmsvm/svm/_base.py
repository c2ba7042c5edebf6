"""What all the SMO machines share: input, kernels from Python, and the fitted attributes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from swarmsvm import _core, _matrices, _threads
from swarmsvm._fitted import SolverEstimator
from swarmsvm._matrices import Floats

Kernel = str | Callable[[Any, Any], Any]


def _csr(*parts: Any, **shape: Any) -> Any:
    wants_arrays = get_config().get("sparse_interface") == "sparray"
    return (sparse.csr_array if wants_arrays else sparse.csr_matrix)(*parts, **shape)


class BaseSVM(SolverEstimator):
    kernel: Kernel
    verbose: bool
    _model: _core.SvmModel
    _fitted: _core.SvmModel

    def _training_data(self, X: Any, y: Any = "no_validation", **checks: Any) -> Any:
        """Return the checked rows, or the matrix of a callable kernel; and y, if it is given."""
        if callable(self.kernel):
            X = _matrices.as_dense(self.kernel(X, X))
        elif self.kernel == "precomputed" and sparse.issparse(X):
            raise TypeError("Sparse precomputed kernels are not supported.")
        return _matrices.check_training_data(self, X, y, **checks)

    def _adopt(self, model: _core.SvmModel, X: Any, rows: Any) -> None:
        """Become fitted. `X` is what `fit` got, and `rows` is what `_training_data` made of it."""
        _matrices.remember_columns(self, X)
        self._model = model
        self._kernel_rows = X if callable(self.kernel) else None
        self.shape_fit_ = (
            getattr(X, "shape", rows.shape[:1]) if callable(self.kernel) else rows.shape
        )
        if self.verbose:
            print(
                f"[swarmsvm] {model.iterations.sum()} steps, {len(model.support)} support vectors"
            )
        self._warn_unless_converged(f"{'Lower C' if hasattr(self, 'C') else 'Raise nu'}, raise tol")

    def _queries(self, X: Any) -> Any:
        """Return rows to predict as the core takes them."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if self._kernel_rows is not None and callable(self.kernel):
            return _matrices.as_dense(self.kernel(X, self._kernel_rows))
        return _matrices.for_core(_matrices.check_queries(self, X))

    def _decision_values(self, X: Any) -> Floats:
        queries = self._queries(X)
        return self._model.decision_values(queries, _threads.count(self.n_jobs))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    @property
    def _is_sparse(self) -> bool:
        return len(self._fitted.support_row_starts) > 0

    def _oriented(self, values: Floats) -> Floats:
        """With two classes, the core is positive for the first and scikit-learn for the second."""
        if len(self._model.classes) == 2:
            values = -values
        values.setflags(write=False)
        return values

    @property
    def support_(self) -> NDArray[np.int32]:
        return self._fitted.support.view(np.int32)

    @property
    def n_support_(self) -> NDArray[np.int32]:
        return self._fitted.support_per_class.view(np.int32)

    @property
    def support_vectors_(self) -> Any:
        model = self._fitted
        if self._is_sparse:
            parts = (
                model.support_vectors,
                model.support_indices.view(np.int32),
                model.support_row_starts,
            )
            return _csr(parts, shape=(len(model.support), self.shape_fit_[1]), copy=True)
        if callable(self.kernel) or self.kernel == "precomputed":
            return np.empty((0, 0))
        return model.support_vectors.reshape(-1, self.shape_fit_[1])

    @property
    def dual_coef_(self) -> Any:
        model = self._fitted
        shape = max(len(model.classes) - 1, 1), len(model.support)
        coefficients = self._oriented(model.coefficients).reshape(shape)
        return _csr(coefficients) if self._is_sparse else coefficients

    @property
    def intercept_(self) -> Floats:
        return self._oriented(self._fitted.intercepts)

    @property
    def coef_(self) -> Any:
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        model = self._fitted
        rows = (self._oriented(model.linear_weights(m)) for m in range(len(model.intercepts)))
        if self._is_sparse:
            weights = _csr(sparse.vstack([_csr(row[None]) for row in rows]))
            weights.data.setflags(write=False)
        else:
            weights = np.array(list(rows))
            weights.setflags(write=False)
        return weights

    @property
    def gamma_(self) -> float:
        return self._fitted.gamma

    @property
    def n_iter_(self) -> Any:
        model = self._fitted
        return model.iterations if len(model.classes) > 0 else int(model.iterations[0])
