import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from sklearn.datasets import load_digits
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from swarmsvm import SwarmSearchCV, WeightedNB, papers
from tests.test_search_scores import from_a_real_fit


def plain(**params):
    return WeightedNB(weights="uniform", **params)


def messy_table(rows=200, classes=3, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    table = pd.DataFrame(
        {
            "size": y + rng.normal(size=rows),
            "time": 1.7e9 + 10 * y + rng.normal(0, 20, rows),
            "colour": np.array(["red", "green", "blue", "grey"])[
                (y + rng.integers(0, 2, rows)) % 4
            ],
            "grade": pd.Categorical(rng.integers(1, 4, rows)),
            "flag": rng.random(rows) < 0.3 + 0.1 * y,
            "constant": 0.1,
        }
    )
    for name in ("size", "colour"):
        table.loc[rng.random(rows) < 0.2, name] = None
    return table, y


def by_the_formula(table, y, row_weights, weights, queries):
    scores = np.tile(np.log(np.bincount(y, row_weights)), (len(queries), 1))
    for weight, name in zip(weights[:5], table, strict=False):
        has = table[name].notna().to_numpy()
        for c in np.unique(y):
            values, own = table[name][has & (y == c)], row_weights[has & (y == c)]
            if name in ("size", "time"):
                floor = 1e-9 * np.cov(table[name][has], aweights=row_weights[has], ddof=0)
                spread = np.sqrt(np.cov(values, aweights=own, ddof=0) + floor)
                terms = stats.norm.logpdf(queries[name], np.average(values, weights=own), spread)
            else:
                seen = set(table[name][has])
                shares = {v: (own[values == v].sum() + 1) / (own.sum() + len(seen)) for v in seen}
                terms = np.log([shares.get(value, 1) for value in queries[name]])
            scores[:, c] += weight * np.nan_to_num(terms)
    return special.log_softmax(scores, axis=1)


@given(seed=st.integers(0, 1000), classes=st.integers(2, 4))
def test_a_messy_table_follows_the_formula(seed, classes):
    table, y = messy_table(80, classes, seed)
    rng = np.random.default_rng(seed)
    row_weights, weights = rng.random(80) + 0.1, 2 * rng.random(6)
    queries = messy_table(20, classes, seed + 1)[0].assign(constant=5)
    queries.loc[0, "colour"] = "unseen"
    model = WeightedNB(weights=weights).fit(table, y, row_weights)
    expected = by_the_formula(table, y, row_weights, weights, queries)
    assert_allclose(model.predict_log_proba(queries), expected, atol=1e-5)
    assert_array_equal(model.predict(queries), expected.argmax(axis=1))


def test_uniform_weights_are_gaussian_nb(wine):
    X, y = wine
    weights = np.random.default_rng(0).random(len(y))
    ours, theirs = (kind(var_smoothing=0).fit(X, y, weights) for kind in (plain, GaussianNB))
    assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), atol=1e-10)
    assert_allclose(ours.class_prior_, theirs.class_prior_)


def test_uniform_weights_are_categorical_nb():
    X, y = load_digits(return_X_y=True)
    X = np.column_stack([np.unique(column, return_inverse=True)[1] for column in X.T])
    ours, theirs = plain(alpha=0.5, categorical_features=range(64)), CategoricalNB(alpha=0.5)
    assert_allclose(*(model.fit(X, y).predict_log_proba(X) for model in (ours, theirs)), atol=1e-10)


def test_every_form_of_a_table_gives_the_same_model():
    table, y = messy_table()
    expected = plain().fit(table, y).predict_proba(table)
    cells = table.astype(object).where(table.notna(), None)
    forms = [
        pl.DataFrame(cells.to_dict("list")),
        cells.to_numpy(),
        cells.where(table.notna(), "?").astype(str),
    ]
    for form in forms:
        model = plain(categorical_features=[3, 4]).fit(form, y)
        assert_allclose(model.predict_proba(form), expected, atol=1e-12)


def test_far_values_and_rows_of_gaps(wine):
    model = plain().fit(*wine)
    far = model.predict_log_proba(np.full((3, 13), [[1e3], [1e200], [np.nan]]))
    assert np.isfinite(far).all()
    assert_allclose(np.exp(far).sum(axis=1), 1)
    assert_allclose(np.exp(far[2]), model.class_prior_)
    with pytest.raises(ValueError, match="infinity"):
        model.predict(np.full((1, 13), np.inf))


def test_a_class_without_a_value_takes_the_pooled_moments():
    model = plain().fit([[0], [2], [4], [6], [np.nan], [np.nan]], [0, 0, 1, 1, 2, 2])
    expected = stats.norm.pdf(2.5, [1, 5, 3], [1, 1, np.sqrt(5)])
    assert_allclose(model.predict_proba([[2.5]])[0], expected / expected.sum(), rtol=1e-6)


