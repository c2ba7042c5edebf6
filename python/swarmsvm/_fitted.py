"""What the estimators around a solver share: the core's model, and how its fit ended."""

import warnings
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from swarmsvm import _core

SCALE_THEM = "scale the features with StandardScaler or MinMaxScaler"


class SolverEstimator(BaseEstimator):
    tol: float
    max_iter: int
    n_jobs: int | None
    _model: Any

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    @property
    def _fitted(self) -> Any:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._model

    @property
    def fit_status_(self) -> int:
        return int(self._fitted.termination is not _core.Termination.converged)

    def _warn_unless_converged(self, cure_for_stall: str) -> None:
        """For a method that `fit` calls."""
        if self._model.termination is _core.Termination.converged:
            return
        if self._model.termination is _core.Termination.iteration_limit:
            cause = f"Solver terminated early (max_iter={self.max_iter}). Raise max_iter"
        else:
            cause = f"The solver stalled short of tol={self.tol}. {cure_for_stall}"
        warnings.warn(f"{cause}, or {SCALE_THEM}.", ConvergenceWarning, stacklevel=4)
