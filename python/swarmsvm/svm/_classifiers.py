"""The support vector classifiers."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from swarmsvm import _checks, _core, _matrices, _threads
from swarmsvm._matrices import Floats
from swarmsvm.svm._base import BaseSVM, Kernel
from swarmsvm.svm._options import svm_options


def has_probability(svc: Any) -> bool:
    if not svc.probability:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class BaseSVC(ClassifierMixin, BaseSVM):
    probability: bool
    class_weight: Mapping[Any, float] | str | None
    decision_function_shape: str
    break_ties: bool
    random_state: Any

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit a machine for each pair of classes. `sample_weight` scales each row's penalty."""
        rows, targets = self._training_data(X, y)
        classes, labels = _matrices.encode_labels(targets)
        options = svm_options(vars(self), classes)
        if options.nu is not None and self.class_weight is not None:
            warnings.warn(
                "NuSVC ignores class_weight, as LIBSVM does. Pass sample_weight.", stacklevel=2
            )
        if options.probability:
            options.seed = _checks.seed(self.random_state)
        weights = _checks.row_weights(sample_weight, len(labels))
        model = _core.fit_svc(
            _matrices.for_core(rows), labels, options, weights, _threads.count(self.n_jobs)
        )
        self._labels, self.classes_ = classes, classes[model.classes]
        self._adopt(model, X, rows)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class with most votes or, with `probability`, the most probable one."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'.")
        queries = self._queries(X)
        labels = self._model.predict(queries, bool(self.break_ties), _threads.count(self.n_jobs))
        return self._labels[labels]

    def decision_function(self, X: Any) -> Floats:
        """Return a score for `classes_[1]` or, with more classes, for each class or pair.

        With `probability`, these are log odds, or each class's log probability.
        """
        queries, threads = self._queries(X), _threads.count(self.n_jobs)
        classes = len(self.classes_)
        if classes == 2:
            return -self._model.decision_values(queries, threads)
        if self.decision_function_shape == "ovo":
            return self._model.decision_values(queries, threads).reshape(
                -1, classes * (classes - 1) // 2
            )
        return self._model.class_scores(queries, threads).reshape(-1, classes)

    @available_if(has_probability)
    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class in `classes_`."""
        queries = self._queries(X)
        if len(self._model.sigmoid_slopes) == 0:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return self._model.probabilities(queries, _threads.count(self.n_jobs)).reshape(
            -1, len(self.classes_)
        )

    @available_if(has_probability)
    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithm of `predict_proba`."""
        logarithms: Floats = np.log(self.predict_proba(X))
        return logarithms

    @property
    def class_weight_(self) -> Floats:
        return self._fitted.class_weights

    @property
    def probA_(self) -> Floats:
        return self._fitted.sigmoid_slopes

    @property
    def probB_(self) -> Floats:
        return self._fitted.sigmoid_offsets


class SVC(BaseSVC):
    """C-support vector classifier, with the parameters and attributes of `sklearn.svm.SVC`.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin violations.
    kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"} or callable, default="rbf"
        A callable takes two sets of rows, and returns the matrix of their kernel values.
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
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        probability: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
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
        self.tol = tol
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.probability = probability
        self.class_weight = class_weight
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs


class NuSVC(BaseSVC):
    """Nu-support vector classifier, with the parameters and attributes of `sklearn.svm.NuSVC`.

    Parameters
    ----------
    nu : float, default=0.5
        In each pair of classes, at most this share of the weight violates the margin, and at least
        this share is support vectors. It can be up to twice the smaller class's share.
    class_weight : dict or "balanced", default=None
        Has no effect, as in scikit-learn. `sample_weight` gives the weighted nu-SVM.

    The other parameters and the attributes are those of `SVC`.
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
        probability: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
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
        self.probability = probability
        self.class_weight = class_weight
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs
