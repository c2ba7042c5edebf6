"""An estimator's settings and fitted attributes as data. docs/formats.md has the format.

Only the classes listed here are ever built from a file. Their names, and those of their
attributes, are part of the format.
"""

import inspect
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

import numpy as np
from scipy import stats
from sklearn import model_selection
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

import swarmsvm
from swarmsvm import _core, optimize
from swarmsvm.search import SwarmSearchCV
from swarmsvm.search._space import GammaRange
from swarmsvm.storage._chain import FOREIGN_STEPS, cannot_store


@dataclass(frozen=True)
class NotStored:
    """Stands for a setting that was code, such as a callback, and that no prediction needs."""

    what: str

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise ValueError(f"A model file holds no code, so {self.what} is gone. Set it again.")

    split = get_n_splits = __call__


_ESTIMATORS = (
    *("SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "TwinSVC", "ProjectionTwinSVC", "FalkSVC"),
    *("FalkSVCCV", "WeightedNB", "TableEncoder", "ColumnSelector", "WeightShareSelector"),
    "SwarmSearchCV",
)
_SETTINGS = (
    *("Bat", "TabooBat", "PSO", "QPSO", "FishSwarm", "Genetic", "Grid", "Random"),
    *("Real", "Integer", "Categorical"),
)
_SPLITTERS = (
    *("KFold", "StratifiedKFold", "GroupKFold", "StratifiedGroupKFold", "ShuffleSplit"),
    *("StratifiedShuffleSplit", "RepeatedKFold", "RepeatedStratifiedKFold"),
)
_CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(getattr(swarmsvm, name) for name in _ESTIMATORS),
        *(getattr(optimize, name) for name in _SETTINGS),
        *(getattr(model_selection, name) for name in _SPLITTERS),
        *(*FOREIGN_STEPS, Pipeline, GammaRange, NotStored),
    )
}
_CORE_CLASSES: dict[str, Any] = {
    "svm": _core.SvmModel,
    "twin": _core.TwinModel,
    "falk": _core.FalkModel,
    "naive_bayes": _core.NaiveBayesModel,
    "preprocessor": _core.Preprocessor,
}
_CORE_KINDS = {kind: name for name, kind in _CORE_CLASSES.items()}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
#: What follows from the rest, or only concerns a later fit on this machine.
_LEFT_OUT = ("scorer_", "_metadata_request", "memory")
_PLAIN = {type(None), bool, int, float, str}


@cache
def _parameter_names(kind: type) -> list[str]:
    return [name for name in inspect.signature(kind).parameters if name not in _LEFT_OUT]


def _converted(items: Any, convert: Callable[[Any], Any]) -> list[Any]:
    """Most lists have only what JSON holds as it is, and may have an item for each column."""
    if set(map(type, items)) <= _PLAIN:
        return list(items)
    return [item if type(item) in _PLAIN else convert(item) for item in items]


