"""A bare estimator and a pipeline, seen alike."""

from typing import Any

from sklearn.pipeline import Pipeline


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