def test_partial_fit_equals_one_fit_as_classes_and_categories_arrive():
    table, y = messy_table()
    model = plain()
    for rows in np.array_split(np.argsort(y, kind="stable"), 7):
        model.partial_fit(table.iloc[rows], y[rows], classes=[0, 1, 2])
    expected = plain().fit(table, y).predict_proba(table)
    assert_allclose(model.predict_proba(table), expected, atol=1e-6)
    with pytest.raises(ValueError, match="not among the classes"):
        model.partial_fit(table.assign(colour="pink"), y + 1)
    assert_allclose(model.predict_proba(table), expected, atol=1e-6)
    assert not hasattr(WeightedNB(), "partial_fit")


def test_accuracy_weights_are_those_of_each_feature_alone():
    table, y = messy_table()
    alone = np.array([plain().fit(table[[name]], y).score(table[[name]], y) for name in table])
    weights = WeightedNB(weights="accuracy").fit(table, y).feature_weights_
    assert_allclose(weights, alone / alone.mean())


def echoed(rows, seed):
    """A weak feature ten times over drowns a strong one."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, rows)
    weak, strong = (gap * y + rng.normal(size=rows) for gap in (1, 2.5))
    return np.column_stack([strong, *[weak] * 10]), y


@pytest.mark.parametrize("make", [WeightedNB, papers.nb_iba])
def test_searched_weights_undo_repeated_features(make, level):
    (X, y), new = echoed(600, 0), echoed(4000, 1)
    model = make(random_state=0).fit(X, y)
    assert model.score(*new) > plain().fit(X, y).score(*new) + 0.05
    assert model.feature_weights_.argmax() == 0


def test_the_search_calibrates_many_classes(level):
    X, y = load_digits(return_X_y=True)
    models = (m.fit(X[::2], y[::2]) for m in (WeightedNB(n_runs=2, random_state=0), plain()))
    ours, unweighted = (brier_score_loss(y[1::2], m.predict_proba(X[1::2])) for m in models)
    assert ours < 0.9 * unweighted


def test_threads_do_not_change_the_weights():
    X, y = echoed(30_000, 0)
    for runs in (1, 3):
        found = (WeightedNB(n_runs=runs, max_evals=200, n_jobs=n, random_state=0) for n in (1, 3))
        assert_array_equal(*(model.fit(X, y).feature_weights_ for model in found))


def test_the_presets_scale_their_weights(wine):
    assert papers.nb_iba().fit(*wine).feature_weights_.mean() == pytest.approx(1)
    assert papers.nb_iba(as_printed=True).fit(*wine).feature_weights_.sum() == pytest.approx(1)


@pytest.mark.parametrize("weights", ["uniform", "accuracy", "swarm", [1, 2, 0.5, 1, 3, 1]])
@pytest.mark.parametrize("scoring", ["f1_macro", "roc_auc"])
def test_a_native_search_scores_as_cross_validation_does(weights, scoring):
    table, y = messy_table(classes=2)
    model = WeightedNB(weights=weights, categorical_features=["flag"], max_evals=60, random_state=0)
    options = {"cv": StratifiedKFold(3), "scoring": scoring}
    search = SwarmSearchCV(model, select_features="free", max_evals=60, random_state=0, **options)
    search.fit(table, y)
    assert search.evaluator_ == "native"
    expected = cross_val_score(search.best_estimator_, table, y, **options).mean()
    assert search.best_score_ == pytest.approx(expected)


def test_ranked_selection_is_the_same_on_both_paths():
    table, y = messy_table()
    native, python = (
        SwarmSearchCV(plain(), select_features=True, scoring=scoring, max_evals=20, random_state=0)
        for scoring in (None, from_a_real_fit)
    )
    assert_allclose(*(s.fit(table, y).cv_results_["mean_test_score"] for s in (native, python)))
    assert (native.evaluator_, python.evaluator_) == ("native", "python")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"weights": "best"}, "weights must be one of"),
        ({"weights": [1, 2]}, "13 features; got 2"),
        ({"weights": [-1] * 13}, "weights must be from 0"),
        ({"alpha": -1}, "alpha must be"),
        ({"optimizer": "grid"}, "use a swarm"),
        ({"n_runs": 0}, "n_runs must be"),
    ],
)
def test_bad_parameters(wine, params, message):
    with pytest.raises(ValueError, match=message):
        WeightedNB(**params).fit(*wine)


@pytest.mark.parametrize("first", [np.nan, 0.0, 1e9])
def test_the_moments_do_not_depend_on_which_row_comes_first(first):
    rng = np.random.default_rng(0)
    y = np.arange(4000) % 2
    X = 1e9 + rng.normal(y[:, None], 1, (4000, 2))
    X[:2, 0] = first
    weights = np.r_[1e-20, 1e-20, np.ones(3998)]
    forward = WeightedNB(weights="uniform").fit(X, y, weights)
    backward = WeightedNB(weights="uniform").fit(X[::-1], y[::-1], weights[::-1])
    assert_allclose(forward.predict_proba(X[2:]), backward.predict_proba(X[2:]), atol=1e-5)
