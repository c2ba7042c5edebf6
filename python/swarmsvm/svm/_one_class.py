"""The one-class SVM."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin

from swarmsvm import _checks, _core, _matrices, _threads
from swarmsvm._matrices import Floats
from swarmsvm.svm._base import BaseSVM, Kernel
from swarmsvm.svm._options import svm_options


class OneClassSVM(OutlierMixin, BaseSVM):
    """Outlier detector, with the parameters and attributes of `sklearn.svm.OneClassSVM`.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of the training weight falls outside the learnt region.

    The other parameters and the attributes mean what they do in `SVC`.

    Attributes
    ----------
    offset_ : ndarray
        `decision_function` is `score_samples` minus this.
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the region that holds the rows. `y` is not used."""
        rows = self._training_data(X)
        weights = _checks.row_weights(sample_weight, rows.shape[0])
        model = _core.fit_one_class(
            _matrices.for_core(rows), svm_options(vars(self)), weights, _threads.count(self.n_jobs)
        )
        self._adopt(model, X, rows)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Return a value that is positive inside the region."""
        return self._decision_values(X)

    def score_samples(self, X: Any) -> Floats:
        """Return the weighted sum of kernel values, which is larger for more usual rows."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> NDArray[np.intp]:
        """Return 1 inside the region and -1 outside."""
        return np.where(self.decision_function(X) > 0, 1, -1)

    @property
    def offset_(self) -> Floats:
        return -self.intercept_
