"""Twin and projection twin support vector classifiers."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.linalg import LinAlgWarning

from swarmsvm import _checks, _core, _parameters, _threads
from swarmsvm._classifier import CoreClassifier, TrainingData
from swarmsvm._fitted import SCALE_THEM
from swarmsvm._matrices import Floats


def _ridges(ridge: Any) -> list[float]:
    if isinstance(ridge, Real):
        return [float(ridge)] * 2
    if not isinstance(ridge, (tuple, list, np.ndarray)) or np.shape(ridge) != (2,):
        _checks.refuse("ridge", ridge, "a number above 0, or a pair of them")
    return [_checks.number("ridge", value) for value in ridge]


def _basis_size(n_basis: Any) -> int:
    if not isinstance(n_basis, str):
        return _checks.integer("n_basis", n_basis, 1)
    if n_basis != "auto":
        _checks.refuse("n_basis", n_basis, "'auto' or an integer of 1 or more")
    return 0


def twin_options(params: Mapping[str, Any], classes: NDArray[Any]) -> _core.TwinOptions:
    """Translate the parameters of either classifier."""
    class_weights, is_balanced = _parameters.class_weights(params["class_weight"], classes)
    return _core.TwinOptions(
        family=_core.TwinFamily["projections" if "n_directions" in params else "planes"],
        kernel=_parameters.kernel(params, _parameters.BUILT_IN_KERNELS),
        loss=_core.TwinLoss[_checks.choice("loss", params["loss"], ("hinge", "squared"))],
        c=[_checks.number("C1", params["C1"]), _checks.number("C2", params["C2"])],
        ridge=_ridges(params["ridge"]),
        basis_size=_basis_size(params["n_basis"]),
        seed=_parameters.quick_seed(params["random_state"]),
        directions=_checks.integer("n_directions", params.get("n_directions", 1), 1),
        is_geometric=_checks.flag("geometric", params["geometric"]),
        tolerance=_checks.number("tol", params["tol"]),
        max_iterations=_parameters.max_iter(params),
        class_weights=class_weights,
        balance_classes=is_balanced,
    )


class BaseTwin(CoreClassifier):
    def __init__(
        self,
        *,
        C1: float = 1.0,
        C2: float = 1.0,
        ridge: float | Sequence[float] = 0.125,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        loss: str = "hinge",
        n_basis: int | str = "auto",
        geometric: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = -1,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.C1 = C1
        self.C2 = C2
        self.ridge = ridge
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.loss = loss
        self.n_basis = n_basis
        self.geometric = geometric
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit two halves for each pair of classes. A row's weight counts in both."""
        data = TrainingData(self, X, y, sample_weight)
        options = twin_options(vars(self), data.classes)
        threads = _threads.count(self.n_jobs)
        model = _core.fit_twin(data.rows, data.labels, options, data.weights, threads)
        self._adopt(model, data)
        self._warn(model)
        return self

    def _warn(self, model: _core.TwinModel) -> None:
        self._warn_unless_converged("Raise ridge, lower C1 and C2")
        if model.raised_ridge:
            message = f"ridge={self.ridge} is lost in rounding, so a larger one was used"
            warnings.warn(f"{message}: {SCALE_THEM}.", LinAlgWarning, stacklevel=3)
        if model.has_equal_means:
            message = (
                "Two classes have the same mean, so no direction parts them, and the larger one "
                "always wins. Use the RBF kernel."
            )
            warnings.warn(message, stacklevel=3)

    @property
    def coef_(self) -> Floats:
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        model = self._fitted
        return np.array([model.linear_weights(plane) for plane in range(len(model.biases))])

    @property
    def intercept_(self) -> Floats:
        biases: Floats = self._fitted.biases
        return biases

    def _require_kernel(self, name: str) -> Any:
        if self.kernel == "linear":
            raise AttributeError(f"{name} is not available with a linear kernel: use coef_")
        return self._fitted

    @property
    def basis_(self) -> NDArray[np.int32]:
        rows: NDArray[np.int32] = self._require_kernel("basis_").basis.view(np.int32)
        return rows

    @property
    def basis_coef_(self) -> Any:
        model = self._require_kernel("basis_coef_")
        return sparse.csr_array(model.basis_weights, shape=(len(model.biases), len(model.basis)))

    @property
    def gamma_(self) -> float:
        return float(self._require_kernel("gamma_").gamma)

    @property
    def n_iter_(self) -> NDArray[np.int64]:
        sweeps: NDArray[np.int64] = self._fitted.iterations
        return sweeps


class TwinSVC(BaseTwin):
    """Classifier that fits a plane near each class, and picks the nearer (TWSVM, TBSVM).

    A pair of classes has two halves. The first stays near the later class, the positive one, and
    the second near the earlier. Scale the features first.

    Parameters
    ----------
    C1, C2 : float, default=1.0
        For each half, the penalty on rows of the other class that are less than 1 from its plane.
    ridge : float or pair of floats, default=0.125
        The penalty on the squared weights, for both halves or for each. With a kernel it is the
        main regulariser.
    kernel : {"linear", "poly", "rbf", "sigmoid"}, default="rbf"
    degree, gamma, coef0
        As in `SVC`.
    loss : {"hinge", "squared"}, default="hinge"
        "squared" gives the least-squares variant, which needs no iterations.
    n_basis : int or "auto", default="auto"
        The most rows of a pair that form the kernel's basis. "auto" takes all of them up to 4,000.
        Beyond that it draws 1,000, or fewer for more than 100,000 rows.
    geometric : bool, default=False
        Divide each residual by the length of its weight vector.
    class_weight : dict or "balanced", default=None
        A factor on the weights of each class's rows.
    tol : float, default=1e-3
        The largest violation of the optimality conditions that is accepted.
    max_iter : int, default=-1
        Sweeps per half. With -1 the solver stops by itself if it stalls.
    random_state : int, RandomState or None, default=0
        Draws a reduced basis.
    n_jobs : int or None, default=None
        Threads. None and -1 use every available core.

    Attributes
    ----------
    classes_ : ndarray
        The labels of the training rows that had any weight.
    coef_ : ndarray
        With a linear kernel, a row per half: first that of C1. Pairs are in the order (0, 1),
        (0, 2), ..., (1, 2), ... The residuals are `X @ coef_.T + intercept_`.
    basis_, basis_coef_ : ndarray, sparse array
        With another kernel, the training rows in any basis, and each half's weights on them.
    intercept_, n_iter_ : ndarray
        By half.
    gamma_ : float
        The gamma that was used.
    fit_status_ : int
        1 if a solver stopped short of `tol`, and else 0.
    """


class ProjectionTwinSVC(BaseTwin):
    """Classifier that projects each class tightly round its mean, and picks the nearer (PTSVM).

    Parameters
    ----------
    n_directions : int, default=1
        Orthogonal directions per half. The distance is the length of their residuals together, and
        each has a row in `coef_`, which is zero once no direction is left.

    The other parameters and the attributes are those of `TwinSVC`.
    """

    def __init__(
        self,
        *,
        C1: float = 1.0,
        C2: float = 1.0,
        ridge: float | Sequence[float] = 0.125,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        loss: str = "hinge",
        n_basis: int | str = "auto",
        n_directions: int = 1,
        geometric: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = -1,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            C1=C1,
            C2=C2,
            ridge=ridge,
            kernel=kernel,
            degree=degree,
            gamma=gamma,
            coef0=coef0,
            loss=loss,
            n_basis=n_basis,
            geometric=geometric,
            class_weight=class_weight,
            tol=tol,
            max_iter=max_iter,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.n_directions = n_directions
