"""Options that each have tests of their own, together, on data far from the origin."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import svm
from sklearn.base import clone

import swarmsvm
from tests.reference import noisy_data


def shifted(classes, is_sparse):
    """With some equal rows, which a fit may merge."""
    X, y = noisy_data(150, 4, classes)
    X, y = 4 * np.r_[X, X[:20]] + [9, -5, 0, 2], np.r_[y, y[:20]]
    return sparse.csr_matrix(X) if is_sparse else X, y


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@pytest.mark.parametrize(
    ("name", "kernel", "classes", "is_sparse", "is_weighted"),
    [*itertools.product(["SVC", "NuSVC"], ["linear", "rbf"], [2, 3], [False, True], [False, True])],
)
def test_probabilities_leave_the_machines_as_scikit_learn_has_them(
    name, kernel, classes, is_sparse, is_weighted
):
    X, y = shifted(classes, is_sparse)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if is_weighted else None
    settings = {"kernel": kernel, "tol": 1e-7} | ({"nu": 0.8} if name == "NuSVC" else {})
    theirs = getattr(svm, name)(**settings).fit(X, y, weights)
    ours = getattr(swarmsvm, name)(probability=True, random_state=0, **settings).fit(X, y, weights)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=0.02)
    assert ours.score(X, y) > theirs.score(X, y) - 0.06
    if kernel == "linear":
        assert_allclose(dense(ours.coef_), dense(theirs.coef_), atol=2e-3)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    "model",
    [
        swarmsvm.SVC(probability=True, class_weight="balanced", random_state=0),
        swarmsvm.SVC(break_ties=True, shrinking=False),
        swarmsvm.FalkSVC(n_neighbors=60, probability=True, random_state=0),
        swarmsvm.FalkSVC(n_neighbors=60, route="center", balance=0.5),
        swarmsvm.ProjectionTwinSVC(n_directions=2),
        swarmsvm.NuSVR(),
        swarmsvm.SVR(),
    ],
    ids=repr,
)
def test_moving_all_rows_moves_no_prediction(model, kernel, is_sparse):
    X, y = shifted(3, False)
    model = clone(model).set_params(kernel=kernel, tol=1e-6)
    model.set_params(**({"gamma": 0.3} if kernel == "rbf" else {}))
    predictions = []
    for rows in (X, X - X.mean(axis=0)):
        given = sparse.csr_matrix(rows) if is_sparse else rows
        predictions.append(model.fit(given, y).predict(given))
    assert np.isclose(*predictions, atol=1e-3).mean() > 0.97


@pytest.mark.parametrize("classes", [4, 5, 7])
def test_many_linear_machines_treat_sparse_rows_as_dense_ones(classes):
    X, y = noisy_data(200, 30, classes)
    X[X < 0.6] = 0
    model = swarmsvm.SVC(kernel="linear", decision_function_shape="ovo").fit(X, y)
    expected = X @ model.coef_.T + model.intercept_
    assert_allclose(model.decision_function(sparse.csr_matrix(X)), expected, atol=1e-10)


def test_long_rows_that_differ_in_one_column_stay_apart():
    X = np.zeros((40, 300))
    X[:, 7], y = np.arange(40) // 2, np.arange(40) // 10 % 2
    ours, theirs = (module.SVC(gamma=0.2, tol=1e-7).fit(X, y) for module in (swarmsvm, svm))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
