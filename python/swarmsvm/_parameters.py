"""The parameters that several estimators have, translated for the core."""

from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

from numpy.typing import NDArray

from swarmsvm import _checks, _core

BUILT_IN_KERNELS = ("linear", "poly", "rbf", "sigmoid")


def kernel(
    params: Mapping[str, Any], names: Collection[str], gamma_names: str = "'scale', 'auto'"
) -> _core.Kernel:
    gamma = params["gamma"]
    if isinstance(gamma, Real):
        rule, value = _core.GammaRule.given, float(gamma)
    elif isinstance(gamma, str) and gamma in ("scale", "auto"):
        rule, value = _core.GammaRule[gamma], 0.0
    else:
        _checks.refuse("gamma", gamma, f"{gamma_names} or a number of 0 or more")
    is_callable = callable(params["kernel"]) and "precomputed" in names
    name = _checks.choice("kernel", "precomputed" if is_callable else params["kernel"], names)
    return _core.Kernel(
        _core.KernelType[name],
        rule,
        value,
        _checks.integer("degree", params["degree"], 0),
        _checks.number("coef0", params["coef0"]),
    )


def class_weights(class_weight: Any, classes: NDArray[Any]) -> tuple[list[float], bool]:
    """Return the factor of each class, if they are given, and whether to balance them instead."""
    if class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced"):
        return [], class_weight is not None
    if not isinstance(class_weight, Mapping):
        _checks.refuse("class_weight", class_weight, "None, 'balanced' or a dict")
    labels = classes.tolist()
    # A fold may lack a class that has a weight, but then no other class lacks one.
    unknown = [label for label in class_weight if label not in labels]
    if unknown and any(label not in class_weight for label in labels):
        raise ValueError(f"class_weight names {unknown}, which are not among the classes {labels}.")
    return [_checks.number("class_weight", class_weight.get(label, 1.0)) for label in labels], False


def max_iter(params: Mapping[str, Any]) -> int:
    return _checks.integer("max_iter", params["max_iter"], -1, 2**63 - 1)


def quick_seed(random_state: Any) -> int:
    """An integer is its own seed: making a generator from it would cost as much as a small fit."""
    if isinstance(random_state, Integral):
        return _checks.integer("random_state", random_state, 0, 2**32 - 1)
    return _checks.seed(random_state)


def metric(scoring: Any, classes: NDArray[Any] | None) -> tuple[_core.Metric, int] | None:
    """Return the metric and its positive class, if the core has it."""
    name = ("r2" if classes is None else "accuracy") if scoring is None else scoring
    if not isinstance(name, str) or name not in _core.Metric.__members__:
        return None
    if (_core.Metric[name].value >= _core.Metric.r2.value) != (classes is None):
        return None
    labels = [] if classes is None else classes.tolist()
    if name == "f1" and len(labels) == 2 and 1 not in labels:
        raise ValueError(
            f"scoring='f1' takes the label 1 as positive, but the classes are {labels}. Use "
            "'f1_macro', or make_scorer(f1_score, pos_label=...)."
        )
    return _core.Metric[name], labels.index(1) if name == "f1" and 1 in labels else 0
