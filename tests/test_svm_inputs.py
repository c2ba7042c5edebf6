"""Sparse input, and kernels that the caller computes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score

import swarmsvm
from swarmsvm import SVC
from tests.reference import kernel_matrix, kkt_gap, multipliers, noisy_data, noisy_targets

NAMES = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"]


def values_of(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def mixed_density(rows=600, classes=3):
    """Columns that are dense, frequent, rare and empty, and a row of zeros."""
    rng = np.random.default_rng(0)
    density = np.repeat([0.9, 0.2, 0.01, 0], [4, 20, 150, 6])
    X = rng.random((rows, density.size)) * (rng.random((rows, density.size)) < density)
    X[3] = 0
    return X, (X @ rng.normal(size=(density.size, classes))).argmax(axis=1)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_sparse_and_dense_match_scikit_learn(name, kernel, level):
    X, y = mixed_density()
    queries = np.vstack([X[:50], np.full(X.shape[1], 0.05)])
    params = {"kernel": kernel, "tol": 1e-7} | ({"nu": 0.15} if name == "NuSVC" else {})
    theirs = getattr(svm, name)(**params).fit(sparse.csr_matrix(X), y)
    for convert in (np.asarray, sparse.csr_matrix):
        ours = getattr(swarmsvm, name)(**params).fit(convert(X), y)
        for rows in (queries, sparse.csr_array(queries)):
            assert_allclose(values_of(ours, rows), values_of(theirs, queries), atol=2e-3, rtol=1e-4)
    assert_array_equal(ours.support_vectors_.toarray(), X[ours.support_])
    assert sparse.issparse(ours.dual_coef_)
    if kernel == "linear":
        assert_allclose(ours.coef_.toarray(), theirs.coef_.toarray(), atol=2e-3)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_sparse_prediction_does_not_depend_on_its_batch(convert, kernel, level):
    X, y = mixed_density(1200)
    X = convert(X)
    model = SVC(kernel=kernel, decision_function_shape="ovo").fit(X, y)
    whole = model.decision_function(X)
    for size in (1, 3, 10):
        parts = [model.decision_function(X[i : i + size]) for i in range(0, 30, size)]
        assert_array_equal(np.vstack(parts), whole[:30])


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("scale", [1, 1000])
def test_large_sparse_problems_meet_the_optimality_conditions(convert, scale):
    X, y = mixed_density(3000, 2)
    X[:, 10] += scale * (X[:, 10] > 0)
    for model in (SVC(C=10, gamma=0.3), SVC(kernel="linear")):
        assert kkt_gap(model.fit(convert(X), y), X, y, model.C) < 2e-3


def test_unsorted_repeated_and_int64_indices_are_read_and_left_alone():
    X, y = mixed_density(100)
    tidy = sparse.csr_array(X)
    rows = np.repeat(np.arange(100), np.diff(tidy.indptr))
    order = np.repeat(np.lexsort([-tidy.indices, rows]), 2)
    messy = sparse.csr_array((tidy.data[order] / 2, tidy.indices[order], 2 * tidy.indptr), X.shape)
    messy.indices, messy.indptr = messy.indices.astype(np.int64), messy.indptr.astype(np.int64)
    before = messy.indices.copy(), messy.data.copy()
    expected = SVC().fit(tidy, y).decision_function(tidy)
    for given in (messy, tidy.tocsc(), tidy.tocoo()):
        assert_array_equal(SVC().fit(given, y).decision_function(given), expected)
    assert_array_equal(messy.indices, before[0])
    assert_array_equal(messy.data, before[1])


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_wide_sparse_input_is_never_made_dense(kernel):
    # As a dense matrix it would take 16 GB, and its weight vectors 3 GB.
    rng = np.random.default_rng(0)
    y = np.arange(1000) % 20
    columns = np.c_[y, rng.integers(20, 2_000_000, (1000, 3))]
    X = sparse.csr_array((np.ones(4000), columns.ravel(), 4 * np.arange(1001)), (1000, 2_000_000))
    assert SVC(kernel=kernel).fit(X[:800], y[:800]).score(X[800:], y[800:]) == 1


def test_a_column_past_the_width_is_refused():
    X = sparse.csr_array(np.eye(4))
    X.indices[3] = 9
    with pytest.raises(ValueError, match="stay below 4"):
        SVC().fit(X, [0, 1, 0, 1])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("rows", [150, 2300])
def test_precomputed_and_callable_kernels(name, rows):
    X, y = noisy_data(rows, 4, 2 if rows > 1000 else 3)
    kind, queries = getattr(swarmsvm, name), X[:40] + 0.01
    expected = values_of(kind(gamma=0.25, tol=1e-6).fit(X, y), queries)
    precomputed = kind(kernel="precomputed", tol=1e-6).fit(rbf_kernel(X), y)
    assert_allclose(values_of(precomputed, rbf_kernel(queries, X)), expected, atol=2e-3)
    called = pickle.loads(pickle.dumps(kind(kernel=rbf_kernel, tol=1e-6).fit(X, y)))
    assert_allclose(values_of(called, queries), expected, atol=2e-3)


def test_a_callable_kernel_takes_any_objects():
    def shared_letters(A, B):
        return np.array([[len(set(a) & set(b)) for b in B] for a in A])

    model = SVC(kernel=shared_letters).fit(["abc", "abd", "xyz", "wxy"], [0, 0, 1, 1])
    assert model.predict(["bad", "zx"]).tolist() == [0, 1]


def test_precomputed_kernels_are_split_both_ways_and_checked(wine):
    X, y = wine
    ours, theirs = (
        cross_val_score(kind(kernel="precomputed"), X @ X.T, y) for kind in (SVC, svm.SVC)
    )
    assert_allclose(ours, theirs)
    with pytest.raises(ValueError, match="square"):
        SVC(kernel="precomputed").fit(X, y)
    with pytest.raises(ValueError, match="features"):
        SVC(kernel="precomputed").fit(X @ X.T, y).predict(X)


def test_sharing_kernel_values_between_pairs_changes_nothing():
    X, y = noisy_data(900, 60, 6)
    shared, apart = (SVC(cache_size=size).fit(X, y) for size in (200, 0.1))
    assert_array_equal(shared.dual_coef_, apart.dual_coef_)


def indicators(rows, numeric):
    rng = np.random.default_rng(0)
    X = np.c_[rng.random((rows, numeric)), rng.random((rows, 70)) < np.linspace(0.01, 0.9, 70) ** 3]
    return X, X @ rng.normal(size=X.shape[1]) + rng.normal(size=rows) > 0


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("numeric", [0, 3, 30])
def test_indicator_columns_and_queries_that_are_not_indicators(convert, kernel, numeric, level):
    X, y = indicators(900, numeric)
    model = SVC(kernel=kernel).fit(convert(X), y)
    assert kkt_gap(model, X, y, 1) < 1.1e-3
    queries = X[:45].copy()
    queries[40, -3:], queries[41] = (0.5, -2, 7), 1
    expected = kernel_matrix(model, queries, X) @ multipliers(model, len(X)) + model.intercept_
    values = model.decision_function(convert(queries))
    assert_allclose(values, expected, atol=1e-4)
    for rows in (slice(40), slice(2), slice(40, 41)):
        assert_array_equal(model.decision_function(convert(queries[rows])), values[rows])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
def test_equal_rows_keep_their_own_bounds(name, convert):
    rng = np.random.default_rng(0)
    X, weights = rng.integers(0, 3, (400, 3)).astype(float), rng.choice([0.3, 1, 1.7], 400)
    y = (X.sum(axis=1) + rng.integers(0, 3, 400) > 4).astype(int)
    weights /= weights.mean()
    ours, theirs = (
        getattr(module, name)(tol=1e-8).fit(convert(X), y, sample_weight=weights)
        for module in (swarmsvm, svm)
    )
    assert_allclose(values_of(ours, X), values_of(theirs, X), atol=1e-4)
    sizes = [np.abs(multipliers(model, 400) / weights).max() for model in (ours, theirs)]
    assert sizes[0] == pytest.approx(sizes[1], rel=1e-3)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_labels_follow_the_exact_values_right_up_to_the_boundary(kernel, level):
    X, y = noisy_data(1500)
    model = SVC(C=300, kernel=kernel, gamma=1).fit(X, y)
    sides = model.predict(X)
    low, high = X[sides == 0][:50], X[sides == 1][:50]
    for _ in range(30):
        middle = (low + high) / 2
        is_high = model.decision_function(middle)[:, None] > 0
        low, high = np.where(is_high, low, middle), np.where(is_high, middle, high)
    queries = np.random.default_rng(0).permutation(np.vstack([low, high, 1e9 * low, X]))
    for rows in (queries, low, high[:1]):
        assert_array_equal(model.predict(rows), model.decision_function(rows) > 0)


def test_a_cache_that_overflows_changes_nothing():
    X, y = noisy_data(4000, 40)
    small, large = (SVC(C=30, cache_size=size).fit(X, y) for size in (4, 500))
    assert_array_equal(small.dual_coef_, large.dual_coef_)
    assert kkt_gap(small, X, y, 30) < 1.1e-3


def test_probabilities_on_few_distinct_rows():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (2000, 3)).astype(float)
    chance = 0.15 + 0.7 * (X.sum(axis=1) % 2)
    model = SVC(probability=True, random_state=0).fit(X, rng.random(2000) < chance)
    assert_allclose(model.predict_proba(X)[:, 1], chance, atol=0.05)


def test_rounding_moves_a_regressor_less_than_its_tolerance_does():
    X, y = noisy_targets(3000)
    model, tight = (swarmsvm.SVR(C=100, tol=tol).fit(X[:2500], y[:2500]) for tol in (1e-3, 1e-7))
    exact = kernel_matrix(model, X[2500:], X[:2500]) @ multipliers(model, 2500) + model.intercept_
    rounding, tolerated = (np.std(m.predict(X[2500:]) - exact) for m in (model, tight))
    assert rounding < min(tolerated, 1e-3)
