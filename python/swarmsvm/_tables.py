"""Raw tables as numbers: a category becomes a code, and a gap becomes NaN."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from swarmsvm import _checks, _core
from swarmsvm._gaps import gap_numbers, without_gap_numbers

Floats = NDArray[np.float64]
#: The names of each column's categories, or None for a numeric column. "" names a gap.
Categories = list[NDArray[np.str_] | None]
_CATEGORICAL_TYPES = (nw.Categorical, nw.Enum, nw.Boolean)


@dataclass(frozen=True)
class Column:
    values: NDArray[Any]
    is_typed_categorical: bool = False

    @cached_property
    def distinct(self) -> tuple[list[Any], NDArray[np.intp]]:
        """The distinct cells, and the position of each row's among them."""
        if self.values.dtype != object:
            values = np.ascontiguousarray(self.values)
            distinct = np.unique(values)
            return distinct.tolist(), np.searchsorted(distinct, values)
        cells = self.values.tolist()
        try:
            position_of = {cell: k for k, cell in enumerate(dict.fromkeys(cells))}
        except TypeError as error:
            raise TypeError(f"Each argument must be a string or a number: {error}") from error
        return list(position_of), np.fromiter(map(position_of.get, cells), np.intp, len(cells))


def as_table(X: Any) -> Any:
    """Return a data frame as it is, and anything else as a two-dimensional array."""
    if nw.dependencies.is_into_dataframe(X):
        if 0 in X.shape:
            raise ValueError(f"X must have at least 1 row and 1 column; got the shape {X.shape}.")
        return X
    if type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "iuf":
        return X
    table = check_array(X, dtype=None, ensure_all_finite=False)
    if table.dtype.kind == "U" and isinstance(X, (list, tuple)):
        return np.array(X, dtype=object)  # NumPy has turned the numbers of a mixed list into text.
    return table


def checked_queries(estimator: Any, X: Any, fitted: str) -> Any:
    """A table with the columns of `fit`, which set the attribute `fitted`."""
    state = vars(estimator)
    # scikit-learn's checks cost more than a few rows do.
    if fitted not in state:
        check_is_fitted(estimator)
    table = as_table(X)
    is_plain = isinstance(table, np.ndarray) and "feature_names_in_" not in state
    if is_plain and table.shape[1] == estimator.n_features_in_:
        return table
    return validate_data(estimator, table, skip_check_array=True, reset=False)


def column_names(table: Any) -> list[Any]:
    """Those of a data frame, and none for an array."""
    return nw.from_native(table).columns if nw.dependencies.is_into_dataframe(table) else []


def typed_categorical(table: Any) -> list[int]:
    """The columns of a data frame whose type makes them categories."""
    types = nw.from_native(table).schema.values() if column_names(table) else ()
    return [j for j, kind in enumerate(types) if kind in _CATEGORICAL_TYPES]


def _frame_column(series: "nw.Series[Any]") -> Column:
    if series.dtype.is_numeric():
        return Column(series.cast(nw.Float64).to_numpy())
    gaps = series.is_null().to_numpy()
    if series.dtype in (nw.Datetime, nw.Date):
        return Column(series.dt.timestamp("us").cast(nw.Float64).to_numpy() / 1000)
    values = np.fromiter(series.to_list(), dtype=object, count=len(series))
    return Column(np.where(gaps, np.array(None), values), series.dtype in _CATEGORICAL_TYPES)


def plain_numbers(table: Any, markers: Collection[str]) -> Floats | None:
    """The whole table at once if its types are all numeric, which wide tables need."""
    if gap_numbers(tuple(markers)):
        return None
    if isinstance(table, np.ndarray):
        return np.ascontiguousarray(table, np.float64) if table.dtype.kind in "iuf" else None
    if nw.dependencies.is_pandas_dataframe(table):
        is_plain = all(isinstance(t, np.dtype) and t.kind in "iuf" for t in set(table.dtypes))
        return np.ascontiguousarray(table.to_numpy(np.float64)) if is_plain else None
    return None


def split_columns(table: Any) -> list[Column]:
    if isinstance(table, np.ndarray):
        return [Column(values, values.dtype == bool) for values in table.T]
    return [_frame_column(series) for series in nw.from_native(table).iter_columns()]


def _name(value: Any, markers: Collection[str]) -> str:
    """Name a cell so that 1, 1.0 and "1" agree, as a column's type can change between files."""
    if isinstance(value, (Real, np.bool_)):
        number = float(value)
        if number in gap_numbers(tuple(markers)):
            return ""
        if isinstance(value, Integral):
            return str(int(value))
        return "" if np.isnan(number) else str(int(number)) if number.is_integer() else repr(number)
    text = "" if value is None else str(value).strip()
    return "" if text in markers or text == "<NA>" else text


