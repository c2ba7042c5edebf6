"""SVC as a scikit-learn estimator."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV

from swarmsvm import SVC
from tests.reference import noisy_data


def test_parameters_are_those_of_scikit_learn():
    expected = svm.SVC().get_params() | {"probability": False, "n_jobs": None}
    assert SVC().get_params() == expected


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda X: X.astype(np.float32),
        lambda X: X.astype(np.int16),
        lambda X: X.astype(">f8"),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        np.ndarray.tolist,
        pd.DataFrame,
        pl.DataFrame,
    ],
)
def test_any_layout_and_type_gives_the_same_model(convert):
    X, y = noisy_data()
    X = (100 * X).round()
    expected = SVC().fit(X, y).decision_function(X)
    assert_array_equal(SVC().fit(convert(X), y).decision_function(convert(X)), expected)


@pytest.mark.parametrize("names", [["b", "a", "c"], [7, -3, 0], [2.0, 1.0, 5.0]])
def test_labels_of_any_type(names, wine):
    X, y = wine
    labels = np.array(names)[y]
    assert (SVC().fit(X, labels).predict(X) == labels).mean() > 0.98


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_a_prediction_does_not_depend_on_its_batch(kernel, level):
    X, y = noisy_data(700, 9, 3)
    model = SVC(kernel=kernel, decision_function_shape="ovo").fit(X, y)
    whole = model.decision_function(X)
    for size in (1, 7, 130):
        parts = [model.decision_function(X[i : i + size]) for i in range(0, 260, size)]
        assert_array_equal(np.vstack(parts)[:260], whole[:260])


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_very_wide_rows_are_predicted_as_libsvm_does_in_any_batch(kernel, level):
    X, y = noisy_data(115, 9000, 3)
    params = {"kernel": kernel, "decision_function_shape": "ovo", "tol": 1e-6}
    model, expected = (kind(**params).fit(X[:40], y[:40]) for kind in (SVC, svm.SVC))
    whole = model.decision_function(X[40:])
    assert_allclose(whole, expected.decision_function(X[40:]), atol=1e-4)
    assert_array_equal(model.decision_function(X[-3:]), whole[-3:])


@pytest.mark.parametrize("classes", [2, 4])
def test_threads_and_cache_do_not_change_the_result(classes):
    X, y = noisy_data(5000, 24, classes)
    expected = SVC(n_jobs=1).fit(X, y)
    for params in ({"n_jobs": 2, "cache_size": 1}, {"n_jobs": 5, "cache_size": 4000}):
        model = SVC(**params).fit(X, y)
        assert_array_equal(model.dual_coef_, expected.dual_coef_)
        assert_array_equal(model.decision_function(X[:300]), expected.decision_function(X[:300]))


@pytest.mark.parametrize("probability", [False, True])
@pytest.mark.parametrize("by_class", [False, True])
def test_zero_weight_is_the_same_as_dropping(probability, by_class):
    X, y = np.arange(6.0)[:, None], np.array([0, 0, 1, 1, 2, 2])
    model = SVC(gamma=0.5, probability=probability, class_weight={0: 0} if by_class else None)
    model.fit(X, y, None if by_class else y > 0)
    dropped = SVC(gamma=0.5, probability=probability).fit(X[2:], y[2:])
    assert_array_equal(model.classes_, [1, 2])
    assert_array_equal(model.predict(X), dropped.predict(X))
    assert_allclose(model.decision_function(X), dropped.decision_function(X), atol=1e-5)
    assert_array_equal(model.support_, dropped.support_ + 2)


@pytest.mark.parametrize(
    "data", [(np.arange(6.0)[:, None], [0, 0, 1, 1, 2, 2]), noisy_data(300), noisy_data(300, 5, 4)]
)
def test_probabilities_agree_with_predictions(data):
    X, y = data
    model = SVC(probability=True, random_state=0).fit(X, y)
    probabilities, scores = model.predict_proba(X), model.decision_function(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities.argmax(axis=1), model.predict(X))
    assert_array_equal(scores > 0 if scores.ndim == 1 else scores.argmax(axis=1), model.predict(X))
    assert model.score(X, y) > 0.7


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_are_as_good_as_scikit_learns_calibration(classes):
    X, y = noisy_data(1600, 5, classes)
    ours, theirs = (
        log_loss(y[600:], model.fit(X[:600], y[:600]).predict_proba(X[600:]))
        for model in (
            SVC(probability=True, random_state=0),
            CalibratedClassifierCV(svm.SVC(), ensemble=False),
        )
    )
    assert ours < 1.03 * theirs


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("C", np.nan),
        ("C", "big"),
        ("gamma", -1.5),
        ("gamma", "wide"),
        ("kernel", "cubic"),
        ("degree", -1),
        ("coef0", np.inf),
        ("tol", 0),
        ("cache_size", -3),
        ("max_iter", -2),
        ("class_weight", "even"),
        ("shrinking", "yes"),
        ("decision_function_shape", "all"),
        ("n_jobs", 0),
    ],
)
def test_bad_parameter_is_named_with_its_value(name, value, wine):
    with pytest.raises(ValueError, match=f"{name} must be .*got '?{value}"):
        SVC(**{name: value}).fit(*wine)


def test_bad_data_is_refused_and_the_model_kept(wine):
    X, y = wine
    model = SVC().fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(X, y, -np.ones(len(y)))
    with pytest.raises(ValueError, match="1 class"):
        model.fit(X[:, :3], 0 * y)
    with pytest.raises(ValueError, match="class_weight"):
        SVC(class_weight={"0": 2}).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        model.predict(np.full((1, 13), np.nan))
    assert_array_equal(model.predict(X), before)
    assert model.n_features_in_ == 13


def test_works_inside_parallel_grid_search(wine):
    grid = {"C": [0.1, 10]}
    ours = GridSearchCV(SVC(), grid, n_jobs=2).fit(*wine).cv_results_["mean_test_score"]
    assert_allclose(ours, GridSearchCV(svm.SVC(), grid).fit(*wine).cv_results_["mean_test_score"])


def test_a_variance_that_overflows_is_refused():
    with pytest.raises(ValueError, match="Scale the features"):
        SVC().fit([[1e300], [2e300], [5e300]], [0, 0, 1])
