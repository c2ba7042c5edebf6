"""FalkSVC against the same method from brute-force neighbours and scikit-learn's SVMs."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from swarmsvm import SVC, FalkSVC, FalkSVCCV, SwarmSearchCV, papers
from tests.reference import noisy_data


def checkerboard(rows, cells=4, seed=0):
    X = np.random.default_rng(seed).random((rows, 2))
    return X, (cells * X).astype(int).sum(axis=1) % 2


def distances(model, A, B):
    if model.kernel in ("rbf", "linear"):
        return cdist(A, B)
    settings = {
        "metric": model.kernel,
        "filter_params": True,
        "gamma": model.gamma,
        "degree": model.degree,
        "coef0": model.coef0,
    }
    return np.diag(pairwise_kernels(B, **settings)) - 2 * pairwise_kernels(A, B, **settings)


def neighborhoods(model, X):
    order = distances(model, X[model.centers_], X).argsort(axis=1, kind="stable")
    return order[:, : model.n_neighbors], order.argsort(axis=1)


def local_svm(model, X, y, weights):
    sizes = np.bincount(y, weights)[y]
    balanced = weights * np.minimum((sizes.max() / sizes) ** model.balance, 256)
    balanced *= weights.sum() / balanced.sum()
    gamma = model.gamma
    if gamma == "local":
        count = min(70, len(X))
        squares = np.sort(pdist(X[np.arange(count) * len(X) // count], "sqeuclidean"))
        gamma = 0.5 / squares[int(model.gamma_quantile * (len(squares) - 1) + 0.5)]
    settings = {
        "kernel": model.kernel,
        "gamma": gamma,
        "degree": model.degree,
        "coef0": model.coef0,
    }
    if model.nu is None:
        return svm.SVC(C=model.C, tol=1e-7, **settings).fit(X, y, balanced)
    nu = min(model.nu, 0.99 * 2 * np.bincount(y, balanced).min() / balanced.sum())
    return svm.NuSVC(nu=nu, tol=1e-9, **settings).fit(X, y, balanced)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"gamma": 8.0, "C": 10, "route": "center"},
        {"balance": 0.5, "gamma_quantile": 0.1},
        {"nu": 0.4, "balance": 1, "gamma_quantile": 0.1},
        {"nu": 0.4, "gamma_quantile": 0.05},
        {"kernel": "linear", "C": 5},
        {"kernel": "poly", "degree": 2, "gamma": 2.0, "coef0": 1},
        {"kernel": "sigmoid", "gamma": 0.2, "C": 30, "route": "center"},
    ],
    ids=str,
)
@pytest.mark.parametrize("to_input", [np.array, sparse.csr_array])
def test_it_is_the_method_by_brute_force(settings, to_input):
    X, y = noisy_data(600)
    weights = np.random.default_rng(0).uniform(0.5, 2, 400)
    X, new, y = X[:400], X[400:], y[:400]
    model = FalkSVC(n_neighbors=80, tol=1e-6, **settings).fit(to_input(X), y, weights)
    lists, ranks = neighborhoods(model, X)
    assert ranks.min(axis=0).max() < 40
    assert all(ranks[:m, center].min() >= 40 for m, center in enumerate(model.centers_) if m)

    homes = ranks.argmin(axis=0)[distances(model, new, X).argmin(axis=1)]
    if model.route == "center":
        homes = distances(model, new, X[model.centers_]).argmin(axis=1)
    assert_array_equal(model.apply(to_input(new)), homes)
    values = model.decision_function(to_input(new))
    for home in np.unique(homes):
        rows = lists[home]
        expected = local_svm(model, X[rows], y[rows], weights[rows]).decision_function(new)
        assert_allclose(values[homes == home], expected[homes == home], atol=2e-3)


@given(
    rows=st.integers(2, 900),
    features=st.sampled_from([1, 3, 30]),
    n_neighbors=st.integers(1, 300),
    kind=st.sampled_from(["uniform", "offset", "skewed", "few values", "indicators", "sparse"]),
    seed=st.integers(0, 99),
)
def test_every_row_is_covered_and_goes_to_its_nearest(rows, features, n_neighbors, kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((rows + 20, features))
    X = {
        "uniform": X,
        "offset": X + 1e9 * (np.arange(len(X)) % 2)[:, None],
        "skewed": np.exp(30 * X),
        "few values": np.round(2 * X),
        "indicators": np.r_[X[:rows] < 0.2, X[rows:]],
        "sparse": X * (X < 0.2),
    }[kind]
    X, new, y = X[:rows], X[rows:], np.arange(rows) % 2
    given_rows = sparse.csr_array(X) if kind == "sparse" else X
    model = FalkSVC(n_neighbors=n_neighbors).fit(given_rows, y)
    to_centers = cdist(X[model.centers_], X)
    inner = rows if n_neighbors >= rows else max(n_neighbors // 2, 1)
    reach = np.sort(to_centers, axis=1)[:, inner - 1 : inner]
    assert (to_centers <= reach * (1 + 1e-12)).any(axis=0).all()
    to_rows = cdist(new, X)
    is_nearest = to_rows <= to_rows.min(axis=1, keepdims=True) * (1 + 1e-12)
    assert (is_nearest & (model.apply(new)[:, None] == model.apply(X))).any(axis=1).all()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "settings",
    [{"gamma": 2.0}, {"gamma": "scale", "class_weight": "balanced"}, {"kernel": "linear"}],
)
def test_one_neighborhood_is_the_global_svm(level, classes, settings):
    X, y = noisy_data(200, classes=classes)
    X[:20] = X[20:40]
    local = FalkSVC(n_neighbors=200, tol=1e-7, **settings).fit(X, y)
    expected = SVC(tol=1e-7, **settings).fit(X, y)
    assert len(local.centers_) == 1
    assert_allclose(local.decision_function(X), expected.decision_function(X), atol=1e-5)
    assert_array_equal(local.predict(X), expected.predict(X))


def test_balance_trades_accuracy_for_recall():
    X, y = noisy_data(4000)
    keep = (y == 0) | (np.arange(4000) % 8 == 0)
    X, y = X[keep], y[keep]
    models = (FalkSVC(n_neighbors=300, balance=power).fit(X[::2], y[::2]) for power in (0, 1))
    plain, weighted = (balanced_accuracy_score(y[1::2], m.predict(X[1::2])) for m in models)
    assert weighted > plain + 0.02


@pytest.mark.parametrize("route", ["neighbor", "center"])
@pytest.mark.parametrize("classes", [2, 5])
def test_scores_and_probabilities_agree_where_classes_are_absent(route, classes):
    X = np.random.default_rng(0).random((1500, 2))
    y = np.array(list("abcde"))[(classes * X[:, 0]).astype(int)]
    for probability in (False, True):
        model = FalkSVC(n_neighbors=100, C=10, route=route, probability=probability).fit(
            X[:1000], y[:1000]
        )
        scores = model.decision_function(X)
        best = scores > 0 if classes == 2 else scores.argmax(axis=1)
        assert_array_equal(model.predict(X), model.classes_[best.astype(int)])
        assert model.score(X[1000:], y[1000:]) > 0.95
    probabilities = model.predict_proba(X)
    assert (model.gammas_ == 0).any() or classes == 5
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))
    assert log_loss(y[1000:], probabilities[1000:]) < 0.15


@pytest.mark.parametrize("probability", [False, True])
def test_heavy_duplicates_with_mixed_labels(probability):
    X = np.repeat([[0.0, 0], [1, 0], [0, 1], [1, 1]], 5000, axis=0)
    y = np.repeat([0, 1, 1, 0], 5000) ^ (np.arange(20_000) % 10 == 0)
    model = FalkSVC(n_neighbors=100, probability=probability).fit(X, y)
    assert_array_equal(np.sort(model.centers_), [0, 5000, 10_000, 15_000])
    assert_array_equal(model.predict(X[::5000]), [0, 1, 1, 0])


def test_rows_of_weight_zero_are_left_out():
    X, y = noisy_data(500, classes=3)
    model = FalkSVC(n_neighbors=60).fit(X, y, y > 0)
    expected = FalkSVC(n_neighbors=60).fit(X[y > 0], y[y > 0])
    assert_array_equal(model.centers_, np.flatnonzero(y > 0)[expected.centers_])
    assert_array_equal(model.decision_function(X), expected.decision_function(X))


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_an_offset_changes_nothing(kernel):
    X, y = noisy_data(400)
    X = np.round(X * 2**20) / 2**20
    near, far = (
        FalkSVC(n_neighbors=90, kernel=kernel, tol=1e-6).fit(X + shift, y) for shift in (0, 2**30)
    )
    assert_allclose(far.decision_function(X + 2**30), near.decision_function(X), atol=1e-4)


@pytest.mark.parametrize("features", [3, 40])
def test_threads_and_batches_change_nothing(features):
    X, y = noisy_data(5000, features)
    one, three = (FalkSVC(n_neighbors=200, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3))
    new = np.r_[X[:300] + 0.01, np.full((1, features), 1e200)]
    assert_array_equal(one.centers_, three.centers_)
    assert_array_equal(one.decision_function(new), three.decision_function(new))
    assert_array_equal(one.decision_function(new[7:8]), one.decision_function(new)[7:8])


def test_rows_are_stored_once():
    X, y = noisy_data(2000, 400)
    assert len(FalkSVC(n_neighbors=200).fit(X, y)._model.to_bytes()) < 1.6 * X.nbytes


def test_an_iteration_limit_warns(cancer):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        FalkSVC(n_neighbors=200, max_iter=2).fit(*cancer)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_neighbors": 0},
        {"C": 0},
        {"nu": 2},
        {"gamma": "near"},
        {"gamma_quantile": 2},
        {"balance": -1},
        {"route": "x"},
        {"kernel": "precomputed"},
    ],
    ids=str,
)
@pytest.mark.parametrize("estimator", [FalkSVC, FalkSVCCV])
def test_bad_parameters_are_named(wine, estimator, settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        estimator(**settings).fit(*wine)


def test_local_model_selection_finds_what_a_fine_pattern_needs():
    X, y = checkerboard(4000, cells=8)
    lists = {
        "n_neighbors": [200, 400],
        "C": [0.01, 100],
        "gamma": [0.1, "local"],
        "gamma_quantile": [0.1, 0.9],
    }
    model = FalkSVCCV(n_neighborhoods=5, **lists).fit(X[:3000], y[:3000])
    assert (model.best_params_["C"], model.best_params_["gamma"]) == (100, "local")
    assert len(model.cv_results_["params"]) == 12
    assert model.best_score_ == np.nanmax(model.cv_results_["mean_test_score"])
    expected = FalkSVC(**model.best_params_).fit(X[:3000], y[:3000])
    assert_array_equal(model.decision_function(X), expected.decision_function(X))
    assert model.score(X[3000:], y[3000:]) > 0.9


@pytest.mark.parametrize(("features", "classes"), [(4, 2), (200, 2), (4, 5), (200, 3)])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_local_model_selection_scores_as_separate_fits_do(features, classes, kernel):
    """With every row as a centre, no draw matters."""
    X, y = noisy_data(120, features, classes)
    fixed = {"kernel": kernel, "gamma": 4 / features, "tol": 1e-5}
    model = FalkSVCCV(n_neighbors=110, n_neighborhoods=120, C=[0.5, 20], **fixed).fit(X, y)
    places, expected = np.arange(110), []
    for C in (0.5, 20):
        hits = 0
        for center, fold in itertools.product(X, range(5)):
            rows = np.argsort(((X - center) ** 2).sum(axis=1))[:110]
            is_test = (places < 55) & (places % 5 == fold)
            local = SVC(C=C, **fixed).fit(X[rows[~is_test]], y[rows[~is_test]])
            hits += np.count_nonzero(local.predict(X[rows[is_test]]) == y[rows[is_test]])
        expected.append(hits / (120 * 55))
    assert_allclose(model.cv_results_["mean_test_score"], expected, atol=1e-3)


def test_local_model_selection_scores_rows_that_it_did_not_fit():
    X, y = checkerboard(2000)[0], np.arange(2000) % 2
    model = FalkSVCCV(n_neighbors=200, C=1000, gamma_quantile=0.001).fit(X, y)
    assert model.best_score_ < 0.6 < 0.9 < model.score(X, y)


@pytest.mark.parametrize(
    ("grid", "scoring", "classes"),
    [
        ({"C": [1, 20], "gamma": ["local", 0.5], "n_neighbors": [50, 1000]}, "roc_auc", 2),
        ({"balance": [0, 1], "route": ["neighbor", "center"], "nu": [None, 0.5]}, "f1_macro", 3),
        ({"kernel": ["linear", "poly"], "degree": [2, 3]}, "accuracy", 2),
    ],
)
def test_a_grid_scores_as_scikit_learn_does(grid, scoring, classes):
    X, y = noisy_data(450, classes=classes)
    pipeline = make_pipeline(StandardScaler(), FalkSVC(n_neighbors=100, tol=1e-5))
    grid = {f"falksvc__{name}": values for name, values in grid.items()}
    settings = {"cv": StratifiedKFold(3, shuffle=True, random_state=0), "scoring": scoring}
    ours = SwarmSearchCV(pipeline, grid, optimizer="grid", **settings).fit(X, y).cv_results_
    theirs = GridSearchCV(pipeline, grid, **settings).fit(X, y).cv_results_
    assert_allclose(ours["mean_test_score"], theirs["mean_test_score"], atol=1e-4)


def test_the_default_search_is_native_and_reproducible():
    X, y = checkerboard(900)
    one, three = (
        SwarmSearchCV(FalkSVC(), max_evals=40, n_jobs=n_jobs, random_state=0).fit(X, y)
        for n_jobs in (1, 3)
    )
    assert one.evaluator_ == "native"
    assert_array_equal(one.cv_results_["fitness"], three.cv_results_["fitness"])
    assert one.score(*checkerboard(500, seed=1)) > 0.9


@pytest.mark.parametrize("as_printed", [False, True])
def test_the_preset_tunes_the_weighting(raw_cancer, as_printed):
    search = papers.wfalk_svm(as_printed=as_printed, random_state=0).fit(*raw_cancer)
    assert list(search.best_params_) == ["falksvc__balance"]
    assert search.score(*raw_cancer) > 0.9
