"""The parameters of an SVM, translated for the core."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmsvm import _checks, _core, _parameters


def _set_class_options(
    params: Mapping[str, Any], classes: NDArray[Any], options: _core.SvmOptions
) -> None:
    options.probability = _checks.flag("probability", params["probability"])
    options.break_ties = _checks.flag("break_ties", params["break_ties"])
    _checks.choice("decision_function_shape", params["decision_function_shape"], ("ovr", "ovo"))
    weights, is_balanced = _parameters.class_weights(params["class_weight"], classes)
    if "nu" not in params:  # LIBSVM's nu form has no class weights.
        options.balance_classes, options.class_weights = is_balanced, weights


def svm_options(params: Mapping[str, Any], classes: NDArray[Any] | None = None) -> _core.SvmOptions:
    """Translate the parameters that a machine has. Only a classifier has classes."""
    options = _core.SvmOptions()
    options.kernel = _parameters.kernel(params, _core.KernelType.__members__)
    for name in ("C", "nu", "epsilon"):
        if name in params:
            setattr(options, name.lower(), _checks.number(name, params[name]))
    options.tolerance = _checks.number("tol", params["tol"])
    options.max_iterations = _parameters.max_iter(params)
    options.shrinking = _checks.flag("shrinking", params["shrinking"])
    options.cache_megabytes = _checks.number("cache_size", params["cache_size"])
    if not isinstance(params["verbose"], np.bool_):
        _checks.integer("verbose", params["verbose"], 0)
    if classes is not None:
        _set_class_options(params, classes, options)
    return options
