"""What the twin and local classifiers share: labels, input, and predictions from the core."""

from typing import Any

from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from swarmsvm import _checks, _matrices, _threads
from swarmsvm._fitted import SolverEstimator
from swarmsvm._matrices import Floats


class TrainingData:
    """The arguments of `fit`, checked and as the core takes them."""

    def __init__(self, estimator: Any, X: Any, y: ArrayLike, sample_weight: Any) -> None:
        rows, targets = _matrices.check_training_data(estimator, X, y)
        self.given, self.rows = X, _matrices.for_core(rows)
        self.classes, self.labels = _matrices.encode_labels(targets)
        self.weights = _checks.row_weights(sample_weight, len(self.labels))


class CoreClassifier(ClassifierMixin, SolverEstimator):
    def _adopt(self, model: Any, data: TrainingData) -> None:
        _matrices.remember_columns(self, data.given)
        self._model, self._labels, self.classes_ = model, data.classes, data.classes[model.classes]

    def _apply(self, method: str, X: Any) -> Any:
        call = getattr(self._fitted, method)
        return call(
            _matrices.for_core(_matrices.check_queries(self, X)), _threads.count(self.n_jobs)
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each row."""
        positions = self._apply("predict", X)
        labels: NDArray[Any] = self._labels[positions]
        return labels

    def decision_function(self, X: Any) -> Floats:
        """Return a score for `classes_[1]` or, with more classes, one for each class."""
        classes = len(self._fitted.classes)
        scores: Floats = self._apply("decision_values" if classes == 2 else "class_scores", X)
        return scores if classes == 2 else scores.reshape(-1, classes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
