"""The steps of an estimator, whether it is bare or a pipeline."""

import math
from typing import Any

from sklearn.pipeline import Pipeline


def only_fills_nan(imputer: Any) -> bool:
    """Whether a SimpleImputer does what the core's does."""
    marker = imputer.missing_values
    return isinstance(marker, float) and math.isnan(marker) and not imputer.add_indicator


def steps_of(estimator: Any) -> list[tuple[str, Any]]:
    """Return each step that does something, with the prefix of its parameters' names."""
    if type(estimator) is not Pipeline:
        return [("", estimator)]
    return [
        (f"{name}__{prefix}", inner)
        for name, step in estimator.steps
        if step is not None and not isinstance(step, str)
        for prefix, inner in steps_of(step)
    ]
