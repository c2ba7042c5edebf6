"""save, load and export_libsvm."""

import os
from typing import Any

import numpy as np

from swarmsvm import _core
from swarmsvm.storage._chain import Chain, flatten
from swarmsvm.storage._description import describe, restore
from swarmsvm.storage._stored_model import StoredModel
from swarmsvm.svm._base import BaseSVM

Path = str | os.PathLike[str]


def as_pipeline(model: Any, names: list[str] | None = None) -> _core.Pipeline:
    """`names` are for the columns of a model that was fitted without any."""
    if isinstance(model, StoredModel):
        return model._pipeline
    chain = Chain(model)
    return chain.for_core(describe(model, chain.final._model), names)


def save(model: Any, path: Path) -> None:
    """Write a fitted model to a file, atomically, with all that raw rows need.

    Parameters
    ----------
    model : estimator
        A swarmsvm model, or a `SwarmSearchCV` or pipeline that ends in one. Its other steps may be
        `TableEncoder`, swarmsvm's selectors, `StandardScaler`, `MinMaxScaler`, `MaxAbsScaler`,
        `RobustScaler` and `SimpleImputer`. Anything else raises ValueError, and nothing is written.
    path : path
    """
    _core.save(as_pipeline(model), path)


def load(path: Path) -> Any:
    """Read a model file. It runs no code from the file, and raises ValueError if that is damaged.

    Returns the estimator that was saved or, for a file from C++, a `StoredModel`.
    """
    pipeline = _core.load(path)
    attachments = pipeline.attachments
    return restore(attachments, pipeline.model) if attachments else StoredModel(pipeline)


def export_libsvm(model: Any, path: Path) -> None:
    """Write a fitted `SVC`, `NuSVC`, `SVR`, `NuSVR` or `OneClassSVM` as a LIBSVM model, atomically.

    Column j is LIBSVM's feature j + 1. Its labels are integers, so text labels become their
    positions in `classes_`. A search may be around the SVM, but no step may come before it.
    """
    *steps, svm = flatten(model)
    if not isinstance(svm, BaseSVM) or callable(svm.kernel):
        what = "a callable kernel" if isinstance(svm, BaseSVM) else type(svm).__name__
        raise ValueError(f"LIBSVM's format cannot hold {what}; only an SVM with a named kernel.")
    if steps:
        raise ValueError(
            f"LIBSVM's format cannot hold {type(steps[0]).__name__}, or any step before the SVM. "
            "Export the last step, and give svm-predict transformed rows; or use swarmsvm.save."
        )
    core = svm._fitted
    labels = getattr(svm, "_labels", np.empty(0))
    if labels.dtype.kind not in "biuf":
        labels = np.searchsorted(svm.classes_, labels)
    if not (np.abs(labels.astype(float)) < 2**31).all():
        raise ValueError(f"LIBSVM's labels are 32-bit integers; got {labels.tolist()}.")
    _core.export_libsvm(core, path, labels.astype(int).tolist(), hasattr(svm, "nu"))
