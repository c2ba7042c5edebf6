"""Twin SVMs in NumPy, SciPy and OSQP: the same mathematics, as a careful user would write it."""

from itertools import combinations
from typing import Any, Self

import numpy as np
import osqp
from scipy import linalg, sparse
from scipy.linalg.blas import dgemm, dsyrk
from sklearn.metrics.pairwise import rbf_kernel

_RIDGE = 0.125


def _solve(quadratic: Any, linear: Any, constraints: Any, lower: Any, upper: Any) -> Any:
    solver = osqp.OSQP()
    solver.setup(quadratic, linear, constraints, lower, upper, verbose=False)
    return solver.solve(raise_error=False).x


def _dense_dual(upper_triangle: Any, C: float) -> Any:
    rows = len(upper_triangle)
    bounds = sparse.identity(rows, format="csc")
    quadratic = sparse.csc_matrix(np.triu(upper_triangle))
    return _solve(quadratic, -np.ones(rows), bounds, np.zeros(rows), np.full(rows, C))


def _lifted_dual(Z: Any, C: float) -> Any:
    """With v = Z'a as variables too, nothing is rows by rows. Returns v."""
    rows, width = Z.shape
    is_v = np.r_[np.ones(width), np.zeros(rows)]
    constraints = sparse.bmat(
        [[-sparse.identity(width), Z.T], [None, sparse.identity(rows)]], format="csc"
    )
    quadratic = sparse.diags(is_v, format="csc")
    return _solve(quadratic, is_v - 1, constraints, 0 * is_v, C * (1 - is_v))[:width]


def _half(P: Any, R: Any, C: float, lifts: bool) -> Any:
    # Every product is SciPy's: NumPy's BLAS has a second pool of threads, which would compete.
    is_wide = P.shape[1] > P.shape[0]
    scatter = dsyrk(1.0, P.T, trans=is_wide, lower=True)
    scatter[np.diag_indices_from(scatter)] += _RIDGE
    L = linalg.cholesky(scatter, lower=True, overwrite_a=True, check_finite=False)

    def divide(rows: Any, trans: str = "N") -> Any:
        return linalg.solve_triangular(L, rows, trans=trans, lower=True, check_finite=False)

    if is_wide:
        Y = divide(dgemm(1.0, P.T, R.T, trans_a=True))
        a = _dense_dual((dsyrk(1.0, R.T, trans=True) - dsyrk(1.0, Y, trans=True)) / _RIDGE, C)
        return (
            np.einsum("j,jf", a, R) - np.einsum("i,if", divide(np.einsum("ij,j", Y, a), "T"), P)
        ) / _RIDGE
    Z = divide(R.T)
    return divide(
        _lifted_dual(Z.T, C) if lifts else Z @ _dense_dual(dsyrk(1.0, Z, trans=True), C), "T"
    )


class PeerTwin:
    """A binary classifier of the labels 0 and 1. Without a gamma it is linear."""

    def __init__(
        self,
        C1: float = 1,
        C2: float = 1,
        gamma: float | None = None,
        projects: bool = False,
        lifts: bool = True,
    ) -> None:
        self.C1, self.C2, self.gamma, self.projects, self.lifts = C1, C2, gamma, projects, lifts

    def _map(self, X: Any) -> Any:
        if self.gamma is None:
            return X
        if sparse.issparse(X):
            return rbf_kernel(X, self.basis, self.gamma)
        exponents = dgemm(2 * self.gamma, self.basis.T, X.T, trans_a=True).T
        exponents -= self.gamma * (X**2).sum(axis=1)[:, None]
        exponents -= self.gamma * (self.basis**2).sum(axis=1)
        return np.exp(exponents, out=exponents)

    def fit(self, X: Any, y: Any) -> Self:
        self.basis: Any = None if self.gamma is None else X
        rows = self._map(X) if self.projects else np.c_[self._map(X), np.ones(len(y))]
        self.planes = []
        for label, C in ((1, self.C1), (0, self.C2)):
            P, R = rows[y == label], rows[y != label]
            if self.projects:
                mean = P.mean(axis=0)
                w = _half(P - mean, R - mean, C, self.lifts)
                self.planes.append(np.r_[w, -mean @ w])
            else:
                self.planes.append(_half(P, R, C, self.lifts))
        return self

    def predict(self, X: Any) -> Any:
        planes = np.transpose(self.planes)
        positive, negative = np.abs(self._map(X) @ planes[:-1] + planes[-1]).T
        return positive < negative

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == y))


class PeerTwinVoting:
    """One for each pair of classes, which count from 0. Sparse rows stay so for a kernel."""

    def __init__(self, C1: float, gamma: float | None, projects: bool) -> None:
        self.C1, self.gamma, self.projects = C1, gamma, projects

    def fit(self, X: Any, y: Any) -> Self:
        self.pairs = {}
        for first, second in combinations(range(y.max() + 1), 2):
            rows = np.flatnonzero((y == first) | (y == second))
            own = X[rows].toarray() if sparse.issparse(X) and self.gamma is None else X[rows]
            lifts = self.gamma is None and own.shape[1] < len(rows)
            machine = PeerTwin(self.C1, 1, self.gamma, self.projects, lifts)
            self.pairs[first, second] = machine.fit(own, y[rows] == second)
        return self

    def predict(self, X: Any) -> Any:
        votes = np.zeros((max(self.pairs)[1] + 1, X.shape[0]), np.int32)
        for (first, second), machine in self.pairs.items():
            wins = machine.predict(X)
            votes[second] += wins
            votes[first] += ~wins
        return votes.argmax(axis=0)
