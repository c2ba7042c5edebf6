"""StoredModel."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.metaestimators import available_if

from swarmsvm import _core, _matrices, _tables, _threads
from swarmsvm._matrices import Floats


class StoredModel:
    """What `load` returns for a file that C++ saved. It predicts, and cannot be fitted again.

    Attributes
    ----------
    classes_ : ndarray
        The names of the labels or, if the file has none, their numbers.
    n_features_in_ : int
    """

    def __init__(self, pipeline: _core.Pipeline) -> None:
        self._pipeline = pipeline
        self.n_features_in_ = pipeline.inputs
        self.classes_ = self._named(np.array(pipeline.classes, np.intp))

    def _named(self, labels: NDArray[Any]) -> NDArray[Any]:
        names = self._pipeline.labels
        return np.array(names)[labels] if names else labels.astype(np.intp)

    def _rows(self, X: Any) -> Any:
        if sparse.issparse(X):
            return _matrices.for_core(X.tocsr())
        table, known = _tables.as_table(X), self._pipeline.columns
        if isinstance(table, np.ndarray) and table.dtype.kind in "iuf":
            return table
        names = _tables.column_names(table)
        if table.shape[1] != self.n_features_in_ or (names and known.names not in ([], names)):
            raise ValueError(f"X must have the columns {known.names or self.n_features_in_}.")
        rows, categorical = np.full(table.shape, np.nan), known.categories
        columns = _tables.split_columns(table)
        for j in self._pipeline.used_columns:
            if j not in categorical and columns[j].values.dtype.kind in "iuf":
                rows[:, j] = columns[j].values
            else:
                cells, positions = _tables.distinct_names(columns[j], ())
                rows[:, j] = self._pipeline.encode(j, cells)[positions]
        return rows

    def decision_function(self, X: Any) -> Floats:
        """Return a score for `classes_[1]` or, with more classes, one for each class."""
        scores = self._pipeline.scores(self._rows(X), _threads.count(None))
        return scores.reshape(-1, len(self.classes_)) if len(self.classes_) > 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class or target; for a one-class SVM, 1 inside and -1 outside."""
        if self._pipeline.task is _core.Task.classification:
            return self._named(self._pipeline.predict(self._rows(X), _threads.count(None)))
        scores = self.decision_function(X)
        return scores if self._pipeline.task is _core.Task.regression else 2 * (scores > 0) - 1

    @available_if(lambda self: self._pipeline.has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class in `classes_`."""
        values = self._pipeline.probabilities(self._rows(X), _threads.count(None))
        return values.reshape(-1, len(self.classes_))

    def score(self, X: Any, y: ArrayLike) -> float:
        """Return the accuracy, or a regressor's R^2."""
        metric = r2_score if self._pipeline.task is _core.Task.regression else accuracy_score
        return float(metric(y, self.predict(X)))
