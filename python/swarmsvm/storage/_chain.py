"""A fitted estimator as the core's pipeline: columns, steps, a model and labels."""

from typing import Any, NoReturn

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from swarmsvm import _core
from swarmsvm._classifier import CoreClassifier
from swarmsvm._encoder import TableEncoder
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm._selector import WeightShareSelector
from swarmsvm.search import ColumnSelector, SwarmSearchCV
from swarmsvm.search._pipelines import only_fills_nan, steps_of
from swarmsvm.svm._base import BaseSVM

FOREIGN_STEPS = (MaxAbsScaler, MinMaxScaler, RobustScaler, SimpleImputer, StandardScaler)
_SELECTORS = (ColumnSelector, SwarmSearchCV, WeightShareSelector)


def cannot_store(step: Any, why: str = "") -> NoReturn:
    known = ", ".join(kind.__name__ for kind in FOREIGN_STEPS)
    why = why or f"a model file holds swarmsvm's own estimators, and before them {known}"
    name = f"{type(step).__module__.partition('.')[0]}'s {type(step).__name__}"
    raise ValueError(f"{name} cannot be stored: {why}. A pickle can hold it.")


def flatten(model: Any) -> list[Any]:
    """The steps that a row goes through. A search that comes last stands for its best estimator."""
    if not (steps := [step for _, step in steps_of(model)]):
        cannot_store(model, "it has no steps")
    if not isinstance(search := steps[-1], SwarmSearchCV):
        return steps
    check_is_fitted(search)
    if not hasattr(search, "best_estimator_"):
        cannot_store(search, "with refit=False it has no model")
    return steps[:-1] + flatten(search.best_estimator_)


def _column_maps(width: int, **given: Any) -> _core.Preprocessor:
    """Each column becomes clip((x - shift) * scale + offset, low, high), and a gap `fill`."""
    maps = {"fill": np.nan, "shift": 0, "scale": 1, "offset": 0, "low": -np.inf, "high": np.inf}
    maps |= {name: values for name, values in given.items() if values is not None}
    columns = [np.broadcast_to(values, width) for values in maps.values()]
    return _core.Preprocessor.from_columns(np.column_stack(columns))


def _imputer(step: SimpleImputer) -> _core.Preprocessor:
    if not only_fills_nan(step) or step.statistics_.dtype.kind not in "iufO":
        cannot_store(step, "only one that fills NaN, without indicators, can")
    try:
        fills = step.statistics_.astype(np.float64)
    except (TypeError, ValueError):
        cannot_store(step, "it fills text, for which there is TableEncoder")
    return _column_maps(len(fills), fill=fills).keeping(~np.isnan(fills))


def _scaler(step: Any) -> _core.Preprocessor:
    width = step.n_features_in_
    clips = getattr(step, "clip", False)
    if type(step) is MinMaxScaler:
        low, high = step.feature_range if clips else (None, None)
        return _column_maps(width, scale=step.scale_, offset=step.min_, low=low, high=high)
    low, high = (-1, 1) if clips else (None, None)
    shift = step.mean_ if getattr(step, "with_mean", False) else getattr(step, "center_", None)
    scale = None if step.scale_ is None else 1 / step.scale_.astype(np.float64)
    return _column_maps(width, shift=shift, scale=scale, low=low, high=high)


def _preprocessor(step: Any) -> _core.Preprocessor:
    if type(step) not in (TableEncoder, *_SELECTORS, *FOREIGN_STEPS):
        cannot_store(step)
    check_is_fitted(step)
    if isinstance(step, TableEncoder):
        return step._preprocessor
    if isinstance(step, _SELECTORS):
        return _core.Preprocessor.identity(len(step.support_)).keeping(step.support_)
    return _imputer(step) if type(step) is SimpleImputer else _scaler(step)


class Chain:
    """Raises ValueError for a step that the core cannot run."""

    def __init__(self, model: Any) -> None:
        *self._steps, self.final = flatten(model)
        self._preprocessors = [_preprocessor(step) for step in self._steps]
        if isinstance(self.final, (TableEncoder, *_SELECTORS, *FOREIGN_STEPS)):
            cannot_store(self.final, "a model file must end in a model that predicts")
        if not isinstance(self.final, (BaseSVM, CoreClassifier, WeightedNB)):
            cannot_store(self.final)
        if callable(kernel := getattr(self.final, "kernel", None)):
            name = getattr(kernel, "__name__", repr(kernel))
            cannot_store(self.final, f"its callable kernel {name} is code")
        if "_model" not in vars(self.final):
            check_is_fitted(self.final)

    def _columns(self, names: list[str] | None) -> _core.Columns:
        """Categories are those of the raw table, so only selectors may come before their reader."""
        steps = [*self._steps, self.final]
        sources: Any = np.arange(steps[0].n_features_in_)
        categories, markers = {}, []
        for step in steps:
            if isinstance(step, (TableEncoder, WeightedNB)):
                own = {j: c.tolist() for j, c in enumerate(step.categories_) if c is not None}
                if sources is not None:
                    categories = {int(sources[j]): known for j, known in own.items()}
                    markers = [*sorted(step.missing_values), "<NA>"]
                elif own:
                    cannot_store(step, "it reads categories, so only selectors may come before it")
            selects = sources is not None and isinstance(step, _SELECTORS)
            sources = sources[step.support_] if selects else None
        names = names or list(getattr(steps[0], "feature_names_in_", ()))
        return _core.Columns(names, categories, markers)

    def for_core(self, attachments: list[bytes], names: list[str] | None) -> _core.Pipeline:
        final = self.final
        labels = getattr(final, "_labels", getattr(final, "classes_", ()))
        return _core.Pipeline(
            final._model,
            self._preprocessors,
            self._columns(names),
            [str(label) for label in labels],
            bool(getattr(final, "break_ties", False)),
            attachments,
        )
