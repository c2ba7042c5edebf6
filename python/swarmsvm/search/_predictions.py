"""A scorer from Python, over the predictions that the core makes for a fold."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, get_tags

from swarmsvm import _core
from swarmsvm.search._problem import Problem
from swarmsvm.search._scoring import Scoring


class NotNativeError(Exception):
    """The search has a part that only Python can evaluate."""


class _Predictions:
    """Stands in for the fitted estimator. A scorer that wants any more of it needs real fits."""

    def __init__(self, estimator: Any, rows: Any, classes: Any, labels: Any, values: Any) -> None:
        self._estimator, self._rows, self._classes = estimator, rows, classes
        self._labels, self._values = labels, values
        self.was_not_enough = False

    def _give_up(self) -> NoReturn:
        self.was_not_enough = True  # The scorer may catch the error.
        raise NotNativeError

    def __getattr__(self, name: str) -> Any:
        if name == "classes_" and self._classes is not None:
            return self._classes
        if name.startswith("predict_") and not hasattr(self._estimator, name):
            raise AttributeError(name)
        return self._give_up()

    def __getitem__(self, step: object) -> NoReturn:
        self._give_up()

    def _check(self, X: Any) -> None:
        if X is not self._rows:
            self._give_up()

    def decision_function(self, X: Any) -> Any:
        self._check(X)
        return (
            self._values
            if self._classes is not None and len(self._classes) == 2
            else self._give_up()
        )

    def predict(self, X: Any) -> Any:
        self._check(X)
        return self._values if self._classes is None else self._classes[self._labels]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        metric = r2_score if self._classes is None else accuracy_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self._estimator)


def prediction_scorer(
    estimator: Any, scoring: Scoring, problem: Problem, raises: bool
) -> Callable[[int, NDArray[np.uint32], NDArray[np.float64]], _core.FoldScore]:
    classes = problem.outcomes(estimator)[0]
    config = get_config()  # It is per thread, and the core's threads call.

    def score(
        fold: int, labels: NDArray[np.uint32], values: NDArray[np.float64]
    ) -> _core.FoldScore:
        X, y, params = problem.take(problem.splits[fold][1], problem.score_params)
        model = _Predictions(estimator, X, classes, labels, values)
        try:
            with config_context(**config):
                leading, named = scoring(model, X, y, **params)
            result = _core.FoldScore(leading, 0.0, 0.0, True, "", named)
        except Exception as error:
            if raises and not model.was_not_enough:
                raise
            result = _core.FoldScore(np.nan, 0.0, 0.0, True, f"{type(error).__name__}: {error}", {})
        if model.was_not_enough:
            raise NotNativeError
        return result

    return score
