"""The C-support vector classifier."""

import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmsvm import _checks, _core

Floats = NDArray[np.float64]


def _kernel(params: Mapping[str, Any]) -> _core.Kernel:
    gamma = params["gamma"]
    if isinstance(gamma, Real):
        rule, value = _core.GammaRule.given, float(gamma)
    elif isinstance(gamma, str) and gamma in ("scale", "auto"):
        rule, value = _core.GammaRule[gamma], 0.0
    else:
        _checks.refuse("gamma", gamma, "'scale', 'auto' or a number of 0 or more")
    return _core.Kernel(
        _core.KernelType[_checks.choice("kernel", params["kernel"], _core.KernelType.__members__)],
        rule,
        value,
        _checks.integer("degree", params["degree"], 0),
        _checks.number("coef0", params["coef0"]),
    )


def _class_weights(class_weight: Any, classes: NDArray[Any]) -> list[float]:
    if not isinstance(class_weight, Mapping):
        _checks.refuse("class_weight", class_weight, "None, 'balanced' or a dict")
    labels = classes.tolist()
    # A fold may lack a class that has a weight, but then no other class lacks one.
    unknown = [label for label in class_weight if label not in labels]
    if unknown and any(label not in class_weight for label in labels):
        raise ValueError(f"class_weight names {unknown}, which are not among the classes {labels}.")
    return [_checks.number("class_weight", class_weight.get(label, 1.0)) for label in labels]


def svc_options(params: Mapping[str, Any], classes: NDArray[Any]) -> _core.SvmOptions:
    """Translate the parameters of an SVC for the core."""
    options = _core.SvmOptions()
    options.kernel = _kernel(params)
    options.c = _checks.number("C", params["C"])
    options.tolerance = _checks.number("tol", params["tol"])
    options.max_iterations = _checks.integer("max_iter", params["max_iter"], -1, 2**63 - 1)
    options.shrinking = _checks.flag("shrinking", params["shrinking"])
    options.cache_megabytes = _checks.number("cache_size", params["cache_size"])
    options.probability = _checks.flag("probability", params["probability"])
    options.break_ties = _checks.flag("break_ties", params["break_ties"])
    shape = _checks.choice("decision_function_shape", params["decision_function_shape"], ("ovr", "ovo"))
    if options.break_ties and shape == "ovo":
        raise ValueError("break_ties must be False when decision_function_shape is 'ovo'.")
    class_weight = params["class_weight"]
    if isinstance(class_weight, str) and class_weight == "balanced":
        options.balance_classes = True
    elif class_weight is not None:
        options.class_weights = _class_weights(class_weight, classes)
    return options


