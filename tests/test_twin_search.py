"""Searches over twin SVMs, the weight share selector, and the papers' presets."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from swarmsvm import (
    SVC,
    ProjectionTwinSVC,
    SwarmSearchCV,
    TableEncoder,
    TwinSVC,
    WeightShareSelector,
    papers,
)
from tests.reference import noisy_data

FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
PENALTIES = {"C1": [0.01, 0.3, 1], "C2": [1.5, 0.1]}


@pytest.mark.parametrize(
    ("model", "grid", "scoring", "classes"),
    [
        (TwinSVC(), {"gamma": [0.02, "scale"], "ridge": [0.1, (1, 0.01)]}, "accuracy", 2),
        (TwinSVC(kernel="linear"), {"loss": ["hinge", "squared"]}, "roc_auc", 2),
        (TwinSVC(n_basis=20), {"geometric": [False, True]}, "f1_macro", 3),
        (ProjectionTwinSVC(), {"n_directions": [1, 2], "kernel": ["linear", "rbf"]}, None, 3),
        (ProjectionTwinSVC(), {"class_weight": ["balanced", {0: 4, 1: 1}]}, "f1", 2),
    ],
)
def test_a_grid_scores_as_scikit_learn_does(model, grid, scoring, classes):
    X, y = noisy_data(240, classes=classes)[:2]
    pipeline = make_pipeline(MinMaxScaler(), model.set_params(tol=1e-5))
    grid = {
        f"{pipeline.steps[1][0]}__{name}": values for name, values in (grid | PENALTIES).items()
    }
    ours = SwarmSearchCV(pipeline, grid, optimizer="grid", cv=FOLDS, scoring=scoring).fit(X, y)
    theirs = GridSearchCV(pipeline, grid, cv=FOLDS, scoring=scoring).fit(X, y)
    assert ours.evaluator_ == "native"
    assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=1e-3
    )


@pytest.mark.parametrize("optimizer", ["bat", "qpso", "fish", "genetic"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_swarm_depends_on_neither_threads_nor_memory(wine, optimizer, kernel):
    def search(**settings):
        model = ProjectionTwinSVC(kernel=kernel)
        settings |= {"optimizer": optimizer, "max_evals": 60, "cv": FOLDS, "random_state": 0}
        return SwarmSearchCV(model, select_features=True, **settings).fit(*wine)

    one, many = search(n_jobs=1, max_memory=3), search(n_jobs=3)
    assert_array_equal(one.cv_results_["fitness"], many.cv_results_["fitness"])
    assert one.best_score_ > 0.95


def test_a_swarm_that_shares_factorisations_scores_as_plain_fits(cancer):
    X, y = cancer[0][:200], cancer[1][:200]
    space = {"C1": [0.1, 0.5, 1, 50], "C2": [0.1, 0.3, 2], "gamma": [0.5, 1]}
    search = SwarmSearchCV(TwinSVC(), space, max_evals=60, cv=FOLDS, random_state=0).fit(X, y)
    results = search.cv_results_
    for index in np.flatnonzero(~results["abandoned"])[::5]:
        expected = cross_val_score(TwinSVC(**results["params"][index]), X, y, cv=FOLDS).mean()
        assert results["mean_test_score"][index] == pytest.approx(expected)


def test_a_bad_candidate_fails_alone(wine):
    with pytest.warns(match="C1 must be"):
        search = SwarmSearchCV(TwinSVC(), {"C1": [-1, 1]}, optimizer="grid").fit(*wine)
    assert_array_equal(np.isnan(search.cv_results_["mean_test_score"]), [True, False])


@pytest.mark.parametrize("model", [TwinSVC(kernel="linear"), SVC(kernel="linear")])
@pytest.mark.parametrize("threshold", [1e-9, 0.5, 0.9])
def test_the_selector_keeps_the_shortest_prefix(wine, model, threshold):
    selector = WeightShareSelector(model, threshold).fit(*wine)
    weights = model.fit(*wine).coef_
    scores = (np.abs(weights) / np.linalg.norm(weights, axis=1, keepdims=True)).sum(axis=0)
    assert_allclose(selector.scores_, scores)
    kept = scores[selector.get_support()]
    assert kept.sum() >= threshold * scores.sum() > kept.sum() - kept.min()
    assert kept.min() >= scores[~selector.get_support()].max()
    assert_array_equal(selector.transform(wine[0]), wine[0][:, selector.support_])


def test_the_selector_keeps_all_at_a_share_of_one_or_without_weights(wine):
    X, model = np.c_[wine[0], np.zeros(len(wine[0]))], TwinSVC(kernel="linear")
    assert WeightShareSelector(model, 1).fit(X, wine[1]).support_.all()
    assert WeightShareSelector(model).fit(0 * X, wine[1]).support_.all()


def test_the_selector_sees_through_a_search_and_its_steps():
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    table = rng.random((120, 4)).astype(object)
    table[:, 0] = rng.choice(["u", "v", "w"], 120)
    table[:, 2] = np.where(y == 1, "yes", "no")
    model = make_pipeline(TableEncoder(), MinMaxScaler(), TwinSVC(kernel="linear"))
    search = SwarmSearchCV(model, select_features=True, max_evals=40, random_state=0)
    selector = WeightShareSelector(search).fit(table, y, sample_weight=np.ones(120))
    assert_array_equal(selector.support_, [False, False, True, False])


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (WeightShareSelector(TwinSVC()), "kernel='linear'"),
        (WeightShareSelector(SVC(kernel="linear"), 0), "threshold must be"),
        (WeightShareSelector(make_pipeline(PCA(), SVC(kernel="linear"))), "PCA makes new columns"),
    ],
)
def test_the_selector_refuses(wine, selector, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(*wine)


@pytest.mark.parametrize("as_printed", [False, True])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("preset", [papers.pso_ptsvm, papers.afsa_ptsvm])
def test_the_swarm_presets(raw_cancer, preset, kernel, as_printed):
    X, y = raw_cancer[0][::4], raw_cancer[1][::4]
    search = preset(kernel=kernel, as_printed=as_printed, random_state=0).set_params(max_evals=30)
    results = search.fit(X, y).cv_results_
    assert search.evaluator_ == "native"
    assert search.score(*raw_cancer) > 0.85
    products = results["param_projectiontwinsvc__C1"] * results["param_projectiontwinsvc__C2"]
    assert products[search.best_index_] == products[results["rank_test_score"] == 1].min()


@pytest.mark.parametrize("as_printed", [False, True])
def test_lftwsvm(raw_cancer, as_printed):
    X, y = raw_cancer
    model = papers.lftwsvm(as_printed=as_printed, random_state=0).fit(X[::2], y[::2])
    assert 10 <= model["selector"].support_.sum() <= 25
    assert pickle.loads(pickle.dumps(model)).score(X[1::2], y[1::2]) > 0.92
