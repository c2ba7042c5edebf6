"""TableEncoder: from a raw table to the numbers that an SVM needs."""

from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags

from swarmsvm import _checks, _core, _matrices, _tables, _threads
from swarmsvm._gaps import GAP_MARKERS


class TableEncoder(TransformerMixin, BaseEstimator):
    """Scale, impute and one-hot encode a raw table. A search fits it natively, fold by fold.

    A column is categorical if its type says so, if it has text that is not a number, or if
    `categorical_features` names it. It gets an indicator for each category, and one for gaps if
    it has any. A category that `fit` did not see sets none. Dates count as numbers. A numeric
    column without any value is dropped.

    Parameters
    ----------
    scale : {"standard", "minmax"} or None, default="standard"
        How numeric columns are scaled.
    impute : {"median", "mean", "most_frequent"}, default="median"
        What fills the gaps of a numeric column.
    categorical_features : list of names, positions or booleans, default=None
        More columns to take as categories, such as integer codes.
    max_categories : int, default=100
        A column keeps only this many of its most frequent categories.
    missing_values : collection of str, default=("?", "NA", "N/A", "NaN", "nan", "null")
        Text that marks a gap, as empty text, None and NaN always do. One such as "-999" also
        marks that number.

    Attributes
    ----------
    categories_ : list
        For each input column, the sorted names of its categories, or None if it is numeric.
    """

    def __init__(
        self,
        *,
        scale: str | None = "standard",
        impute: str = "median",
        categorical_features: Sequence[Any] | None = None,
        max_categories: int = 100,
        missing_values: Collection[str] = GAP_MARKERS,
    ) -> None:
        self.scale = scale
        self.impute = impute
        self.categorical_features = categorical_features
        self.max_categories = max_categories
        self.missing_values = missing_values

    def _prepare(
        self, table: Any
    ) -> tuple[_tables.Categories, _tables.Floats, _core.Preprocessing]:
        """Return the table's categories, its codes, and the steps to fit on those."""
        markers = _tables.gap_markers(self.missing_values)
        strategy = _checks.choice("impute", self.impute, ("median", "mean", "most_frequent"))
        steps: list[Any] = [_core.Impute(_core.ImputeStrategy[strategy], 0.0, False)]
        if self.scale is not None:
            scalers = {
                "standard": _core.Standardize(True, True, False),
                "minmax": _core.ScaleToRange(0.0, 1.0, False),
            }
            steps.append(scalers[_checks.choice("scale", self.scale, scalers)])
        plan = _core.Preprocessing()
        plan.numeric_steps = steps
        plan.max_categories = _checks.integer("max_categories", self.max_categories, 1)

        named = _tables.named_columns(self.categorical_features, table)
        if not named.any() and (numbers := _tables.plain_numbers(table, markers)) is not None:
            return [None] * len(named), numbers, plan
        columns = _tables.split_columns(table)
        categories = _tables.find_categories(columns, named, markers)
        plan.categorical = _tables.categorical_columns(categories)
        return categories, _tables.to_codes(columns, categories, markers), plan

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn each column's kind, categories, fill value and scale."""
        table = _tables.as_table(X)
        categories, codes, plan = self._prepare(table)
        preprocessor = _core.Preprocessor.fit(codes, plan, _threads.count(None))
        _matrices.remember_columns(self, table)
        self._preprocessor, self.categories_ = preprocessor, categories
        return self

    def transform(self, X: Any) -> _tables.Floats:
        """Return a dense array, with the outputs in the order of their input columns."""
        table = _tables.checked_queries(self, X, "_preprocessor")
        may_be_plain = not _tables.has_categories(self.categories_)
        codes = _tables.plain_numbers(table, self.missing_values) if may_be_plain else None
        if codes is None:
            columns = _tables.split_columns(table)
            codes = _tables.to_codes(columns, self.categories_, self.missing_values)
        _tables.check_finite(codes)
        values = self._preprocessor.transform(codes, _threads.count(None))
        return values.reshape(len(codes), len(values) // len(codes))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return a numeric column's own name, and `column_category` for an indicator."""
        inputs = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        names = []
        for source, code in self._preprocessor.origins:
            known = self.categories_[source]
            suffix = "" if known is None else f"_{known[code] or 'missing'}"
            names.append(inputs[source] + suffix)
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags
