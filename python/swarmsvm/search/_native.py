"""Recognising the searches that the core can run by itself, and describing them to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils import check_array
from sklearn.utils.metadata_routing import process_routing

from swarmsvm import _checks, _core, _matrices, _parameters, _tables
from swarmsvm._encoder import TableEncoder
from swarmsvm._falk import FalkSVC, falk_options
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm._twin import ProjectionTwinSVC, TwinSVC, twin_options
from swarmsvm.optimize._space import Categorical
from swarmsvm.search._pipelines import only_fills_nan, steps_of
from swarmsvm.search._predictions import NotNativeError, prediction_scorer
from swarmsvm.search._problem import Problem, is_routing
from swarmsvm.search._scoring import Scoring
from swarmsvm.search._space import WHOLE, ParameterSpace
from swarmsvm.svm import SVC, SVR, NuSVC, NuSVR
from swarmsvm.svm._options import svm_options

#: The data and the model of a search, as the core takes them.
Description = tuple[_core.SearchData, Any]
#: A metric and its positive class.
_Metric = tuple[_core.Metric, int]


@dataclass(frozen=True)
class _Family:
    """How the core searches the parameters of some estimators."""

    estimators: tuple[type, ...]
    options: Callable[[Any, Any], Any]
    parameter: Any
    axis: Any
    model: Any


_FAMILIES = (
    _Family(
        (FalkSVC,),
        falk_options,
        _core.FalkParameter,
        _core.FalkAxis,
        _core.FalkSearch,
    ),
    _Family(
        (SVC, NuSVC, SVR, NuSVR),
        svm_options,
        _core.SvmParameter,
        _core.SvmAxis,
        _core.SvmSearch,
    ),
    _Family(
        (TwinSVC, ProjectionTwinSVC),
        twin_options,
        _core.TwinParameter,
        _core.TwinAxis,
        _core.TwinSearch,
    ),
)


def _imputer(step: SimpleImputer) -> _core.Impute:
    if not only_fills_nan(step) or step.strategy not in _core.ImputeStrategy.__members__:
        raise NotNativeError
    is_constant = step.strategy == "constant" and step.fill_value is not None
    constant = _checks.number("fill_value", step.fill_value) if is_constant else 0.0
    return _core.Impute(_core.ImputeStrategy[step.strategy], constant, step.keep_empty_features)


def _column_step(step: Any, is_weighted: bool) -> Any:
    kind = type(step)
    if kind is StandardScaler:
        return _core.Standardize(step.with_mean, step.with_std, is_weighted)
    if kind is MinMaxScaler:
        low, high = step.feature_range
        return _core.ScaleToRange(low, high, step.clip)
    if kind is MaxAbsScaler:
        return _core.ScaleByMaximum(getattr(step, "clip", False))
    if kind is RobustScaler:
        low, high = (percent / 100 for percent in step.quantile_range)
        distance = stats.norm.ppf(high) - stats.norm.ppf(low) if step.unit_variance else 1.0
        return _core.ScaleByQuantiles(step.with_centering, step.with_scaling, low, high, distance)
    if kind is SimpleImputer:
        return _imputer(step)
    raise NotNativeError


def _keeps_zeros(estimator: Any) -> bool:
    """Whether the steps before the last are those that the core has for sparse rows."""
    return all(
        type(step) is MaxAbsScaler or (type(step) is StandardScaler and not step.with_mean)
        for _, step in steps_of(estimator)[:-1]
    )


def _weights_by_step(estimator: Any, params: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the sample weights that each step gets, by its prefix."""
    if is_routing() and type(estimator) is Pipeline and params:
        routed = process_routing(estimator, "fit", **params)
        weights = {}
        for name, step in estimator.steps:
            if name in routed:
                own = {**routed[name].get("fit", {}), **routed[name].get("fit_transform", {})}
                weights.update(_weights_by_step(step, own, f"{prefix}{name}__"))
        return weights
    if not all(name.rpartition("__")[2] == "sample_weight" for name in params):
        raise NotNativeError
    return {prefix + name.removesuffix("sample_weight"): value for name, value in params.items()}


def _is_from_python(kernel: Any) -> bool:
    return callable(kernel) or kernel == "precomputed"


def _axes(
    family: _Family, space: ParameterSpace, prefix: str, machine: Any, classes: NDArray[Any] | None
) -> list[Any]:
    parameters = {prefix + name: value for name, value in family.parameter.__members__.items()}
    if not space.names <= set(parameters):
        raise NotNativeError

    def options_with(params: dict[str, Any]) -> Any:
        own = {name.removeprefix(prefix): value for name, value in params.items()}
        if _is_from_python(own.get("kernel")):
            raise NotNativeError
        try:
            return family.options({**vars(machine), **own}, classes)
        except ValueError as error:  # Such a candidate gets error_score, as any that fails to fit.
            raise NotNativeError from error

    axes = []
    for name, dimension in space.dimensions.items():
        choices = dimension.choices if isinstance(dimension, Categorical) else []
        options = [options_with(choice if name == WHOLE else {name: choice}) for choice in choices]
        axes.append(family.axis(parameters.get(name, family.parameter.all), options))
    return axes


