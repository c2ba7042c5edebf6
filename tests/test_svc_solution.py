"""SVC finds the optimum: against OSQP, scikit-learn and the optimality conditions."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning

import swarmsvm
from swarmsvm import SVC
from tests.reference import kernel_matrix, kkt_gap, multipliers, noisy_data, solve_qp

KERNELS = ["linear", "rbf", "poly", "sigmoid"]


@pytest.mark.parametrize("C", [0.01, 1, 100, 10_000])
@pytest.mark.parametrize("gamma", [0.01, 1, 30, 1000])
def test_dual_objective_is_that_of_osqp(C, gamma, level):
    X, y = noisy_data(60)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    model = SVC(C=C, gamma=gamma).fit(X, y, weights)
    K, signs, beta = kernel_matrix(model, X, X), 2.0 * y - 1, multipliers(model, len(y))
    best = solve_qp(K * np.outer(signs, signs), -np.ones(len(y)), 0 * y, C * weights, signs, 0)
    assert beta @ K @ beta / 2 - signs @ beta == pytest.approx(best, rel=1e-5)


@pytest.mark.parametrize("C", [0.01, 1, 100, 10_000])
@pytest.mark.parametrize("gamma", [0.01, 1, 30, 1000])
def test_decision_values_are_those_of_scikit_learn(C, gamma, cancer):
    X, y = cancer
    ours, theirs = (
        kind(C=C, gamma=gamma, tol=1e-5).fit(X[:400], y[:400]).decision_function(X)
        for kind in (SVC, svm.SVC)
    )
    # LIBSVM's kernel values are float32, and their errors grow with C.
    assert_allclose(ours, theirs, atol=1e-3 + 5e-6 * C)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0}])
def test_attributes_are_those_of_scikit_learn(kernel, classes, class_weight, level):
    X, y = noisy_data(200, 6, classes)
    weights = np.random.default_rng(1).uniform(0.2, 3, len(y))
    params = {
        "kernel": kernel,
        "class_weight": class_weight,
        "gamma": 0.3,
        "coef0": 0.1,
        "tol": 1e-8,
    }
    if kernel == "sigmoid":
        params |= {"gamma": 0.05, "coef0": -1}
    ours, theirs = (kind(C=5, **params).fit(X, y, weights) for kind in (SVC, svm.SVC))
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.n_support_, theirs.n_support_)
    assert_array_equal(ours.support_vectors_, theirs.support_vectors_)
    assert_allclose(ours.class_weight_, theirs.class_weight_)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=0.05)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    if kernel == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    for shape in ("ovr", "ovo"):
        ours.decision_function_shape = theirs.decision_function_shape = shape
        assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("break_ties", [False, True])
def test_tied_votes_go_as_in_scikit_learn(break_ties):
    X, y = noisy_data(150, 4, 4)
    queries = np.random.default_rng(0).uniform(-1, 2, (3000, 4))
    ours, theirs = (
        kind(kernel="linear", C=10, tol=1e-8, break_ties=break_ties).fit(X, y).predict(queries)
        for kind in (SVC, svm.SVC)
    )
    assert_array_equal(ours, theirs)


@given(
    seed=st.integers(0, 2**20),
    rows=st.integers(2, 150),
    features=st.integers(1, 40),
    kernel=st.sampled_from(["linear", "rbf", "poly"]),
    log_c=st.floats(-3, 4),
    log_gamma=st.floats(-3, 1),
    decimals=st.sampled_from([0, 1, 8]),
    shrinking=st.booleans(),
)
def test_awkward_data_meets_the_optimality_conditions(
    seed, rows, features, kernel, log_c, log_gamma, decimals, shrinking
):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, features)).round(decimals)  # Rounding makes duplicates.
    X[:, rng.random(features) < 0.2] = 0.5
    y = np.r_[0, 1, rng.random(rows - 2) < rng.random()]
    weights = 10 ** rng.uniform(-2, 1, rows)
    model = SVC(kernel=kernel, C=10**log_c, gamma=10**log_gamma, degree=2, shrinking=shrinking)
    assert kkt_gap(model.fit(X, y, weights), X, y, model.C * weights) < 2e-3


@pytest.mark.parametrize(("C", "gamma"), [(1, 1), (10_000, 0.5), (300, 30), (1, 500)])
@pytest.mark.parametrize("shrinking", [True, False])
def test_working_sets_meet_the_optimality_conditions(C, gamma, shrinking):
    X, y = noisy_data(3000)
    assert kkt_gap(SVC(C=C, gamma=gamma, shrinking=shrinking).fit(X, y), X, y, C) < 2e-3


@pytest.mark.parametrize("params", [{"C": 1e5}, {"C": 1e7, "gamma": 0.05}, {"C": 10, "tol": 1e-10}])
def test_precision_rises_where_float32_would_be_wrong(params, level):
    X, y = noisy_data(400)
    model = SVC(**params).fit(X, y)
    assert kkt_gap(model, X, y, model.C) < 1.1 * model.tol
    exact = kernel_matrix(model, X, model.support_vectors_) @ model.dual_coef_[0] + model.intercept_
    assert_allclose(model.decision_function(X), exact, atol=model.tol / 10)


def test_unscaled_linear_fit_converges(raw_cancer):
    X, y = raw_cancer
    model = SVC(kernel="linear", C=100).fit(X, y)
    assert kkt_gap(model, X, y, 100) < 2e-3
    assert model.n_iter_[0] < 100_000


def test_nearly_equal_huge_rows_end_at_once():
    X, y = [[1, 99999], [2, 99999]], [0, 1]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = SVC(kernel="poly", degree=2, gamma="auto").fit(X, y)
    assert caught or model.predict(X).tolist() == y
    assert model.n_iter_[0] < 1000


def test_hopeless_problem_ends_with_advice(raw_cancer):
    X, _ = raw_cancer
    with pytest.warns(ConvergenceWarning, match="scale the features"):
        model = SVC(kernel="poly", degree=4, gamma=1, C=1e6).fit(X[:200], np.arange(200) % 2)
    assert model.fit_status_ == 1


def test_iteration_limit_warns(cancer):
    with pytest.warns(ConvergenceWarning, match="max_iter=5"):
        model = SVC(max_iter=5).fit(*cancer)
    assert (model.n_iter_[0], model.fit_status_) == (5, 1)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_an_offset_changes_nothing(kernel):
    X, y = noisy_data(300)
    plain, moved = (
        SVC(kernel=kernel, gamma=2, C=10, tol=1e-5).fit(X + shift, y).decision_function(X + shift)
        for shift in (0, 1.7e9)
    )
    assert_allclose(moved, plain, atol=1e-3)


def test_far_apart_clusters_keep_their_detail():
    X, y = noisy_data(300)
    X[::2, 0] += 1e7
    assert kkt_gap(SVC(gamma=5, C=10).fit(X, y), X, y, 10) < 2e-3


def test_hard_margin(cancer):
    X, y = cancer
    model = SVC(C=np.inf, gamma=5).fit(X, y)
    assert ((2 * y - 1) * model.decision_function(X)).min() == pytest.approx(1, abs=2e-3)


def test_overflowing_kernel_is_refused(raw_cancer):
    with pytest.raises(ValueError, match="overflows"):
        SVC(kernel="poly", degree=60, gamma=10).fit(*raw_cancer)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("offset", [0, 1e3])
def test_a_large_linear_problem_meets_the_conditions(form, offset):
    X, y = noisy_data(2500, 6)
    X, weights = X * (X > 0.4) + offset, np.arange(2500) % 3
    model = SVC(kernel="linear").fit(form(X), y, weights)
    assert kkt_gap(model, X - offset, y, weights) < 2e-3


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("machine", "rows"), [("SVC", 90), ("SVC", 900), ("NuSVR", 300)])
def test_rows_wider_than_the_cache(machine, rows, kernel):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 5)) @ rng.normal(size=(5, 1_000_000 // rows)) / 50
    X += rng.normal(size=X.shape) / 50
    y = np.arange(rows) % 7 if machine == "SVC" else 50 * X[:, 0]
    ours = getattr(swarmsvm, machine)(kernel=kernel).fit(X, y)
    gram, options = kernel_matrix(ours, X, X), {"kernel": "precomputed", "tol": 1e-6}
    peer = getattr(svm, machine)(**options).fit(gram, y)
    method = "decision_function" if machine == "SVC" else "predict"
    ours.decision_function_shape = peer.decision_function_shape = "ovo"
    found = getattr(ours, method)(X)
    assert_allclose(found, getattr(peer, method)(gram), atol=0.02)
    assert_array_equal(found[:1], getattr(ours, method)(X[:1]))
    X[-1, -1] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        ours.predict(X)
