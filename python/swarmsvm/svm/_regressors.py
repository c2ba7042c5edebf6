"""The support vector regressors."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from swarmsvm import _checks, _core, _matrices, _threads
from swarmsvm._matrices import Floats
from swarmsvm.svm._base import BaseSVM, Kernel
from swarmsvm.svm._options import svm_options


class BaseSVR(RegressorMixin, BaseSVM):
    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the machine. `sample_weight` scales C row by row."""
        rows, targets = self._training_data(X, y, y_numeric=True)
        weights = _checks.row_weights(sample_weight, len(targets))
        model = _core.fit_svr(
            _matrices.for_core(rows),
            _matrices.as_dense(targets),
            svm_options(vars(self)),
            weights,
            _threads.count(self.n_jobs),
        )
        self._adopt(model, X, rows)
        return self

    def predict(self, X: Any) -> Floats:
        """Return the predicted target of each row."""
        return self._decision_values(X)


class SVR(BaseSVR):
    """Epsilon-support vector regressor, with the parameters and attributes of `sklearn.svm.SVR`.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on a unit of error beyond `epsilon`.
    epsilon : float, default=0.1
        Errors up to this size cost nothing.

    The other parameters and the attributes mean what they do in `SVC`.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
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
        self.C = C
        self.epsilon = epsilon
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


class NuSVR(BaseSVR):
    """Nu-support vector regressor, with the parameters and attributes of `sklearn.svm.NuSVR`.

    Parameters
    ----------
    nu : float, default=0.5
        The tube of errors that cost nothing leaves out at most this share of the weight.
    C : float, default=1.0
        The penalty on a unit of error beyond the tube.

    The other parameters and the attributes mean what they do in `SVC`.
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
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
        self.C = C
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