def _search_data(
    problem: Problem, machine: Any, table: Any, plan: _core.Preprocessing, fit_weights: Any
) -> _core.SearchData:
    _, labels, targets = problem.outcomes(machine)
    return _core.SearchData(
        _matrices.for_core(table),
        table.shape,
        labels,
        targets,
        problem.splits,
        _checks.row_weights(fit_weights, table.shape[0]),
        _checks.row_weights(problem.score_params.get("sample_weight"), table.shape[0]),
        plan,
    )


def _describe_naive_bayes(
    estimator: Any, metric: _Metric, space: ParameterSpace, problem: Problem
) -> Description:
    *steps, (prefix, machine) = steps_of(estimator)
    if steps or space.dimensions:
        raise NotNativeError
    categories, table = machine._encode(_tables.as_table(problem.X))
    plan = _core.Preprocessing()
    plan.categorical = _tables.categorical_columns(categories)
    fit_weights = _weights_by_step(estimator, problem.fit_params).get(prefix)
    model = _core.NaiveBayesSearch(machine._options(categories), *metric)
    return _search_data(problem, machine, table, plan, fit_weights), model


def _describe_machine(
    family: _Family,
    estimator: Any,
    metric: _Metric,
    max_memory: float,
    space: ParameterSpace,
    problem: Problem,
) -> Description:
    *steps, (prefix, machine) = steps_of(estimator)
    if getattr(machine, "probability", False) or _is_from_python(machine.kernel):
        raise NotNativeError
    classes = problem.outcomes(machine)[0]
    axes = _axes(family, space, prefix, machine, classes)
    model = family.model(family.options(vars(machine), classes), axes, *metric, max_memory)

    weights = _weights_by_step(estimator, problem.fit_params)
    fit_weights = weights.pop(prefix, None)
    scalers = {name for name, step in steps if type(step) is StandardScaler}
    shares_weights = all(
        name in scalers and np.array_equal(w, fit_weights) for name, w in weights.items()
    )
    if not shares_weights:
        raise NotNativeError

    encoder = steps.pop(0)[1] if steps and type(steps[0][1]) is TableEncoder else None
    column_steps = [_column_step(step, name in weights) for name, step in steps]
    if encoder is not None:
        _, table, plan = encoder._prepare(_tables.as_table(problem.X))
    else:
        plan = _core.Preprocessing()
        table = check_array(
            problem.X, "csr", dtype=np.float64, ensure_all_finite="allow-nan", input_name="X"
        )
    plan.final_steps = column_steps
    return _search_data(problem, machine, table, plan, fit_weights), model


def _native_metrics(
    scoring: Scoring, problem: Problem, classes: Any
) -> tuple[_Metric, dict[str, _core.Metric]] | None:
    """The leading metric and all the named ones, if the core has each of them."""
    leading = _parameters.metric(scoring.leading, classes)
    named = {name: _parameters.metric(given, classes) for name, given in scoring.named.items()}
    found = {name: metric for name, metric in named.items() if metric is not None}
    # With routing, each of several scorers may or may not want the weights.
    takes = set() if named and is_routing() else {"sample_weight"}
    if leading is None or len(found) < len(named) or not set(problem.score_params) <= takes:
        return None
    positive = max(positive for _, positive in [leading, *found.values()])
    return (leading[0], positive), {name: metric for name, (metric, _) in found.items()}


def describe(
    estimator: Any,
    scoring: Scoring,
    raises: bool,
    max_memory: float,
    space: ParameterSpace,
    problem: Problem,
) -> Description:
    """Raise NotNativeError for a search whose fits the core cannot run by itself."""
    machine = steps_of(estimator)[-1][1]
    family = next((family for family in _FAMILIES if type(machine) in family.estimators), None)
    if family is None and type(machine) is not WeightedNB:
        raise NotNativeError
    if sparse.issparse(problem.X) and not (family and _keeps_zeros(estimator)):
        raise NotNativeError
    classes = problem.outcomes(machine)[0]
    metrics = _native_metrics(scoring, problem, classes)
    metric, others = metrics or ((_core.Metric["r2" if classes is None else "accuracy"], 0), {})
    if family is None:
        data, model = _describe_naive_bayes(estimator, metric, space, problem)
    else:
        data, model = _describe_machine(family, estimator, metric, max_memory, space, problem)
    data.set_other_metrics(others)
    if metrics is None:
        data.set_scorer(prediction_scorer(estimator, scoring, problem, raises))
    return data, model
