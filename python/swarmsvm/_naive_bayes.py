"""WeightedNB."""

from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmsvm import _checks, _core, _matrices, _tables, _threads
from swarmsvm._gaps import GAP_MARKERS
from swarmsvm._tables import Categories, Floats
from swarmsvm.optimize._methods import Optimizer, as_optimizer


def _has_fixed_weights(model: "WeightedNB") -> bool:
    if isinstance(model.weights, str) and model.weights != "uniform":
        raise AttributeError("partial_fit needs fixed weights: 'uniform' or an array.")
    return True


def _targets(y: Any, table: Any) -> NDArray[Any]:
    if type(y) is np.ndarray and y.shape == table.shape[:1] and y.dtype.kind in "iu":
        return y
    if y is None:
        raise ValueError("WeightedNB requires y to be passed, but the target y is None.")
    targets: NDArray[Any] = column_or_1d(
        check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
    )
    check_consistent_length(table, targets)
    return targets


def _positions(targets: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.intp]:
    found, labels = _matrices.encode_labels(targets)
    if unknown := set(found.tolist()) - set(classes.tolist()):
        raise ValueError(
            f"y has the labels {sorted(unknown)}, not among the classes {classes.tolist()}."
        )
    return np.searchsorted(classes, found)[labels]


class WeightedNB(ClassifierMixin, BaseEstimator):
    """Naive Bayes with a weight on each feature, for a table as it comes.

    A numeric column is Gaussian. A column is categorical if its type says so, if it has text that
    is not a number, or if `categorical_features` names it. A gap or a category that `fit` did not
    see is skipped for that row.

    Parameters
    ----------
    weights : {"swarm", "uniform", "accuracy"} or array, default="swarm"
        The exponent on each feature's likelihood: searched, 1 (plain naive Bayes), the feature's
        own accuracy rescaled to mean 1, or given.
    categorical_features : list of names, positions or booleans, default=None
        More columns to take as categories, such as integer codes.
    alpha : float, default=1.0
        Added to the count of every category.
    var_smoothing : float, default=1e-9
        This share of a column's own variance is added to its variance in each class.
    missing_values : collection of str, default=("?", "NA", "N/A", "NaN", "nan", "null")
        Text that marks a gap, as empty text, None and NaN always do. One such as "-999" also
        marks that number.
    objective : {"brier", "paper", "printed"}, default="brier"
        What the swarm minimises. "brier" holds up on new data; the others are for `papers.nb_iba`.
    optimizer : str or Optimizer, default="taboo_bat"
    max_evals, n_runs : int, default=2000, 8
        The weights are the mean of `n_runs` searches of `max_evals` candidates each.
    n_jobs : int or None, default=None
        Threads. None and -1 use every available core. It never changes the result.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_, class_count_, class_prior_ : ndarray
        The labels, the weight of each one's rows, and its share.
    feature_weights_ : ndarray
    categories_ : list
        For each column, the names of its categories, or None if it is numeric.
    """

    def __init__(
        self,
        *,
        weights: str | ArrayLike = "swarm",
        categorical_features: Sequence[Any] | None = None,
        alpha: float = 1.0,
        var_smoothing: float = 1e-9,
        missing_values: Collection[str] = GAP_MARKERS,
        objective: str = "brier",
        optimizer: str | Optimizer = "taboo_bat",
        max_evals: int = 2000,
        n_runs: int = 8,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.weights = weights
        self.categorical_features = categorical_features
        self.alpha = alpha
        self.var_smoothing = var_smoothing
        self.missing_values = missing_values
        self.objective = objective
        self.optimizer = optimizer
        self.max_evals = max_evals
        self.n_runs = n_runs
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _options(self, categories: Categories) -> _core.NaiveBayesOptions:
        weighting, given = "given", []
        if isinstance(self.weights, str):
            weighting = _checks.choice("weights", self.weights, ("swarm", "uniform", "accuracy"))
        elif np.ndim(self.weights) == 1:
            given = [_checks.number("Each of the weights", w) for w in np.asarray(self.weights)]
        else:
            _checks.refuse(
                "weights", self.weights, "'swarm', 'uniform', 'accuracy' or a number per feature"
            )
        objectives = _core.WeightObjective.__members__
        search = _core.WeightSearch(
            objectives[_checks.choice("objective", self.objective, objectives)],
            as_optimizer(self.optimizer)._method(),
            _checks.integer("max_evals", self.max_evals, 1),
            _checks.integer("n_runs", self.n_runs, 1),
            _checks.seed(self.random_state) if weighting == "swarm" else 0,
        )
        smoothing = _core.Smoothing(
            _checks.number("alpha", self.alpha), _checks.number("var_smoothing", self.var_smoothing)
        )
        return _core.NaiveBayesOptions(
            _tables.categorical_columns(categories),
            smoothing,
            _core.Weighting[weighting],
            given,
            search,
        )

    def _encode(
        self, table: Any, known: Categories | None = None, learns: bool = True
    ) -> tuple[Categories, Floats]:
        """Return the categories, with any new ones if it `learns`, and the table as numbers."""
        markers = _tables.gap_markers(self.missing_values)
        named = _tables.named_columns(self.categorical_features if known is None else None, table)
        may_be_plain = not named.any() and (known is None or not _tables.has_categories(known))
        if may_be_plain and (numbers := _tables.plain_numbers(table, markers)) is not None:
            return [None] * len(named), numbers
        columns = _tables.split_columns(table)
        if known is None:
            is_categorical = _tables.find_categorical(columns, named, markers)
            known = [np.array([], np.str_) if wanted else None for wanted in is_categorical]
        categories = _tables.add_categories(columns, known, markers) if learns else known
        return categories, _tables.to_codes(columns, categories, markers)

    def _fit(
        self, table: Any, classes: NDArray[Any], labels: NDArray[np.intp], sample_weight: Any
    ) -> Self:
        categories, codes = self._encode(table)
        weights = _checks.row_weights(sample_weight, len(labels))
        model = _core.fit_naive_bayes(
            codes,
            labels,
            len(classes),
            self._options(categories),
            weights,
            _threads.count(self.n_jobs),
        )
        _matrices.remember_columns(self, table)
        self._model, self.classes_, self.categories_ = model, classes, categories
        return self

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Count the rows, each by its `sample_weight`, and find the features' weights."""
        table = _tables.as_table(X)
        return self._fit(table, *_matrices.encode_labels(_targets(y, table)), sample_weight)

    @available_if(_has_fixed_weights)
    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Count more rows, and keep the features' weights.

        The first call needs all the `classes`, and settles which columns are categorical.
        """
        table = _tables.as_table(X)
        targets = _targets(y, table)
        if not hasattr(self, "classes_"):
            if classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            return self._fit(
                table, np.unique(classes), _positions(targets, np.unique(classes)), sample_weight
            )
        if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            _checks.refuse("classes", classes, f"those of the first call, {self.classes_.tolist()}")
        validate_data(self, table, skip_check_array=True, reset=False)
        categories, codes = self._encode(table, self.categories_)
        weights = _checks.row_weights(sample_weight, len(targets))
        self._model = self._model.updated(
            codes, _positions(targets, self.classes_), weights, _threads.count(self.n_jobs)
        )
        self.categories_ = categories
        return self

    def _queries(self, X: Any) -> Floats:
        table = _tables.checked_queries(self, X, "_model")
        return self._encode(table, self.categories_, learns=False)[1]

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the most probable class."""
        queries = self._queries(X)
        labels: NDArray[Any] = self.classes_[
            self._model.predict(queries, _threads.count(self.n_jobs))
        ]
        return labels

    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithm of each class's probability, also where that underflows."""
        queries = self._queries(X)
        values = self._model.log_probabilities(queries, _threads.count(self.n_jobs))
        return values.reshape(-1, len(self.classes_))

    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class in `classes_`."""
        probabilities: Floats = np.exp(self.predict_log_proba(X))
        return probabilities

    @property
    def feature_weights_(self) -> Floats:
        check_is_fitted(self)
        return self._model.weights

    @property
    def class_count_(self) -> Floats:
        check_is_fitted(self)
        return self._model.class_totals

    @property
    def class_prior_(self) -> Floats:
        shares: Floats = self.class_count_ / self.class_count_.sum()
        return shares

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
