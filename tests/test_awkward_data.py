"""Every model against its reference, on the same awkward tables."""

import warnings
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, special, stats
from sklearn import svm
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import swarmsvm
from tests import twin_reference
from tests.reference import kernel_matrix, kkt_gap, multipliers


@dataclass
class Table:
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray


@st.composite
def tables(draw, decades=8, weight_decades=3):
    """Duplicates, constant columns, a class of one row, extreme scales and weights, few rows."""
    rows, features = draw(st.integers(3, 130)), draw(st.sampled_from([1, 2, 7, 30, 200]))
    rng = np.random.default_rng(draw(st.integers(0, 2**20)))
    X = rng.normal(size=(rows, features))
    y = np.r_[0, 1, X[2:, 0] + rng.normal(size=rows - 2) > 0]
    if draw(st.booleans()):
        X[2:] = X[rng.integers(0, rows // 3 + 1, rows - 2)]
    if draw(st.booleans()):
        X[:, 1::2] = 3
    if draw(st.booleans()):
        y[2:] = 0
    X *= 10.0 ** draw(st.integers(-decades, decades))
    X *= 10.0 ** (rng.uniform(-decades, decades, features) / 2 * draw(st.booleans()))
    weights = 10.0 ** (rng.uniform(-weight_decades, weight_decades, rows) * draw(st.booleans()))
    return Table(X, y, weights)


def both(name, table, y, **params):
    """Ours, and LIBSVM's. That may stop short, but is always feasible."""
    ours = getattr(swarmsvm, name)(**params).fit(table.X, y, table.weights)
    kernel = kernel_matrix(ours, table.X, table.X)
    with warnings.catch_warnings(action="ignore"):
        peer = getattr(svm, name)(kernel="precomputed", max_iter=20_000, **params)
        peer.fit(kernel, y, table.weights)
    return kernel, multipliers(ours, len(y)), multipliers(peer, len(y))


@given(table=tables(), form=st.sampled_from([np.asarray, sparse.csr_array]))
def test_svc(table, form):
    model = swarmsvm.SVC().fit(form(table.X), table.y, table.weights)
    assert kkt_gap(model, table.X, table.y, table.weights) < 2e-3


@given(table=tables(), share=st.floats(0.1, 0.9))
def test_nu_svc_is_a_c_svc(table, share):
    lighter = min(table.weights[table.y == label].sum() for label in (0, 1))
    model = swarmsvm.NuSVC(nu=share * 2 * lighter / table.weights.sum())
    with warnings.catch_warnings(record=True) as no_margin:
        warnings.simplefilter("always")
        model.fit(table.X, table.y, table.weights)
    alpha = np.abs(multipliers(model, len(table.y)))
    bounds = table.weights * alpha.sum() / (model.nu * table.weights.sum())
    assert no_margin or kkt_gap(model, table.X, table.y, bounds * (1 + 1e-13)) < 4e-3


@pytest.mark.parametrize(("name", "epsilon"), [("SVR", 0.1), ("NuSVR", 0)])
@given(table=tables())
def test_regressors(name, epsilon, table):
    y = table.y + np.sin(np.arange(len(table.y)))
    kernel, ours, peers = both(name, table, y)
    found, expected = (
        y @ b - epsilon * np.abs(b).sum() - b @ kernel @ b / 2 for b in (ours, peers)
    )
    assert (np.abs(ours) <= table.weights * (1 + 1e-12)).all()
    assert abs(ours.sum()) < 1e-9 * table.weights.sum()
    assert found >= expected - 1e-3 * np.abs(ours - peers).sum() - 1e-9


@given(table=tables(), nu=st.floats(0.05, 0.95))
def test_one_class(table, nu):
    kernel, ours, peers = both("OneClassSVM", table, table.y, nu=nu)
    assert ours.sum() == pytest.approx(nu * table.weights.sum())
    assert ((ours >= 0) & (ours <= table.weights * (1 + 1e-12))).all()
    slack = 1e-3 * np.abs(ours - peers).sum() + 1e-9 * ours.sum() ** 2
    assert ours @ kernel @ ours <= peers @ kernel @ peers + slack


@pytest.mark.parametrize("family", [swarmsvm.TwinSVC, swarmsvm.ProjectionTwinSVC])
@pytest.mark.filterwarnings("ignore:Two classes have the same mean")
@given(table=tables(weight_decades=2))
def test_twins(family, table):
    """With the squared loss, the reference is one linear system, at any scale."""
    model = family(loss="squared", tol=1e-8).fit(table.X, table.y, table.weights)
    mapped = kernel_matrix(model, table.X, table.X)
    weights, biases = twin_reference.planes(model, mapped, table.y == 1, table.weights)
    positive, negative = np.abs(mapped @ weights.T + biases).T
    assert_allclose(model.decision_function(table.X), negative - positive, atol=1e-5)


@given(table=tables())
def test_one_neighbourhood_is_one_svm(table):
    local = swarmsvm.FalkSVC(gamma="scale", tol=1e-7).fit(table.X, table.y, table.weights)
    whole = swarmsvm.SVC(tol=1e-7).fit(table.X, table.y, table.weights)
    found, expected = (model.decision_function(table.X) for model in (local, whole))
    # Where no multiplier is free, the bias is any of a range.
    assert_allclose(found - found[0], expected - expected[0], atol=2e-3)


@given(table=tables(), size=st.integers(2, 20))
def test_a_row_goes_to_a_neighbourhood_that_holds_it(table, size):
    model = swarmsvm.FalkSVC(n_neighbors=size).fit(table.X, table.y, table.weights)
    centers = table.X[model.centers_[model.apply(table.X)]]
    distances = np.linalg.norm(centers[:, None] - np.unique(table.X, axis=0), axis=2)
    own = np.linalg.norm(centers - table.X, axis=1)
    assert ((distances < own[:, None] * (1 - 1e-9)).sum(axis=1) < size).all()
    assert np.isfinite(model.decision_function(table.X)).all()


@given(table=tables())
def test_naive_bayes(table):
    X, weights = table.X[:, np.ptp(table.X, axis=0) > 0], table.weights

    def moments(rows):
        mean = np.average(X[rows], axis=0, weights=weights[rows])
        return mean, np.average((X[rows] - mean) ** 2, axis=0, weights=weights[rows])

    scores = []
    for rows in (table.y == 0, table.y == 1):
        mean, variance = moments(rows)
        spread = np.sqrt(variance + 1e-9 * moments(table.y >= 0)[1])
        scores.append(np.log(weights[rows].sum()) + stats.norm.logpdf(X, mean, spread).sum(axis=1))
    model = swarmsvm.WeightedNB(weights="uniform").fit(table.X, table.y, weights)
    expected = special.log_softmax(np.transpose(scores), axis=1)
    assert_allclose(model.predict_log_proba(table.X), expected, rtol=1e-5, atol=1e-5)
    searched = clone(model).set_params(weights="swarm", max_evals=40, random_state=0)
    assert_allclose(searched.fit(table.X, table.y, weights).predict_proba(table.X).sum(axis=1), 1)


@given(table=tables())
def test_table_encoder(table):
    X = table.X[:, np.ptp(table.X, axis=0) > 0]
    X[2::3, ::2] = np.nan
    expected = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit_transform(X)
    assert_allclose(swarmsvm.TableEncoder().fit_transform(X), expected, atol=1e-9)
