"""The parameters of an SVM, translated for the core."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmsvm import _checks, _core


def _kernel(params: Mapping[str, Any]) -> _core.Kernel:
    gamma = params["gamma"]
    if isinstance(gamma, Real):
        rule, value = _core.GammaRule.given, float(gamma)
    elif isinstance(gamma, str) and gamma in ("scale", "auto"):
        rule, value = _core.GammaRule[gamma], 0.0
    else:
        _checks.refuse("gamma", gamma, "'scale', 'auto' or a number of 0 or more")
    name = "precomputed" if callable(params["kernel"]) else params["kernel"]
    return _core.Kernel(
        _core.KernelType[_checks.choice("kernel", name, _core.KernelType.__members__)],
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


def _set_class_options(
    params: Mapping[str, Any], classes: NDArray[Any], options: _core.SvmOptions
) -> None:
    options.probability = _checks.flag("probability", params["probability"])
    options.break_ties = _checks.flag("break_ties", params["break_ties"])
    _checks.choice("decision_function_shape", params["decision_function_shape"], ("ovr", "ovo"))
    class_weight = params["class_weight"]
    is_balanced = isinstance(class_weight, str) and class_weight == "balanced"
    weights = [] if is_balanced or class_weight is None else _class_weights(class_weight, classes)
    if "nu" not in params:  # LIBSVM's nu form has no class weights.
        options.balance_classes, options.class_weights = is_balanced, weights


def svm_options(params: Mapping[str, Any], classes: NDArray[Any] | None = None) -> _core.SvmOptions:
    """Translate the parameters that a machine has. Only a classifier has classes."""
    options = _core.SvmOptions()
    options.kernel = _kernel(params)
    for name in ("C", "nu", "epsilon"):
        if name in params:
            setattr(options, name.lower(), _checks.number(name, params[name]))
    options.tolerance = _checks.number("tol", params["tol"])
    options.max_iterations = _checks.integer("max_iter", params["max_iter"], -1, 2**63 - 1)
    options.shrinking = _checks.flag("shrinking", params["shrinking"])
    options.cache_megabytes = _checks.number("cache_size", params["cache_size"])
    if not isinstance(params["verbose"], np.bool_):
        _checks.integer("verbose", params["verbose"], 0)
    if classes is not None:
        _set_class_options(params, classes, options)
    return options