def _fields(values: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    return {
        n: v if type(v) in _PLAIN else convert(v) for n, v in values.items() if n not in _LEFT_OUT
    }


def _is_distribution(family: Any) -> bool:
    return isinstance(family, (stats.rv_continuous, stats.rv_discrete))


class _Writer:
    def __init__(self, model: Any) -> None:
        self._model = model
        self.blobs: list[bytes] = []

    def _attach(self, blob: bytes) -> int:
        self.blobs.append(blob)
        return len(self.blobs)

    def _array(self, array: Any) -> Any:
        if isinstance(array, np.ma.MaskedArray):
            return {"masked": [self._array(array.data), self._array(np.ma.getmaskarray(array))]}
        if array.dtype.kind not in "biufSUMm":
            return {"objects": [array.shape, self.write(array.ravel().tolist())]}
        return {"array": [array.shape, array.dtype.str, self._attach(array.tobytes())]}

    def _object(self, value: Any) -> Any:
        kind: Any = type(value)
        state = {**getattr(value, "cvargs", {}), **vars(value)}  # A repeated splitter has those.
        params = {name: state.pop(name) for name in _parameter_names(kind)}
        if kind in FOREIGN_STEPS:  # Their private attributes change with scikit-learn's version.
            state = {n: v for n, v in state.items() if n[-1] == "_" or n.endswith("output_config")}
        elif not isinstance(value, BaseEstimator):
            state = {}
        return {"object": [kind.__name__, _fields(params, self.write), _fields(state, self.write)]}

    def _other(self, value: Any) -> Any:
        if isinstance(value, np.random.RandomState):
            return {"generator": self.write(list(value.get_state()))}
        family = getattr(value, "dist", None)
        name = getattr(family, "name", "")
        if _is_distribution(family) and type(getattr(stats, name, None)) is type(family):
            return {"distribution": self.write([name, value.args, value.kwds])}
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, BaseEstimator):
            cannot_store(value)
        return self._object(NotStored(getattr(value, "__name__", type(value).__name__)))

    def write(self, value: Any) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind in (list, range):
            return _converted(value, self.write)
        if kind in _COLLECTIONS.values():
            return {kind.__name__: _converted(value, self.write)}
        if isinstance(value, dict):
            return {"dict": [[self.write(key), self.write(item)] for key, item in value.items()]}
        if isinstance(value, np.generic):
            return self.write(value.item())
        if isinstance(value, np.ndarray):
            return self._array(value)
        if value is self._model:
            return {"model": None}
        if kind in _CORE_KINDS:
            return {"core": [_CORE_KINDS[kind], self._attach(value.to_bytes())]}
        return self._object(value) if _CLASSES.get(kind.__name__) is kind else self._other(value)


class _Reader:
    """Has a method for each form."""

    def __init__(self, attachments: list[bytes], model: Any) -> None:
        self._attachments, self._model = attachments, model

    def read(self, value: Any) -> Any:
        if isinstance(value, list):
            return _converted(value, self.read)
        if not isinstance(value, dict):
            return value
        [(form, content)] = value.items()
        if form in _COLLECTIONS:
            return _COLLECTIONS[form](self.read(content))
        return getattr(self, f"_read_{form}")(*content or ())

    def _read_dict(self, *pairs: Any) -> Any:
        return {self.read(key): self.read(item) for key, item in pairs}

    def _read_array(self, shape: list[int], dtype: str, blob: int) -> Any:
        return np.frombuffer(self._attachments[blob], str(dtype)).reshape(shape).copy()

    def _read_objects(self, shape: list[int], items: list[Any]) -> Any:
        return np.fromiter(self.read(items), object, len(items)).reshape(shape)

    def _read_masked(self, data: Any, mask: Any) -> Any:
        return np.ma.MaskedArray(self.read(data), self.read(mask))

    def _read_model(self) -> Any:
        return self._model

    def _read_core(self, kind: str, blob: int) -> Any:
        return _CORE_CLASSES[kind](self._attachments[blob])

    def _read_generator(self, *state: Any) -> Any:
        generator = np.random.RandomState()
        generator.set_state(tuple(self.read(list(state))))
        return generator

    def _read_distribution(self, name: str, args: Any, kwds: Any) -> Any:
        if not _is_distribution(family := getattr(stats, name)):
            raise TypeError(f"{name} is no distribution")
        return family(*self.read(args), **self.read(kwds))

    def _read_object(self, name: str, params: dict[str, Any], state: dict[str, Any]) -> Any:
        kind = _CLASSES[name]
        # A parameter that this scikit-learn lacks is left out, and a new one gets its default.
        made = kind(
            **_fields({n: params[n] for n in _parameter_names(kind) if n in params}, self.read)
        )
        if kind is SimpleImputer and "statistics_" in state:  # A fit makes its private attributes.
            vars(made).update(vars(SimpleImputer().fit([[0.0]])) | made.get_params())
        vars(made).update(_fields(state, self.read))
        if kind is SwarmSearchCV and "cv_results_" in state:
            made.scorer_ = made._scoring().scorer
        return made


def describe(estimator: Any, model: Any) -> list[bytes]:
    """Return the attachments: JSON, then the arrays that it refers to. `model` is stored apart."""
    writer = _Writer(model)
    return [json.dumps(writer.write(estimator)).encode(), *writer.blobs]


def restore(attachments: list[bytes], model: Any) -> Any:
    try:
        return _Reader(attachments, model).read(json.loads(attachments[0]))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"The stored estimator is damaged, or needs a newer swarmsvm: {error!r}."
        ) from error
