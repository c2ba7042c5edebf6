import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from swarmsvm import TableEncoder

COLUMNS = {
    "size": [1.0, None, 4.0, 2.5, 2.5, 9.0],
    "color": ["red", "blue", None, "red", "green", "red"],
    "code": [3, 1, 3, 2, 1, 3],
}
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]


@pytest.mark.parametrize("impute", ["median", "mean", "most_frequent"])
@pytest.mark.parametrize(
    ("scale", "scaler"), [("standard", StandardScaler()), ("minmax", MinMaxScaler())]
)
def test_numbers_match_scikit_learn(impute, scale, scaler):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((80, 5)) < 0.2, np.nan, rng.normal(3, 2, (80, 5)).round(1))
    X[:, 4] = 0.1
    expected = make_pipeline(SimpleImputer(strategy=impute), scaler).fit(X[:50]).transform(X)
    actual = TableEncoder(impute=impute, scale=scale).fit(X[:50]).transform(X)
    assert_allclose(actual, expected, atol=1e-12)


def test_categories_match_scikit_learn():
    X = np.random.default_rng(0).choice(["a", "b", "c", "d"], (40, 3))
    new = np.vstack([X, ["a", "never", "b"]])
    expected = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X).transform(new)
    assert_array_equal(TableEncoder().fit(X).transform(new), expected)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).astype({"color": "category"}),
        pd.DataFrame(COLUMNS, dtype=object),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"color": pl.Categorical}),
        ROWS,
        np.array([["?" if cell is None else f" {cell} " for cell in row] for row in ROWS]),
    ],
)
def test_every_form_of_a_table_gives_the_same_result(table):
    assert_array_equal(
        TableEncoder().fit_transform(table), TableEncoder().fit_transform(pd.DataFrame(COLUMNS))
    )


@pytest.mark.parametrize("named", [["code"], [2], [False, False, True]])
def test_named_columns_are_categorical(named):
    encoder = TableEncoder(categorical_features=named).fit(pd.DataFrame(COLUMNS))
    names = "size color_missing color_blue color_green color_red code_1 code_2 code_3"
    assert encoder.get_feature_names_out().tolist() == names.split()
    # A gap turns a column of integers into floats.
    new = pd.DataFrame({"size": [1, 2], "color": ["red", "red"], "code": [2.0, np.nan]})
    assert encoder.transform(new)[:, -3:].tolist() == [[0, 1, 0], [0, 0, 0]]


def test_only_the_most_frequent_categories_are_kept():
    X = np.array([*"aaabbc", *(f"id{i}" for i in range(500))])[:, None]
    assert TableEncoder(max_categories=2).fit(X).get_feature_names_out().tolist() == [
        "x0_a",
        "x0_b",
    ]


def test_dates_are_numbers():
    table = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", None, "2020-01-05", "2020-01-02"])})
    assert_allclose(TableEncoder(scale="minmax").fit_transform(table).ravel(), [0, 0.25, 1, 0.25])


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="categorical_features must be"):
        TableEncoder(categorical_features=["shape"]).fit(pd.DataFrame(COLUMNS))
    with pytest.raises(ValueError, match=r"Column 0 held numbers.*'large'"):
        TableEncoder().fit(ROWS).transform([["large", "red", 1]])
    with pytest.raises(ValueError, match="infinity, in column 1"):
        TableEncoder().fit([[1, np.inf], [2, 3]])


DAYS = pd.Series(pd.to_datetime(["2020-01-01", None, "2020-01-04", "2021-06-30"]))


@pytest.mark.parametrize(
    "table",
    [
        DAYS.dt.date.to_frame(),
        DAYS.dt.tz_localize("UTC").astype(object).to_frame(),
        (DAYS - DAYS[0]).to_frame(),
        pl.DataFrame({"wait": [0, None, 3, 546]}).select(pl.duration(days="wait")),
        DAYS.to_numpy("datetime64[D]")[:, None],
        np.array([[0], ["NaT"], [3], [546]], "timedelta64[us]"),
    ],
)
def test_dates_and_durations_of_any_type_are_numbers(table):
    expected = TableEncoder().fit_transform(np.array([[0], [np.nan], [3], [546]]))
    assert_allclose(TableEncoder().fit_transform(table), expected)


def test_a_date_is_the_same_number_in_any_unit():
    encoder = TableEncoder().fit(DAYS.to_frame())
    for unit in ("D", "us", "ns"):
        found = encoder.transform(DAYS.to_numpy(f"datetime64[{unit}]")[:, None])
        assert_allclose(found, encoder.transform(DAYS.to_frame()))
