"""Whether the answers are those of LIBSVM."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import svm
from sklearn.base import is_classifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

import swarmsvm
from benchmarks.harness import Row, Settings

REGRESSION_SETS = ("abalone", "california-housing", "cpusmall")
#: Sets are cut to this many rows, a fifth of which are predicted.
AGREEMENT_ROWS = 5000


def dual_objective(model: Any, y: Any, gamma: float) -> float:
    """In float64, and summed over the pairs of classes."""
    kernel = rbf_kernel(model.support_vectors_, gamma=gamma)
    beta = model.dual_coef_.toarray() if sparse.issparse(model.dual_coef_) else model.dual_coef_
    if not is_classifier(model):
        gain = y[model.support_] @ beta[0] - model.epsilon * np.abs(beta).sum()
        return float(gain - beta[0] @ kernel @ beta[0] / 2)
    members = np.split(np.arange(len(kernel)), np.cumsum(model.n_support_)[:-1])
    total = np.abs(beta).sum()
    for a, b in combinations(range(len(members)), 2):
        rows, pair = (
            np.r_[members[a], members[b]],
            np.r_[beta[b - 1, members[a]], beta[a, members[b]]],
        )
        total -= pair @ kernel[np.ix_(rows, rows)] @ pair / 2
    return float(total)


def _compare(machine: str, X: Any, y: Any) -> Row:
    cut = 4 * len(y) // 5
    ours, peer = (
        getattr(module, machine)(C=10).fit(X[:cut], y[:cut]) for module in (swarmsvm, svm)
    )
    first, second = (dual_objective(model, y, ours.gamma_) for model in (ours, peer))
    are_same = np.abs(ours.predict(X[cut:]) - peer.predict(X[cut:])) < 0.01
    return {
        "objective over peer's": first / second - 1,
        "same predictions %": 100 * are_same.mean(),
    }


def agreement(settings: Settings) -> Iterator[Row]:
    """Dual objectives and predictions against LIBSVM's, with an RBF kernel and C = 10."""
    files = settings.folder.glob("*") if settings.folder else []
    names = {path.name.split(".")[0] for path in files if {".csv", ".libsvm"} & set(path.suffixes)}
    for name in settings.names(sorted(names)):
        X, y = settings.load(name)
        chosen = np.random.default_rng(0).permutation(len(y))[:AGREEMENT_ROWS]
        X, y = X[chosen], y[chosen]
        if sparse.issparse(X):
            X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        scaled = StandardScaler(with_mean=not sparse.issparse(X)).fit_transform(X)
        for scaling, rows in (("none", X), ("standard", scaled)):
            machine = "SVR" if name in REGRESSION_SETS else "SVC"
            yield {"set": name, "scaling": scaling, **_compare(machine, rows, y)}


SUITES = {"agreement": agreement}