def _has_probability(svc: "SVC") -> bool:
    if not svc.probability:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class SVC(ClassifierMixin, BaseEstimator):
    """C-support vector classifier, with the parameters and attributes of `sklearn.svm.SVC`.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin violations.
    kernel : {"linear", "poly", "rbf", "sigmoid"}, default="rbf"
    degree : int, default=3
        Of the polynomial kernel.
    gamma : {"scale", "auto"} or float, default="scale"
        "scale" is 1 / (n_features * X.var()), and "auto" is 1 / n_features.
    coef0 : float, default=0.0
        The constant of the polynomial and sigmoid kernels.
    shrinking : bool, default=True
        Set aside rows that are unlikely to move. It changes the time, not the optimum.
    probability : bool, default=False
        Fit probabilities by an inner cross-validation. `predict` and `decision_function` then
        follow them.
    tol : float, default=1e-3
        The largest violation of the optimality conditions that is accepted.
    cache_size : float, default=200
        Megabytes of kernel values to keep, over all threads. It never changes the result.
    class_weight : dict or "balanced", default=None
        A factor on C for each class.
    verbose : bool, default=False
        Print a summary of the fit.
    max_iter : int, default=-1
        Solver steps per pair of classes. With -1 the solver stops by itself if it stalls.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        A column per class, or per pair of classes.
    break_ties : bool, default=False
        Break tied votes by the decision values, and not by the order of the classes.
    random_state : int, RandomState or None, default=None
        Draws the folds for `probability`.
    n_jobs : int or None, default=None
        Threads. None and -1 use every available core.

    Attributes
    ----------
    classes_ : ndarray
        The labels of the training rows that had any weight.
    support_, support_vectors_, n_support_, dual_coef_, intercept_, coef_ : ndarray
        As in scikit-learn, and read-only. `support_` indexes the rows passed to `fit`.
    class_weight_, n_iter_, fit_status_, shape_fit_, probA_, probB_
        As in scikit-learn.
    gamma_ : float
        The gamma that was used.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit a machine for each pair of classes. `sample_weight` scales C row by row."""
        rows, targets = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(targets)
        classes, labels = np.unique(targets, return_inverse=True)
        options = svc_options(vars(self), classes)
        if options.probability:
            options.seed = _checks.seed(self.random_state)
        weights = _checks.row_weights(sample_weight, len(rows))
        self._model = _core.fit_svc(rows, labels, options, weights, _checks.threads(self.n_jobs))
        self._labels = classes
        self.classes_ = classes[self._model.classes]
        self.shape_fit_ = rows.shape
        self._report()
        return self

    def _report(self) -> None:
        if self.verbose:
            print(f"[swarmsvm] {self.n_iter_.sum()} steps, {len(self.support_)} support vectors")
        if self._model.termination is _core.Termination.converged:
            return
        if self._model.termination is _core.Termination.iteration_limit:
            cause = f"Solver terminated early (max_iter={self.max_iter}). Raise max_iter"
        else:
            cause = f"The solver stalled short of tol={self.tol}. Lower C, raise tol"
        message = f"{cause}, or scale the features with StandardScaler or MinMaxScaler."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _rows(self, X: ArrayLike) -> Floats:
        # scikit-learn's validation costs more than predicting a row. The core checks the values.
        if (
            type(X) is np.ndarray
            and X.dtype.kind == "f"
            and X.size > 0
            and "_model" in vars(self)
            and X.shape[1:] == self.shape_fit_[1:]
            and "feature_names_in_" not in vars(self)
        ):
            return X
        check_is_fitted(self)
        rows: Floats = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return rows

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with most votes or, with `probability`, the most probable one."""
        rows = self._rows(X)
        labels = self._model.predict(rows, bool(self.break_ties), _checks.threads(self.n_jobs))
        return self._labels[labels]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return a score for `classes_[1]` or, with more classes, for each class or pair.

        With `probability`, these are log odds, or each class's log probability.
        """
        rows, threads = self._rows(X), _checks.threads(self.n_jobs)
        if len(self.classes_) == 2:
            return -self._model.pair_scores(rows, threads)
        if self.decision_function_shape == "ovo":
            return self._model.pair_scores(rows, threads).reshape(len(rows), -1)
        return self._model.class_scores(rows, threads).reshape(len(rows), -1)

    @available_if(_has_probability)
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each class in `classes_`."""
        rows = self._rows(X)
        if len(self.probA_) == 0:
            raise NotFittedError("predict_proba is not available when fitted with probability=False")
        return self._model.probabilities(rows, _checks.threads(self.n_jobs)).reshape(len(rows), -1)

    @available_if(_has_probability)
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the logarithm of `predict_proba`."""
        logarithms: Floats = np.log(self.predict_proba(X))
        return logarithms

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    @property
    def _fitted(self) -> _core.SvmModel:
        check_is_fitted(self)
        return self._model

    def _oriented(self, values: Floats) -> Floats:
        """The core is positive for a pair's first class; with two, scikit-learn is for the second."""
        if len(self.classes_) == 2:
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
    def support_vectors_(self) -> Floats:
        return self._fitted.support_vectors.reshape(-1, self.shape_fit_[1])

    @property
    def dual_coef_(self) -> Floats:
        coefficients = self._oriented(self._fitted.coefficients)
        return coefficients.reshape(len(self.classes_) - 1, len(self.support_))

    @property
    def intercept_(self) -> Floats:
        return self._oriented(self._fitted.intercepts)

    @property
    def coef_(self) -> Floats:
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._oriented(self._fitted.linear_weights).reshape(-1, self.shape_fit_[1])

    @property
    def class_weight_(self) -> Floats:
        return self._fitted.class_weights

    @property
    def gamma_(self) -> float:
        return self._fitted.gamma

    @property
    def n_iter_(self) -> NDArray[np.int64]:
        return self._fitted.iterations

    @property
    def fit_status_(self) -> int:
        return int(self._fitted.termination is not _core.Termination.converged)

    @property
    def probA_(self) -> Floats:
        return self._fitted.sigmoid_slopes

    @property
    def probB_(self) -> Floats:
        return self._fitted.sigmoid_offsets
