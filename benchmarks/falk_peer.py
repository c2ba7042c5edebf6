"""FaLK-SVM in NumPy and scikit-learn, on all cores, with centres in random order."""

from itertools import product
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

_MAX_BATCH = 256


class PeerFalk:
    def __init__(self, C: float, gamma: float, n_neighbors: int = 1000) -> None:
        self.C, self.gamma, self.n_neighbors = C, gamma, n_neighbors

    def _fit_local(self, X: Any, y: Any) -> Any:
        is_mixed = y.min() < y.max()
        return (SVC(C=self.C, gamma=self.gamma) if is_mixed else DummyClassifier()).fit(X, y)

    def fit(self, X: Any, y: Any) -> Self:
        size = min(self.n_neighbors, len(y))
        inner = size // 2
        self.index = NearestNeighbors(algorithm="auto", n_jobs=-1).fit(X)
        ranks, self.homes = np.full(len(y), inner), np.zeros(len(y), int)
        lists: list[Any] = []
        waiting = np.random.default_rng(0).permutation(len(y))
        while len(waiting := waiting[ranks[waiting] == inner]):
            centers = waiting[: int(np.clip(len(y) // (4 * inner), 4, _MAX_BATCH))]
            found = self.index.kneighbors(X[centers], size, return_distance=False)
            for center, rows in zip(centers, found, strict=True):
                if ranks[center] < inner:
                    continue
                is_nearer = np.arange(inner) < ranks[rows[:inner]]
                owned = rows[:inner][is_nearer]
                ranks[owned], self.homes[owned] = np.flatnonzero(is_nearer), len(lists)
                ranks[center], self.homes[center] = 0, len(lists)
                lists.append(rows)
        self.models = Parallel(-1, prefer="threads")(
            delayed(self._fit_local)(X[rows], y[rows]) for rows in lists
        )
        return self

    def predict(self, X: Any) -> Any:
        homes = self.homes[self.index.kneighbors(X, 1, return_distance=False)[:, 0]]
        order = np.argsort(homes)
        groups = np.split(order, np.flatnonzero(np.diff(homes[order])) + 1)
        answers = Parallel(-1, prefer="threads")(
            delayed(self.models[homes[rows[0]]].predict)(X[rows]) for rows in groups
        )
        return np.concatenate(answers)[np.argsort(order)]


class PeerFalkCV(PeerFalk):
    """Picks its parameters as FalkSVCCV does, by 5 folds inside 20 neighbourhoods."""

    def _hits(self, X: Any, y: Any, inner: int, C: float, quantile: float) -> int:
        gamma = 1 / np.quantile(euclidean_distances(X[:100], squared=True) + 1e-12, quantile)
        hits, rows = 0, np.arange(len(y))
        for fold in range(5):
            is_test = (rows < inner) & (rows % 5 == fold)
            model = PeerFalk(C, gamma)._fit_local(X[~is_test], y[~is_test])
            hits += int(np.sum(model.predict(X[is_test]) == y[is_test]))
        return hits

    def fit(self, X: Any, y: Any) -> Self:
        sizes = sorted({min(size, len(y)) for size in (250, 500, 1000, 2000)})
        centers = np.random.default_rng(0).permutation(len(y))[:20]
        lists = NearestNeighbors(n_jobs=-1).fit(X).kneighbors(X[centers], sizes[-1], False)
        grid, best = list(product((1, 4, 16, 64), (0.01, 0.1, 0.5, 0.9))), -1
        for size in sizes:
            hits = Parallel(-1, prefer="threads")(
                delayed(self._hits)(X[rows[:size]], y[rows[:size]], sizes[0] // 2, *point)
                for point, rows in product(grid, lists)
            )
            totals = np.reshape(hits, (len(grid), -1)).sum(axis=1)
            if totals.max() < best:
                break
            best, self.n_neighbors, self.C = int(totals.max()), size, grid[totals.argmax()][0]
        return super().fit(X, y)
