"""`param_space`: given, or chosen for the estimator and the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real as Number
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils.sparsefuncs import mean_variance_axis

from swarmsvm import _checks
from swarmsvm._falk import FalkSVC
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm._twin import BaseTwin
from swarmsvm.optimize._space import Categorical, Dimension, Real, as_dimension
from swarmsvm.search._pipelines import steps_of
from swarmsvm.svm import SVC, SVR, NuSVC, NuSVR

#: The name of a dimension whose choices are whole dicts of parameters.
WHOLE = ""


@dataclass(frozen=True)
class GammaRange:
    """A log-scaled range whose lower end drops to a sixteenth of gamma="scale" if that is lower."""

    low: float
    high: float


class _DataScale:
    """The size of what the final step sees. It places ranges; no score depends on it."""

    def __init__(self, estimator: Any, X: Any, y: Any) -> None:
        self._steps, self._X, self.y = steps_of(estimator)[:-1], X, y

    @cached_property
    def _moments(self) -> tuple[Any, Any]:
        """The mean and the variance of each column."""
        rows = self._X
        for _, step in self._steps:
            rows = clone(step).fit_transform(rows, self.y)
        if sparse.issparse(rows):
            means, variances = mean_variance_axis(rows.tocsr().astype(np.float64), axis=0)
            return means, variances
        rows = np.asarray(rows, dtype=np.float64)
        return rows.mean(axis=0), rows.var(axis=0)

    @staticmethod
    def _inverse(spread: float) -> float:
        return 1 / spread if 0 < spread < np.inf else 1.0

    @property
    def scale_gamma(self) -> float:
        means, variances = self._moments
        return self._inverse(float(variances.sum() + means.size * means.var()))

    @property
    def inverse_spread(self) -> float:
        """The same without the differences between the columns' means, which no distance sees."""
        return self._inverse(float(self._moments[1].sum()))


def _largest_nu(y: Any) -> float:
    """A little below the limit of the most uneven pair of classes, as folds vary."""
    sizes = np.unique(y, return_counts=True)[1]
    return float(0.9 * 2 * sizes.min() / (sizes.min() + sizes.max()))


def _svm_space(final: Any, scale: _DataScale) -> dict[str, Dimension]:
    # A regressor's C and epsilon are in the target's units.
    spread = (
        1.0 if isinstance(final, (SVC, NuSVC)) else float(np.std(np.asarray(scale.y, float))) or 1.0
    )
    space: dict[str, Dimension] = {}
    if isinstance(final, NuSVC):
        space["nu"] = Real(_largest_nu(scale.y) / 2**5, _largest_nu(scale.y), log=True)
    elif final.kernel == "linear":
        unit = spread * scale.inverse_spread
        space["C"] = Real(unit / 2**4, unit * 2**12, log=True)
    else:
        space["C"] = Real(spread / 2**3, spread * 2**10, log=True)
    if isinstance(final, SVR):
        space["epsilon"] = Real(spread / 2**7, spread / 2, log=True)
    if isinstance(final, NuSVR):
        space["nu"] = Real(0.1, 0.9)
    return space | _gamma_space(final, scale, -8, 5)


def _gamma_space(final: Any, scale: _DataScale, low: int, high: int) -> dict[str, Dimension]:
    if final.kernel not in ("rbf", "poly", "sigmoid"):
        return {}
    unit = scale.inverse_spread if final.kernel == "rbf" else scale.scale_gamma
    return {"gamma": Real(unit * 2.0**low, unit * 2.0**high, log=True)}


def _twin_space(final: Any, scale: _DataScale) -> dict[str, Dimension]:
    penalty = Real(2.0**-8 if final.kernel == "linear" else 2.0**-5, 2.0**4, log=True)
    space: dict[str, Dimension] = {"C1": penalty, "C2": penalty}
    if final.kernel != "linear":
        space["ridge"] = Real(2.0**-8, 2.0**3, log=True)
    return space | _gamma_space(final, scale, -5, 5)


