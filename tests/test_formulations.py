"""NuSVC, SVR, NuSVR and OneClassSVM find the optimum: against OSQP and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning

import swarmsvm
from swarmsvm import SVC, SVR, NuSVC, NuSVR, OneClassSVM
from tests.reference import kernel_matrix, multipliers, noisy_data, noisy_targets, solve_qp

NAMES = ["NuSVC", "SVR", "NuSVR", "OneClassSVM"]


def values_of(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize("name", NAMES)
def test_parameters_are_those_of_scikit_learn(name):
    expected = getattr(svm, name)().get_params() | {"n_jobs": None}
    expected |= {"probability": False} if name == "NuSVC" else {}
    assert getattr(swarmsvm, name)().get_params() == expected


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_solution_is_that_of_scikit_learn(name, kernel, is_weighted, level):
    X, y = noisy_targets(150) if "SVR" in name else noisy_data(150, 4, 3)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y)) if is_weighted else None
    ours, theirs = (
        getattr(module, name)(kernel=kernel, gamma=1.5, nu=0.61, tol=1e-8)
        if name != "SVR"
        else module.SVR(kernel=kernel, gamma=1.5, tol=1e-8)
        for module in (swarmsvm, svm)
    )
    ours.fit(X, y, weights)
    theirs.fit(X, y, weights)
    assert_allclose(values_of(ours, X), values_of(theirs, X), atol=2e-3)
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.n_support_, theirs.n_support_)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=2e-3)
    assert ours.dual_coef_.shape == theirs.dual_coef_.shape
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)
    if kernel == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)


@pytest.mark.parametrize(
    "params",
    [
        {"name": "NuSVC", "nu": 0.3},
        {"name": "SVR", "C": 30, "epsilon": 0.01},
        {"name": "SVR", "C": 1, "epsilon": 0},
        {"name": "NuSVR", "C": 30, "nu": 0.3},
        {"name": "NuSVR", "nu": 1},
        {"name": "OneClassSVM", "nu": 0.1},
    ],
    ids=str,
)
def test_working_sets_reach_the_same_solution(params):
    params = dict(params)
    name = params.pop("name")
    X, y = noisy_targets(2600) if "SVR" in name else noisy_data(2600)
    ours, theirs = (
        getattr(module, name)(tol=tol, **params).fit(X, y)
        for module, tol in ((swarmsvm, 1e-4), (svm, 1e-5))
    )
    assert_allclose(
        values_of(ours, X), values_of(theirs, X), atol=0.02 if name == "NuSVC" else 3e-3
    )


@pytest.mark.parametrize("C", [0.1, 10, 1000])
@pytest.mark.parametrize("epsilon", [0, 0.05, 0.5])
def test_svr_objective_is_that_of_osqp(C, epsilon):
    X, y = noisy_targets(40)
    model = SVR(C=C, epsilon=epsilon, gamma=3, tol=1e-6).fit(X, y)
    K, beta, signs = kernel_matrix(model, X, X), multipliers(model, 40), np.repeat([1.0, -1.0], 40)
    best = solve_qp(
        np.block([[K, -K], [-K, K]]), epsilon - np.r_[y, -y], 0 * signs, np.full(80, C), signs, 0
    )
    assert beta @ K @ beta / 2 - y @ beta + epsilon * np.abs(beta).sum() == pytest.approx(
        best, rel=1e-6
    )


@pytest.mark.parametrize("nu", [0.1, 0.4, 0.7])
def test_weighted_nu_objective_is_that_of_osqp(nu):
    X, y = noisy_data(60)
    weights = np.random.default_rng(0).uniform(0.2, 3, 60)
    model = NuSVC(nu=nu, gamma=5, tol=1e-6).fit(X, y, weights)
    K, signs, beta = kernel_matrix(model, X, X), 2.0 * y - 1, multipliers(model, 60)
    beta *= nu * weights.sum() / np.abs(beta).sum()
    best = solve_qp(
        K * np.outer(signs, signs),
        0.0 * y,
        0 * y,
        weights,
        [signs, signs**2],
        [0, nu * weights.sum()],
    )
    assert beta @ K @ beta / 2 == pytest.approx(best, rel=1e-4)


@given(
    seed=st.integers(0, 2**20),
    rows=st.integers(1, 120),
    kernel=st.sampled_from(["linear", "rbf"]),
    log_c=st.floats(-3, 3),
    epsilon=st.sampled_from([0, 1e-4, 0.1, 10]),
    offset=st.sampled_from([0, 1e6]),
)
def test_svr_meets_the_optimality_conditions(seed, rows, kernel, log_c, epsilon, offset):
    rng = np.random.default_rng(seed)
    X, y = rng.random((rows, 3)).round(1), rng.normal(size=rows).round(1) + offset
    model = SVR(kernel=kernel, C=10**log_c, epsilon=epsilon).fit(X, y)
    beta, errors = multipliers(model, rows), y - model.predict(X)
    assert abs(beta.sum()) < 1e-9 * model.C
    assert (np.abs(beta) <= model.C * (1 + 1e-12)).all()
    assert (np.abs(errors[np.abs(beta) < model.C * (1 - 1e-9)]) <= epsilon + 2e-3).all()
    assert ((np.sign(beta) * errors)[np.abs(beta) > 1e-9 * model.C] >= epsilon - 2e-3).all()


@given(seed=st.integers(0, 2**20), rows=st.integers(10, 200), nu=st.floats(0.05, 1))
def test_nu_bounds_the_outliers_and_the_support_vectors(seed, rows, nu):
    X, y = noisy_targets(rows, seed=seed)
    detector, regressor = OneClassSVM(nu=nu).fit(X), NuSVR(nu=nu).fit(X, y)
    assert (detector.decision_function(X) < -2e-3).mean() <= nu + 1e-9
    assert len(detector.support_) >= nu * rows - 1e-9
    assert detector.dual_coef_.sum() == pytest.approx(nu * rows)
    assert np.abs(regressor.dual_coef_).sum() <= nu * rows + 1e-9


def test_nu_classifier_is_a_c_classifier_at_its_tolerance():
    X, y = noisy_data(300)
    model = NuSVC(nu=0.25).fit(X, y)
    same = SVC(C=np.abs(model.dual_coef_).max(), tol=1e-6).fit(X, y)
    assert_allclose(model.decision_function(X), same.decision_function(X), atol=0.02)


def test_infeasible_nu_names_the_limit():
    with pytest.raises(ValueError, match=r"infeasible.*at most 0.5; got 0.6"):
        NuSVC(nu=0.6).fit(np.arange(4.0)[:, None], [0, 0, 0, 1])


def test_nu_without_a_margin_ends_with_advice():
    X, y = noisy_data(200)
    with pytest.warns(ConvergenceWarning, match="Raise nu"):
        assert np.isfinite(NuSVC(nu=0.05, kernel="linear").fit(X, y).decision_function(X)).all()


def test_nu_classifier_says_that_it_ignores_class_weights(wine):
    with pytest.warns(UserWarning, match="ignores class_weight"):
        weighted = NuSVC(class_weight={0: 5}).fit(*wine)
    assert_array_equal(weighted.dual_coef_, NuSVC().fit(*wine).dual_coef_)


def test_nu_probabilities_agree_with_predictions(wine):
    X, y = wine
    model = NuSVC(nu=0.8, probability=True, random_state=0).fit(X, y)
    assert_array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))
    assert model.score(X, y) > 0.95


def test_one_class_scores(cancer):
    X, _ = cancer
    ours, theirs = (kind(nu=0.1, tol=1e-6).fit(X[:400]) for kind in (OneClassSVM, svm.OneClassSVM))
    assert_allclose(ours.score_samples(X), theirs.score_samples(X), atol=1e-3)
    assert_allclose(ours.offset_, theirs.offset_, atol=1e-3)
    assert_array_equal(ours.predict(X[400:]), theirs.predict(X[400:]))


def test_a_tube_that_holds_every_row_needs_no_support_vector():
    X, y = noisy_targets(30)
    model = SVR(epsilon=100).fit(X, y)
    assert model.support_vectors_.shape == (0, X.shape[1])
    assert_allclose(model.predict(X), (y.min() + y.max()) / 2)


@pytest.mark.parametrize(
    ("kind", "name", "value"), [(NuSVC, "nu", 0), (NuSVR, "nu", 1.5), (SVR, "epsilon", -1)]
)
def test_bad_parameter_is_named_with_its_value(kind, name, value, wine):
    with pytest.raises(ValueError, match=f"{name} must be .*got {value}"):
        kind(**{name: value}).fit(*wine)
