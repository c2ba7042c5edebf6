"""The routine behind `swarmsvm tune`: search, refit, and score on rows that neither saw."""

import time
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from swarmsvm import (
    SVC,
    FalkSVC,
    FalkSVCCV,
    ProjectionTwinSVC,
    SwarmSearchCV,
    TableEncoder,
    TwinSVC,
    WeightedNB,
)
from swarmsvm.cli._console import listed
from swarmsvm.cli._training import Training
from swarmsvm.search._configure import configure

_MACHINES = {"svc": SVC, "twin": TwinSVC, "ptsvm": ProjectionTwinSVC, "falk": FalkSVC}
_FOLDS = 5
#: Up to this many rows, every row is held out once. Beyond, a fifth of them is enough.
_MAX_NESTED_ROWS = 2500
#: Beyond this many, the search also scores its candidates on one fifth.
_MAX_CROSS_VALIDATED_ROWS = 10_000


@dataclass(frozen=True)
class Choice:
    params: dict[str, Any]
    support: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Outcome:
    model: Any
    choice: Choice
    folds: int
    held_out_rows: int
    #: Accuracies on those rows.
    score: float
    untuned_score: float


def _estimator(data: Training, args: Namespace) -> Pipeline:
    """The untuned model."""
    raw: dict[str, Any] = {
        "categorical_features": data.categorical or None,
        "missing_values": data.gaps,
    }
    if args.model == "nb":
        return Pipeline([("model", WeightedNB(weights="uniform", random_state=args.seed, **raw))])
    scale = args.scale or ("minmax" if data.table is None else "standard")
    if sparse.issparse(data.X):  # These keep the zeros.
        scalers = {"minmax": MaxAbsScaler(), "standard": StandardScaler(with_mean=False)}
        first = scalers.get(scale, "passthrough")
    else:
        first = TableEncoder(scale=None if scale == "none" else scale, **raw)
    machine = _MACHINES[args.model](random_state=args.seed)
    return Pipeline([("encoder", first), ("model", machine)])


def _splits(y: NDArray[Any], seed: int) -> list[Any]:
    """Every training part has two classes or more. Rarer classes go where they fall."""
    folds = min(_FOLDS, np.sort(np.unique(y, return_counts=True)[1])[-2])
    return list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y))


def check_classes(data: Training) -> None:
    labels, sizes = np.unique(data.y, return_counts=True)
    if np.count_nonzero(sizes >= 3) < 2:
        found = listed(f"{n} of {label!r}" for label, n in zip(labels.tolist(), sizes, strict=True))
        raise ValueError(f"tuning needs two classes with 3 rows or more; there are {found}.")
    if rare := labels[sizes < 3].tolist():
        data.notes.append(f"These classes have under 3 rows: {listed(map(repr, rare))}.")


class Tuner:
    def __init__(self, data: Training, args: Namespace, report: Callable[[str], None]) -> None:
        self._data, self._args, self._report = data, args, report
        self._untuned = _estimator(data, args)
        self._deadline = None if args.time is None else time.monotonic() + args.time

    def _inner_folds(self, y: NDArray[Any]) -> Any:
        if len(y) > _MAX_CROSS_VALIDATED_ROWS:
            return _splits(y, self._args.seed)[:1]
        has_rare_class = np.unique(y, return_counts=True)[1].min() < _FOLDS
        return _splits(y, self._args.seed) if has_rare_class else None

    def _choose_locally(self, X: Any, y: NDArray[Any]) -> Choice:
        local = FalkSVCCV(random_state=self._args.seed)
        clone(self._untuned).set_params(model=local).fit(X, y)
        names = ("n_neighbors", "C", "gamma_quantile")
        return Choice({f"model__{name}": local.best_params_[name] for name in names})

    def _choose(self, X: Any, y: NDArray[Any], searches_left: int) -> Choice:
        args = self._args
        if args.model == "nb" and not args.select_features:
            return Choice({})
        if args.model == "falk" and not args.select_features and len(y) > _MAX_CROSS_VALIDATED_ROWS:
            return self._choose_locally(X, y)
        search = SwarmSearchCV(
            self._untuned,
            select_features=args.select_features,
            cv=self._inner_folds(y),
            refit=False,
            verbose=-1 if args.quiet else 0,
            random_state=args.seed,
        )
        if self._deadline is not None:
            search.max_time = max((self._deadline - time.monotonic()) / searches_left, 1e-3)
        search.fit(X, y)
        return Choice(search.best_params_, search.support_ if args.select_features else None)

    def _fit(self, choice: Choice, X: Any, y: NDArray[Any]) -> Any:
        """With what would only slow the search down."""
        params = dict(choice.params)
        if self._args.model == "nb":
            params["model__weights"] = "swarm"
        elif self._args.model in ("svc", "falk") and not self._args.no_probabilities:
            params["model__probability"] = True
        return configure(self._untuned, params, choice.support, X).fit(X, y)

    def run(self) -> Outcome:
        X, y = self._data.X, self._data.y
        is_nested = len(y) <= _MAX_NESTED_ROWS
        splits = _splits(y, self._args.seed)[: None if is_nested else 1]
        hits = np.zeros(2)
        for done, (train, test) in enumerate(splits):
            self._report(f"Tuning without held-out part {done + 1} of {len(splits)}")
            rows, labels = X[train], y[train]
            choice = self._choose(rows, labels, len(splits) - done + is_nested)
            models = self._fit(choice, rows, labels), clone(self._untuned).fit(rows, labels)
            hits += [np.count_nonzero(model.predict(X[test]) == y[test]) for model in models]
        self._report(f"{'Tuning' if is_nested else 'Fitting'} on all {len(y):,} rows")
        choice = self._choose(X, y, 1) if is_nested else choice
        model = self._fit(choice, X if self._data.table is None else self._data.table, y)
        held_out = sum(len(test) for _, test in splits)
        return Outcome(model, choice, len(splits), held_out, *(hits / held_out).tolist())