def _falk_space(final: Any, scale: _DataScale) -> dict[str, Dimension]:
    # Few sizes, so that candidates share their neighbourhoods.
    sizes = [size for size in (250, 500, 1000, 2000) if size == 250 or size / 2 < len(scale.y)]
    space: dict[str, Dimension] = {"n_neighbors": Categorical(sizes), "balance": Real(0, 1)}
    if final.nu is None:
        space["C"] = Real(2.0**-2, 2.0**8, log=True)
    else:
        space["nu"] = Real(2.0**-5, 0.75, log=True)
    if final.kernel == "rbf" and final.gamma == "local":
        return space | {"gamma_quantile": Real(0.003, 1, log=True)}
    return space | _gamma_space(final, scale, -5, 9)


def _default_space(estimator: Any, scale: _DataScale) -> dict[str, Dimension]:
    prefix, final = steps_of(estimator)[-1]
    if isinstance(final, WeightedNB):
        return {}
    if isinstance(final, BaseTwin):
        space = _twin_space(final, scale)
    elif isinstance(final, FalkSVC):
        space = _falk_space(final, scale)
    elif isinstance(final, (SVC, NuSVC, SVR, NuSVR)):
        space = _svm_space(final, scale)
    else:
        raise ValueError(
            "param_space=None knows ranges only for swarmsvm's classifiers and regressors; got "
            f"{final!r}. Pass param_space, or import the estimator from swarmsvm."
        )
    return {prefix + name: dimension for name, dimension in space.items()}


class ParameterSpace:
    """Named dimensions, in the sorted order of `ParameterGrid`."""

    def __init__(self, param_space: Any, estimator: Any, is_grid: bool, X: Any, y: Any) -> None:
        self._scale = _DataScale(estimator, X, y)
        self._current = estimator.get_params()
        self._is_default = param_space is None
        if isinstance(param_space, Sequence) and len(param_space) == 1:
            param_space = param_space[0]
        if param_space is None:
            param_space = _default_space(estimator, self._scale)
        if isinstance(param_space, Mapping):
            self.dimensions = {n: self._dimension(n, param_space[n]) for n in sorted(param_space)}
            self.names = set(self.dimensions)
        elif is_grid and isinstance(param_space, (list, tuple)):
            grid = list(ParameterGrid(param_space))
            self.dimensions = {WHOLE: Categorical(grid)}
            self.names = {name for params in grid for name in params}
        else:
            _checks.refuse(
                "param_space", param_space, "None, a dict or, for a grid, a list of dicts"
            )
        for name in sorted(self.names - set(self._current)):
            # A step that the space itself swaps in may have parameters that the present one lacks.
            if name.rpartition("__")[0] not in self.names:
                _checks.choice("A name in param_space", name, list(self._current))

    def _dimension(self, name: str, given: Any) -> Dimension:
        if isinstance(given, GammaRange):
            return Real(min(given.low, self._scale.scale_gamma / 16), given.high, log=True)
        return as_dimension(f"param_space[{name!r}]", given)

    def params_at(self, values: Sequence[float]) -> dict[str, Any]:
        pairs = zip(self.dimensions.items(), values, strict=True)
        params: dict[str, Any] = {
            name: dimension._decode(value) for (name, dimension), value in pairs
        }
        return dict(params.get(WHOLE, params))

    def start(self) -> list[float]:
        """The estimator's own settings, with NaN for those that the space cannot express."""
        return [self._start_of(name, dimension) for name, dimension in self.dimensions.items()]

    def _start_of(self, name: str, dimension: Dimension) -> float:
        value = self._current.get(name)
        if not isinstance(value, (str, Number)):
            return np.nan
        if isinstance(dimension, Categorical):
            matches = (
                position
                for position, choice in enumerate(dimension.choices)
                if isinstance(choice, (str, Number)) and choice == value
            )
            return next(matches, np.nan)
        if name.endswith("gamma") and value == "scale":
            return self._scale.scale_gamma
        return np.nan if isinstance(value, str) else float(value)

    def gamma_position(self) -> int | None:
        """The default range of gamma is for all the features, and follows the number selected."""
        positions = (i for i, name in enumerate(self.dimensions) if name.endswith("gamma"))
        return next(positions, None) if self._is_default else None
