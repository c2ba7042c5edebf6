"""Generated data of many shapes, on which nothing in the library was tuned."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

_BLOBS_PER_CLASS = 3
_LATENT_FEATURES = 12


@dataclass(frozen=True)
class Shape:
    rows: int
    features: int
    classes: int = 2
    dtype: str = "float64"
    #: Values per row of a sparse matrix; 0 for a dense one.
    filled: int = 0
    #: Of a blob, whose centre is standard normal.
    spread: float = 0.8

    def __str__(self) -> str:
        form = "sparse" if self.filled else self.dtype
        return f"{self.rows}x{self.features},{self.classes},{form}"

    def _dense(self, blobs: Any, rng: np.random.Generator) -> Any:
        """Blobs in a few dimensions, mixed into all the features, with noise on each."""
        latent = min(self.features, _LATENT_FEATURES)
        points = rng.normal(size=(blobs.max() + 1, latent))[blobs]
        points += self.spread * rng.normal(size=points.shape)
        if latent == self.features:
            return points
        mixed = points @ rng.normal(0, latent**-0.5, (latent, self.features))
        return mixed + 0.3 * rng.normal(size=mixed.shape)

    def _sparse(self, blobs: Any, rng: np.random.Generator) -> Any:
        """Like text: words by Zipf's law, a fifth of them from the blob's own order. Unit rows."""
        words = (self.features ** rng.random((len(blobs), self.filled))).astype(np.int32) - 1
        shifts = rng.integers(self.features, size=blobs.max() + 1, dtype=np.int32)[blobs, None]
        words = (words + shifts * (rng.random(words.shape) < 0.2)) % self.features
        starts = np.arange(0, words.size + 1, self.filled, dtype=np.int32)
        X = sparse.csr_matrix(
            (rng.random(words.size), words.ravel(), starts), (len(blobs), self.features)
        )
        X.sum_duplicates()
        X.data /= np.repeat(sparse.linalg.norm(X, axis=1), np.diff(X.indptr))
        return X

    def make(self) -> tuple[Any, Any, Any, Any, Any]:
        """Return rows to fit and to predict, the labels of each, and targets for a regressor."""
        rng = np.random.default_rng(self.rows + self.features)
        queries = min(self.rows, 20_000)
        blobs = rng.permutation(self.rows + queries) % (_BLOBS_PER_CLASS * self.classes)
        X = (self._sparse if self.filled else self._dense)(blobs, rng).astype(self.dtype)
        y, cut = blobs % self.classes, self.rows
        targets = np.sin(blobs[:cut]) + 0.05 * rng.normal(size=cut)
        return X[:cut], X[cut:], y[:cut], y[cut:], targets


SHAPES = {
    str(shape): shape
    for shape in (
        Shape(100, 2, spread=0.4),
        Shape(100, 50_000),
        Shape(1000, 20, 3, "float32"),
        Shape(2000, 2000, 2, "float32"),
        Shape(3000, 50_000, 5, filled=100),
        Shape(5000, 30, 100),
        Shape(10_000, 500, filled=15),
        Shape(20_000, 10, 2, "float32"),
        Shape(1_000_000, 8, spread=0.3),
    )
}
