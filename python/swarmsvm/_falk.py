"""Local support vector classifiers."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.metaestimators import available_if

from swarmsvm import _checks, _core, _parameters, _threads
from swarmsvm._classifier import CoreClassifier, TrainingData
from swarmsvm._matrices import Floats
from swarmsvm.svm._classifiers import has_probability

_TUNED = ("n_neighbors", "C", "nu", "gamma", "gamma_quantile", "balance")


def _is_local(gamma: Any) -> bool:
    return isinstance(gamma, str) and gamma == "local"


def falk_options(params: Mapping[str, Any], classes: NDArray[Any]) -> _core.FalkOptions:
    is_local = _is_local(params["gamma"])
    svm = _core.SvmOptions()
    svm.kernel = _parameters.kernel(
        {**params, "gamma": "scale"} if is_local else params,
        _parameters.BUILT_IN_KERNELS,
        "'local', 'scale', 'auto'",
    )
    svm.c = _checks.number("C", params["C"])
    svm.nu = None if params["nu"] is None else _checks.number("nu", params["nu"])
    svm.tolerance = _checks.number("tol", params["tol"])
    svm.max_iterations = _parameters.max_iter(params)
    svm.probability = _checks.flag("probability", params["probability"])
    svm.seed = _parameters.quick_seed(params["random_state"]) if svm.probability else 0
    svm.class_weights, svm.balance_classes = _parameters.class_weights(
        params["class_weight"], classes
    )
    return _core.FalkOptions(
        svm=svm,
        neighbors=_checks.integer("n_neighbors", params["n_neighbors"], 1),
        has_local_gamma=is_local,
        gamma_quantile=_checks.number("gamma_quantile", params["gamma_quantile"]),
        balance=_checks.number("balance", params["balance"]),
        route=_core.FalkRoute[_checks.choice("route", params["route"], ("neighbor", "center"))],
    )


class BaseFalk(CoreClassifier):
    probability: bool

    def _adopt(self, model: _core.FalkModel, data: TrainingData) -> None:
        super()._adopt(model, data)
        self._warn_unless_converged("Lower C, raise nu or tol")

    def apply(self, X: Any) -> NDArray[np.int32]:
        """Return the position in `centers_` of the model that answers each row."""
        models: NDArray[np.int32] = self._apply("route", X).view(np.int32)
        return models

    @available_if(has_probability)
    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class in `classes_`."""
        probabilities: Floats = self._apply("probabilities", X).reshape(-1, len(self.classes_))
        return probabilities

    @available_if(has_probability)
    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithm of `predict_proba`."""
        logarithms: Floats = np.log(self.predict_proba(X))
        return logarithms

    @property
    def centers_(self) -> NDArray[np.int32]:
        rows: NDArray[np.int32] = self._fitted.centers.view(np.int32)
        return rows

    @property
    def gammas_(self) -> Floats:
        gammas: Floats = self._fitted.gammas
        return gammas

    @property
    def n_iter_(self) -> int:
        return int(self._fitted.iterations)


class FalkSVC(BaseFalk):
    """SVMs on overlapping neighbourhoods, of which one answers each query (FaLK-SVM, WFalk-SVM).

    Its time grows about in proportion to the rows. Scale the features first.

    Parameters
    ----------
    n_neighbors : int, default=1000
        The rows of a neighbourhood. With as many as there are rows, it is one global SVM.
    C : float, default=1.0
        The penalty on margin violations.
    nu : float, default=None
        Selects the nu form in place of `C`. It is lowered where a neighbourhood cannot have it.
    gamma : {"local", "scale", "auto"} or float, default="local"
        "local" gives each RBF model `1 / (2 * q**2)`, where `q` is a quantile of the distances in
        its neighbourhood; for other kernels it is "scale". The rest are as in `SVC`.
    gamma_quantile : float, default=0.5
        That quantile.
    balance : float, default=0.0
        In each neighbourhood, weight a class by its size to the power of minus this. 0 is FaLK-SVM,
        and 1 gives all classes the same weight.
    kernel : {"linear", "poly", "rbf", "sigmoid"}, default="rbf"
    degree, coef0, probability, class_weight, tol, max_iter
        As in `SVC`, for each local model.
    route : {"neighbor", "center"}, default="neighbor"
        A query goes to the model of its nearest training row, or of its nearest centre. The second
        is quicker, smaller and a little less accurate.
    random_state : int, RandomState or None, default=0
        Draws the folds for `probability`.
    n_jobs : int or None, default=None
        Threads. None and -1 use every available core.

    Attributes
    ----------
    classes_ : ndarray
        The labels of the training rows that had any weight.
    centers_ : ndarray of int
        For each local model, its centre's position among the rows passed to `fit`.
    gammas_ : ndarray
        Each model's gamma; 0 where a neighbourhood has one class.
    n_iter_, fit_status_ : int
        The most steps of any solver; and 1 if one stopped short of `tol`, and else 0.
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 1000,
        C: float = 1.0,
        nu: float | None = None,
        gamma: float | str = "local",
        gamma_quantile: float = 0.5,
        balance: float = 0.0,
        kernel: str = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        route: str = "neighbor",
        probability: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = -1,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.C = C
        self.nu = nu
        self.gamma = gamma
        self.gamma_quantile = gamma_quantile
        self.balance = balance
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.route = route
        self.probability = probability
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Cover the rows with neighbourhoods, and fit each. `sample_weight` scales the penalty."""
        data = TrainingData(self, X, y, sample_weight)
        options, threads = falk_options(vars(self), data.classes), _threads.count(self.n_jobs)
        self._adopt(_core.fit_falk(data.rows, data.labels, options, data.weights, threads), data)
        return self


class FalkSVCCV(BaseFalk):
    """A `FalkSVC` that picks its parameters inside a few neighbourhoods (FaLK-SVMl).

    Parameters
    ----------
    n_neighbors, C, nu, gamma, gamma_quantile, balance : list or one value
        Every combination is tried, from the smallest neighbourhoods up, until a size does worse
        than the one below.
    n_neighborhoods : int, default=None
        How many are drawn. None is one for each 10,000 distinct rows, from 20 to 100.
    scoring : str, default="accuracy"
        One of the classification metrics of a native search, such as "balanced_accuracy".
    random_state : int, RandomState or None, default=0
        Draws the neighbourhoods, and the folds for `probability`.

    The other parameters are those of `FalkSVC`.

    Attributes
    ----------
    best_params_ : dict
    best_score_ : float
        A search score, from the neighbourhoods where classes mix. It is no estimate for new data.
    cv_results_ : dict
        `params`, and their `mean_test_score`, which is NaN for a size that was not tried.

    The other attributes are those of `FalkSVC`.
    """

    def __init__(
        self,
        *,
        n_neighbors: int | Sequence[int] = (250, 500, 1000, 2000),
        C: float | Sequence[float] = (1.0, 4.0, 16.0, 64.0),
        nu: float | Sequence[float | None] | None = None,
        gamma: float | str | Sequence[float | str] = "local",
        gamma_quantile: float | Sequence[float] = (0.01, 0.1, 0.5, 0.9),
        balance: float | Sequence[float] = 0.0,
        n_neighborhoods: int | None = None,
        scoring: str = "accuracy",
        kernel: str = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        route: str = "neighbor",
        probability: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
        tol: float = 1e-3,
        max_iter: int = -1,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.C = C
        self.nu = nu
        self.gamma = gamma
        self.gamma_quantile = gamma_quantile
        self.balance = balance
        self.n_neighborhoods = n_neighborhoods
        self.scoring = scoring
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.route = route
        self.probability = probability
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _candidates(self) -> list[dict[str, Any]]:
        """The combinations, without those that differ only in a parameter that they do not read."""
        lists = {name: np.ravel(np.array(getattr(self, name), object)).tolist() for name in _TUNED}
        candidates = []
        for values in itertools.product(*lists.values()):
            params = dict(zip(_TUNED, values, strict=True))
            unread = {
                "C": params["nu"] is not None,
                "gamma": self.kernel == "linear",
                "gamma_quantile": self.kernel != "rbf" or not _is_local(params["gamma"]),
            }
            if all(params[name] == lists[name][0] for name in unread if unread[name]):
                candidates.append(params)
        return candidates

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Score the combinations, and fit the first of the best on all rows."""
        data = TrainingData(self, X, y, sample_weight)
        if (metric := _parameters.metric(self.scoring, data.classes)) is None:
            _checks.refuse("scoring", self.scoring, "the name of a native classification metric")
        candidates = self._candidates()
        selection = _core.FalkSelection(
            [falk_options(vars(self) | params, data.classes) for params in candidates],
            _checks.optional_count("n_neighborhoods", self.n_neighborhoods),
            *metric,
            _parameters.quick_seed(self.random_state),
        )
        threads = _threads.count(self.n_jobs)
        found = _core.select_falk(data.rows, data.labels, selection, data.weights, threads)
        self.best_params_, self.best_score_ = candidates[found.best], found.scores[found.best]
        self.cv_results_ = {"params": candidates, "mean_test_score": np.array(found.scores)}
        self._adopt(found.model, data)
        return self