def distinct_names(column: Column, markers: Collection[str]) -> tuple[list[str], NDArray[np.intp]]:
    """Return a name for each distinct cell, and the position of each row's."""
    cells, positions = column.distinct
    return [_name(cell, markers) for cell in cells], positions


def _milliseconds(cell: date | timedelta) -> float:
    """Of a duration, or since 1970."""
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        cell = moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)
    return float(cell / timedelta(milliseconds=1))


def _numbers(column: Column, markers: Collection[str]) -> Floats:
    """Raise ValueError if a cell is neither a number nor a gap."""
    if column.values.dtype.kind in "biuf":
        return without_gap_numbers(column.values.astype(np.float64, copy=False), markers)
    if column.values.dtype.kind in "Mm":
        times = column.values.astype(f"{column.values.dtype.kind}8[us]")
        milliseconds: Floats = np.where(np.isnat(times), np.nan, times.astype(np.int64) / 1000)
        return milliseconds
    cells, positions = column.distinct
    numbers = [
        _milliseconds(c) if isinstance(c, (date, timedelta)) else float(_name(c, markers) or "nan")
        for c in cells
    ]
    return without_gap_numbers(np.array(numbers), markers)[positions]


def _is_numeric(column: Column, markers: Collection[str]) -> bool:
    if column.is_typed_categorical or column.values.dtype.kind in "iuf":
        return not column.is_typed_categorical
    try:
        _numbers(column, markers)
    except ValueError:
        return False
    return True


def gap_markers(missing_values: Any) -> Collection[str]:
    if isinstance(missing_values, str) or not isinstance(missing_values, Collection):
        _checks.refuse("missing_values", missing_values, "a list of strings")
    return missing_values


def named_columns(named: Any, table: Any) -> NDArray[np.bool_]:
    """Turn column names, positions or a mask into a mask."""
    count = table.shape[1]
    mask = np.zeros(count, dtype=bool)
    allowed = f"None, or a list of column names, positions below {count} or {count} booleans"
    if named is None:
        return mask
    if isinstance(named, str) or not isinstance(named, Collection):
        _checks.refuse("categorical_features", named, allowed)
    names = column_names(table)
    try:
        mask[[names.index(key) if isinstance(key, str) else key for key in named]] = True
    except (ValueError, IndexError):
        _checks.refuse("categorical_features", named, allowed)
    return mask


def find_categorical(
    columns: Sequence[Column], named: NDArray[np.bool_], markers: Collection[str]
) -> list[bool]:
    return [
        is_named or not _is_numeric(column, markers)
        for column, is_named in zip(columns, named, strict=True)
    ]


def find_categories(
    columns: Sequence[Column], named: NDArray[np.bool_], markers: Collection[str]
) -> Categories:
    is_categorical = find_categorical(columns, named, markers)
    return [
        np.unique(distinct_names(column, markers)[0]) if wanted else None
        for column, wanted in zip(columns, is_categorical, strict=True)
    ]


def has_categories(categories: Categories) -> bool:
    return set(map(type, categories)) != {type(None)}


def categorical_columns(categories: Categories) -> list[int]:
    return [j for j, names in enumerate(categories) if names is not None]


def add_categories(
    columns: Sequence[Column], categories: Categories, markers: Collection[str]
) -> Categories:
    """Append the new names, so that the old ones keep their codes. A gap is no category."""
    return [
        None
        if known is None
        else np.append(known, np.setdiff1d(distinct_names(column, markers)[0], [*known, ""]))
        for column, known in zip(columns, categories, strict=True)
    ]


def to_codes(columns: Sequence[Column], categories: Categories, markers: Collection[str]) -> Floats:
    """A category that is not listed gets the code -1."""
    codes = np.empty((len(columns[0].values), len(columns)), order="F")
    for j, (column, known) in enumerate(zip(columns, categories, strict=True)):
        if known is None:
            try:
                codes[:, j] = _numbers(column, markers)
            except ValueError as error:
                raise ValueError(
                    f"Column {j} held numbers in fit, but now: {error}. If it holds categories, "
                    "name it in categorical_features; if that marks a gap, in missing_values."
                ) from error
        else:
            names, positions = distinct_names(column, markers)
            codes[:, j] = _core.category_codes(known.tolist(), names)[positions]
    return np.ascontiguousarray(codes)


def check_finite(codes: Floats) -> None:
    if np.isinf(codes).any():
        raise ValueError(f"Input X contains infinity, in column {np.isinf(codes).any(0).argmax()}.")
