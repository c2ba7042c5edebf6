"""The native search scores a candidate as scikit-learn's cross-validation does."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context, svm
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

import swarmsvm
from swarmsvm import SVC, SVR, SwarmSearchCV, TableEncoder, papers
from tests.reference import noisy_data, noisy_targets

#: A tight tolerance leaves no rows on the boundary, so that scores can be compared exactly.
TOL = 1e-7
GRID = {"svc__C": [0.3, 3, 30], "svc__gamma": ["scale", "auto", 0.7]}


def from_a_real_fit(model, X, y):
    """A scorer that reads the model itself, and so takes the search into Python."""
    assert model.get_params()
    return model.score(X, y)


def split_scores(search):
    return np.transpose(
        [search.cv_results_[f"split{k}_test_score"] for k in range(search.n_splits_)]
    )


def assert_same_as_grid_search(X, y, steps=(), grid=GRID, fit=None, **options):
    options = {"cv": 4} | options
    ours = SwarmSearchCV(make_pipeline(*steps, SVC(tol=TOL)), grid, optimizer="grid", **options)
    theirs = ms.GridSearchCV(make_pipeline(*steps, svm.SVC(tol=TOL)), grid, **options)
    for search in (ours, theirs):
        search.fit(X, y, **(fit or {}))
    assert ours.evaluator_ == "native"
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    assert_allclose(split_scores(ours), split_scores(theirs), atol=1e-12)
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    assert set(ours.cv_results_) >= set(theirs.cv_results_)


@pytest.mark.parametrize(
    ("classes", "scoring"),
    [(2, "f1"), (2, "roc_auc")]
    + [
        (classes, name)
        for classes in (2, 4)
        for name in (
            None,
            "balanced_accuracy",
            "f1_macro",
            "f1_micro",
            "f1_weighted",
            "matthews_corrcoef",
        )
    ],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_metrics(classes, scoring, is_weighted):
    X, y = noisy_data(160, 5, classes)
    if scoring == "roc_auc":
        X[1::2] = X[::2]  # Ties.
    else:
        X = (3 * X).round()  # Duplicates.
    fit = {"sample_weight": np.random.default_rng(0).uniform(0.1, 3, len(y))} if is_weighted else {}
    grid = {"C": [0.4, 7], "gamma": [0.3]}
    ours = SwarmSearchCV(SVC(tol=TOL), grid, optimizer="grid", scoring=scoring, cv=ms.KFold(4)).fit(
        X, y, **fit
    )
    theirs = ms.GridSearchCV(svm.SVC(tol=TOL), grid, scoring=scoring, cv=ms.KFold(4)).fit(
        X, y, **fit
    )
    assert ours.evaluator_ == "native"
    assert_allclose(split_scores(ours), split_scores(theirs), atol=1e-12)


@pytest.mark.parametrize(
    "steps",
    [
        [SimpleImputer(), StandardScaler()],
        [SimpleImputer(strategy="median"), MinMaxScaler((-1, 2), clip=True)],
        [
            MinMaxScaler(clip=True),
            SimpleImputer(strategy="constant", fill_value=-1),
            RobustScaler(),
        ],
        [MaxAbsScaler(), SimpleImputer(strategy="most_frequent", keep_empty_features=True)],
        [RobustScaler(quantile_range=(10, 80), unit_variance=True), SimpleImputer()],
        [SimpleImputer(), StandardScaler(with_mean=False), "passthrough"],
    ],
)
@pytest.mark.filterwarnings("ignore:Skipping features", "ignore::RuntimeWarning")
def test_scalers_and_imputers_are_fitted_per_fold(steps, level):
    X, y = noisy_data(150, 6)
    rng = np.random.default_rng(0)
    X = np.where(rng.random(X.shape) < 0.1, np.nan, (X * [1, 50, 3, 8, 1, 1] + 2).round(1))
    X[:, 4] = 7
    X[5:, 5] = np.nan  # Empty in the first fold's training rows.
    assert_same_as_grid_search(X, y, steps)


@pytest.mark.parametrize(
    "cv",
    [
        ms.KFold(3),
        ms.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
        ms.ShuffleSplit(3, train_size=0.4, test_size=0.2, random_state=0),
        ms.TimeSeriesSplit(3),
        ms.GroupKFold(3),
        ms.LeaveOneGroupOut(),
        [(np.r_[0:60, 0:30], np.r_[50:90, 80:90])],
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_splitters(cv):
    X, y = noisy_data(120, 4, 3)
    assert_same_as_grid_search(X, y, [MinMaxScaler()], cv=cv, fit={"groups": np.arange(120) % 5})


def test_a_class_missing_from_a_fold():
    X, y = noisy_data(90, 4, 3)
    order = np.argsort(y, kind="stable")
    assert_same_as_grid_search(
        X[order], y[order], cv=[(np.flatnonzero(y[order] > 0), np.arange(90))]
    )


def test_every_parameter_and_a_list_of_grids():
    X, y = noisy_data(100, 4, 3)
    grids = [
        {"svc__kernel": ["linear"], "svc__class_weight": [None, "balanced", {0: 2}]},
        {
            "svc__kernel": ["poly"],
            "svc__degree": [2, 3],
            "svc__coef0": [0, 1],
            "svc__break_ties": [True],
        },
    ]
    for grid in (grids, *grids):
        assert_same_as_grid_search(X, y, [StandardScaler()], grid)


@pytest.mark.parametrize(
    ("name", "grid", "scoring"),
    [
        ("NuSVC", {"nu": [0.3, 0.5], "gamma": [0.5, 2]}, None),
        ("SVR", {"C": [0.1, 1, 30], "epsilon": [0, 0.2]}, None),
        ("SVR", {"C": [1, 5], "kernel": ["linear", "rbf"]}, "neg_mean_absolute_error"),
        ("NuSVR", {"C": [0.5, 5], "nu": [0.23, 0.71]}, "neg_mean_squared_error"),
    ],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_other_machines(name, grid, scoring, is_weighted):
    X, y = noisy_data(130, 4, 3) if name == "NuSVC" else noisy_targets(130)
    rng = np.random.default_rng(0)
    rows = np.r_[0:130, rng.integers(0, 130, 30)]
    fit = {"sample_weight": rng.uniform(0.5, 2, 160)} if is_weighted else {}
    ours = SwarmSearchCV(
        getattr(swarmsvm, name)(tol=TOL), grid, optimizer="grid", scoring=scoring, cv=3
    )
    theirs = ms.GridSearchCV(getattr(svm, name)(tol=TOL), grid, scoring=scoring, cv=3)
    for search in (ours, theirs):
        search.fit(X[rows], y[rows], **fit)
    assert ours.evaluator_ == "native"
    assert_allclose(split_scores(ours), split_scores(theirs), atol=1e-4)


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
def test_default_regression_search_finds_the_features_in_any_units(name):
    X, y = noisy_targets(500, 12)
    y = 1e4 * y + 1e6
    pipeline = make_pipeline(StandardScaler(), getattr(swarmsvm, name)())
    search = SwarmSearchCV(pipeline, select_features=True, max_evals=120, random_state=0).fit(
        X[:300], y[:300]
    )
    assert search.support_[:3].all()
    assert search.support_.sum() <= 6
    assert search.score(X[300:], y[300:]) > 0.8


def test_a_regression_mask_scores_as_in_python():
    X, y = noisy_targets(100, 6)
    native = SwarmSearchCV(SVR(tol=TOL), select_features="free", max_evals=20, random_state=0)
    python = clone(native).set_params(scoring=from_a_real_fit)
    assert_allclose(split_scores(native.fit(X, y)), split_scores(python.fit(X, y)), atol=1e-5)


def test_weights_for_one_step():
    X, y = noisy_data()
    weights = np.random.default_rng(0).uniform(0.1, 5, len(y))
    assert_same_as_grid_search(X, y, [StandardScaler()], fit={"svc__sample_weight": weights})


@pytest.mark.parametrize("scaler_is_weighted", [False, True])
def test_routed_weights(scaler_is_weighted):
    X, y = noisy_data()
    weights = np.random.default_rng(0).uniform(0.1, 5, len(y)) ** 3
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=scaler_is_weighted),
            SVC(tol=TOL).set_fit_request(sample_weight=True).set_score_request(sample_weight=True),
        )
        ours = SwarmSearchCV(pipeline, GRID, optimizer="grid", cv=3).fit(
            X, y, sample_weight=weights
        )
        theirs = ms.GridSearchCV(pipeline, GRID, cv=3).fit(X, y, sample_weight=weights)
    assert ours.evaluator_ == "native"
    assert_allclose(split_scores(ours), split_scores(theirs))


@pytest.mark.parametrize("classes", [2, 3])
def test_masked_candidates_over_the_papers_range(classes, level):
    X, y = noisy_data(150, 6, classes)
    X[:, :2] = (4 * X[:, :2]).round()
    folds = ms.StratifiedKFold(5, shuffle=True, random_state=0)
    search = papers.ba_svm(random_state=0).set_params(cv=folds, max_evals=20).fit(X, y)
    results = search.cv_results_
    for params, support, score in zip(
        results["params"], results["support"], results["mean_test_score"], strict=True
    ):
        peer = make_pipeline(MinMaxScaler(), svm.SVC()).set_params(**params)
        expected = ms.cross_val_score(peer, X[:, support], y, cv=folds).mean()
        assert score == pytest.approx(expected, abs=1.01 / len(y))


def test_folds_too_large_for_one_block():
    X, y = noisy_data(3000)
    ours = SwarmSearchCV(SVC(gamma=3), {"C": [20]}, cv=3, max_evals=1).fit(X, y)
    assert_allclose(
        split_scores(ours)[0], ms.cross_val_score(svm.SVC(gamma=3, C=20), X, y, cv=3), atol=2e-3
    )


def raw_table(rows=150):
    X, y = noisy_data(rows, 5)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(np.where(rng.random(X.shape) < 0.1, np.nan, X), columns=list("abcde"))
    table["b"] = pd.cut(table["b"], 4, labels=list("wxyz")).astype(object)
    table["c"] = (3 * table["c"]).round()
    table.loc[0, "b"] = "only once"
    return table, np.array(["no", "yes"])[y]


@pytest.mark.parametrize("select_features", [False, True, "free"])
def test_native_and_python_evaluators_agree_on_a_raw_table(select_features):
    table, y = raw_table()
    pipeline = make_pipeline(TableEncoder(categorical_features=["c"]), MaxAbsScaler(), SVC(tol=TOL))
    native = SwarmSearchCV(
        pipeline, select_features=select_features, max_evals=20, cv=3, random_state=0
    )
    python = clone(native).set_params(scoring=from_a_real_fit)
    assert (native.fit(table, y).evaluator_, python.fit(table, y).evaluator_) == (
        "native",
        "python",
    )
    assert_allclose(split_scores(native), split_scores(python))
    assert_array_equal(native.predict(table), python.predict(table))
