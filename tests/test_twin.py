"""TwinSVC and ProjectionTwinSVC against OSQP, and their traps."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.linalg import LinAlgWarning
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning

from swarmsvm import ProjectionTwinSVC, TwinSVC
from tests.twin_reference import mapped, planes

both_families = pytest.mark.parametrize("family", [TwinSVC, ProjectionTwinSVC])


def sample(rows, features, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    X = rng.random((rows, features)) + 0.3 * rng.random((classes, features))[y]
    return X, y, rng.uniform(0.2, 3, rows)


def weights_of(model):
    return model.coef_ if model.kernel == "linear" else model.basis_coef_.toarray()


def assert_solves_primal(model, X, y, weights, atol=1e-5):
    X = X.toarray() if sparse.issparse(X) else X
    basis = None if model.kernel == "linear" else X[model.basis_]
    W, b = planes(model, mapped(model, X, basis), y == 1, weights)
    # A weight vector is within the root of the tolerance, as the objective is quadratic in it.
    assert_allclose(weights_of(model), W, atol=10 * atol if model.tol < 1e-6 else 0.2)
    queries = np.r_[X, X[::-1] / 2 + X / 2]
    residuals = mapped(model, queries, basis) @ W.T + b
    if model.geometric:
        normals = W if basis is None else W @ mapped(model, basis, basis)
        residuals /= np.sqrt((normals * W).sum(axis=1))
    positive, negative = (np.linalg.norm(half, axis=1) for half in np.hsplit(residuals, 2))
    assert_allclose(model.decision_function(queries), negative - positive, atol=atol)


@pytest.mark.parametrize(
    ("family", "expected", "biases"),
    [
        (TwinSVC, [[-0.563843, 0.242731], [-0.244863, 0.183647]], [0.127686, 1]),
        (ProjectionTwinSVC, [[0.717163, -0.366525], [0.338983, -0.254237]], [-0.434326, -1]),
    ],
)
def test_the_known_solution(family, expected, biases):
    X = [(0, 0), (1, 2), (2, 1), (3, 4), (2, 0), (4, 1), (3, 3), (5, 2), (6, 1)]
    model = family(kernel="linear").fit(X, [1] * 4 + [0] * 5)
    assert_allclose(model.coef_, expected, atol=1e-6)
    assert_allclose(model.intercept_, biases, atol=2e-6)


@both_families
@pytest.mark.parametrize("loss", ["hinge", "squared"])
@pytest.mark.parametrize(
    ("features", "settings"),
    [
        (5, {"kernel": "linear"}),
        (60, {"kernel": "linear", "geometric": True}),
        (5, {"kernel": "rbf", "geometric": True}),
        (5, {"kernel": "rbf", "n_basis": 9}),
        (5, {"kernel": "poly", "degree": 2, "gamma": 0.5, "coef0": 1}),
        (5, {"kernel": "sigmoid", "gamma": 0.3}),
    ],
)
def test_each_half_solves_its_primal(family, loss, features, settings):
    X, y, weights = sample(35, features)
    model = family(C1=0.5, C2=3, ridge=(0.1, 0.3), loss=loss, tol=1e-7, **settings)
    for rows in (X, sparse.csr_array(X * (X > 0.4))):
        assert_solves_primal(model.fit(rows, y, weights), rows, y, weights)


@both_families
@pytest.mark.parametrize(
    ("features", "gamma"), [(2, 1.0), (12, 1.0)], ids=["few-dims", "full-rank"]
)
def test_blocked_algebra_at_the_default_tolerance(level, family, features, gamma):
    X, y, weights = sample(230, features)
    assert_solves_primal(family(gamma=gamma).fit(X, y, weights), X, y, weights, atol=4e-3)


@pytest.mark.parametrize("loss", ["hinge", "squared"])
@pytest.mark.parametrize(("features", "kernel"), [(5, "linear"), (60, "linear"), (5, "rbf")])
def test_several_directions(features, kernel, loss):
    X, y, weights = sample(35, features)
    model = ProjectionTwinSVC(kernel=kernel, n_directions=3, loss=loss, tol=1e-8).fit(X, y, weights)
    assert_solves_primal(model, X, y, weights)
    first_half = weights_of(model)[:3]
    assert_allclose(np.triu(first_half @ first_half.T, 1), 0, atol=1e-9)


def test_directions_end_when_none_is_left():
    X, y, _ = sample(30, 2)
    model = ProjectionTwinSVC(kernel="linear", n_directions=4).fit(np.c_[X, X[:, 0]], y)
    assert_array_equal(np.any(model.coef_, axis=1), [True, True, False, False] * 2)


@pytest.mark.parametrize(
    "model",
    [TwinSVC(), TwinSVC(loss="squared"), ProjectionTwinSVC(n_directions=2, geometric=True)],
    ids=["planes", "squared", "projections"],
)
def test_large_sparse_data_is_solved_without_a_matrix(model):
    rng = np.random.default_rng(0)
    y = np.arange(2600) % 2
    X = sparse.csr_array(
        rng.random((2600, 40)) * (rng.random((2600, 40)) < 0.05 + 0.1 * np.eye(40)[y])
    )
    wide = sparse.hstack([X, sparse.csr_array((2600, 200_000))], format="csr")
    model.set_params(kernel="linear", C1=0.2, C2=0.2, tol=1e-6)
    narrow = clone(model).fit(X, y)
    assert_allclose(model.fit(wide, y).coef_[:, :40], narrow.coef_, atol=1e-4)
    assert_allclose(model.decision_function(wide), narrow.decision_function(X), atol=1e-4)


@given(
    family=st.sampled_from([TwinSVC, ProjectionTwinSVC]),
    kernel=st.sampled_from(["linear", "rbf"]),
    rows=st.integers(3, 25),
    features=st.integers(1, 30),
    C=st.floats(-8, 8).map(lambda power: 2**power),
    seed=st.integers(0, 99),
)
def test_awkward_data(family, kernel, rows, features, C, seed):
    """A class of one row, repeated rows, a constant column, and more features than rows."""
    X, y, weights = sample(rows, features, seed)
    X, y, weights = np.c_[np.r_[X, X[:2]], np.ones(rows + 2)], np.r_[y, 0, 0], np.r_[weights, 1, 1]
    y[2:] *= seed % 2
    model = family(kernel=kernel, C1=C, tol=1e-7).fit(X, y, weights)
    assert_solves_primal(model, X, y, weights, atol=1e-4)


@both_families
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_many_classes_are_pairs_that_vote(family, kernel):
    X, y, _ = sample(90, 4, classes=4)
    names = np.array(["a", "b", "c", "d"])
    model = family(kernel=kernel, gamma=1.0, C1=2).fit(X, names[y])
    votes, sums = np.zeros((2, 90, 4))
    for first, second in itertools.combinations(range(4), 2):
        rows = np.isin(y, [first, second])
        values = clone(model).fit(X[rows], y[rows]).decision_function(X)
        votes[np.arange(90), np.where(values > 0, second, first)] += 1
        sums[:, [first, second]] += np.c_[-values, values]
    scores = votes + sums / (3 * (np.abs(sums) + 1))
    assert_allclose(model.decision_function(X), scores, atol=1e-9)
    assert_array_equal(model.predict(X), names[scores.argmax(axis=1)])


@both_families
def test_class_weights_are_row_weights_and_zero_drops_a_row(family):
    X, y, _ = sample(60, 3, classes=3)
    model = family(gamma=1.0, class_weight={0: 0, 1: 3}).fit(X, y)
    expected = family(gamma=1.0).fit(X[y > 0], y[y > 0], np.where(y == 1, 3, 1)[y > 0])
    assert_array_equal(model.classes_, [1, 2])
    assert_allclose(model.decision_function(X), expected.decision_function(X), atol=1e-9)
    assert_array_equal(np.sort(model.basis_), np.flatnonzero(y > 0))


@both_families
def test_a_large_kernel_model_draws_a_stratified_basis(family):
    X, y = make_moons((4500, 1500), noise=0.2, random_state=0)
    model = family().fit(X, y)
    assert_array_equal(np.bincount(y[model.basis_]), [750, 250])
    assert model.score(X, y) > 0.96


@both_families
@pytest.mark.parametrize("settings", [{}, {"gamma": 0.01}, {"n_basis": 450}, {"kernel": "linear"}])
def test_threads_and_batches_change_nothing(family, settings):
    X, y, _ = sample(900, 10)
    one, three = (family(n_jobs=n_jobs, **settings).fit(X, y) for n_jobs in (1, 3))
    assert_array_equal(one.decision_function(X), three.decision_function(X))
    assert_array_equal(one.decision_function(X[7:8]), one.decision_function(X)[7:8])


@both_families
def test_crossing_lines_need_a_small_penalty(family):
    """The other class is pushed to one side, although the distance has no sign."""
    t = np.linspace(-1, 3, 100)
    X, y = np.r_[np.c_[t, t], np.c_[t, -t]], np.repeat([0, 1], 100)
    assert family(kernel="linear").fit(X, y).score(X, y) < 0.9
    assert family(kernel="linear", C1=2**-8, C2=2**-8).fit(X, y).score(X, y) > 0.97


@pytest.mark.parametrize("copies", [1, 20], ids=["tall", "wide"])
@pytest.mark.parametrize("larger", [0, 1])
def test_equal_means_predict_the_larger_class(copies, larger):
    X = np.tile([[0.1, 0], [0.5, 0], [0.3, 1], [0.3, -1], [0.3, 0]], copies)
    with pytest.warns(UserWarning, match="same mean"):
        model = ProjectionTwinSVC(kernel="linear").fit(X, [1 - larger] * 2 + [larger] * 3)
    assert (model.predict(np.r_[X, X + 5]) == larger).all()


@pytest.mark.parametrize("features", [3, 80])
def test_linear_projections_ignore_an_offset(features):
    X, y, _ = sample(40, features)
    near, far = (ProjectionTwinSVC(kernel="linear").fit(X + shift, y) for shift in (0, 1e8))
    assert_allclose(far.decision_function(X + 1e8), near.decision_function(X), atol=1e-4)


@both_families
def test_a_ridge_lost_in_rounding_is_raised(family):
    X, y, _ = sample(60, 3)
    X = 1e9 * np.c_[X, X]
    with pytest.warns(LinAlgWarning, match="larger one was used"):
        model = family(kernel="linear").fit(X, y)
    expected = family(kernel="linear").fit(X[:, :3] / 1e5, y)
    assert_array_equal(model.predict(X), expected.predict(X[:, :3] / 1e5))


@both_families
def test_hard_problems_converge(family, cancer, raw_cancer):
    assert family(ridge=1e-7, C1=256, C2=256).fit(*cancer).score(*cancer) > 0.99
    assert family(kernel="linear", C1=1e4).fit(*raw_cancer).fit_status_ == 0


def test_an_iteration_limit_warns(cancer):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        assert_array_equal(TwinSVC(max_iter=2).fit(*cancer).n_iter_, [2, 2])


@pytest.mark.parametrize(
    "settings",
    [
        {"C1": 0},
        {"C2": np.inf},
        {"ridge": 0},
        {"ridge": (1, 2, 3)},
        {"loss": "log"},
        {"n_basis": 0},
        {"n_basis": "all"},
        {"kernel": "precomputed"},
        {"n_directions": 0},
        {"tol": -1},
        {"max_iter": 0},
    ],
)
def test_bad_parameters_are_named(wine, settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        ProjectionTwinSVC(**settings).fit(*wine)


def test_a_basis_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match="Lower n_basis"):
        TwinSVC(n_basis=10**6).fit(np.zeros((10**6, 1)), np.arange(10**6) % 2)
