"""FaLK-SVM in NumPy and scikit-learn, on all cores, with centres in random order."""

from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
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
