"""How a search behaves."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import config_context
from sklearn import model_selection as ms
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from swarmsvm import SVC, SwarmSearchCV, papers
from tests.reference import noisy_data


def scaled_svc(**params):
    return make_pipeline(StandardScaler(), SVC(**params))


def with_noise(X, columns):
    return np.hstack([X, np.random.default_rng(0).random((len(X), columns))])


def assert_same_search(a, b):
    assert a.cv_results_["params"] == b.cv_results_["params"]
    assert a.best_index_ == b.best_index_
    for name, values in a.cv_results_.items():
        if not name.endswith("_time"):
            assert_array_equal(values, b.cv_results_[name], err_msg=name)


def test_the_main_job_holds_on_new_rows(raw_cancer):
    X_train, X_test, y_train, y_test = ms.train_test_split(*raw_cancer, random_state=0)
    search = SwarmSearchCV(scaled_svc(), select_features=True, random_state=0).fit(X_train, y_train)
    assert search.evaluator_ == "native"
    assert search.score(X_test, y_test) > 0.95
    assert_array_equal(search.transform(X_test), X_test[:, search.support_])
    by_hand = scaled_svc().set_params(**search.best_params_).fit(search.transform(X_train), y_train)
    assert_allclose(
        search.decision_function(X_test),
        by_hand.decision_function(search.transform(X_test)),
        atol=1e-2,
    )
    assert search.cv_results_["rank_test_score"][search.best_index_] == 1
    assert search.history_["best_score"][-1] == search.best_score_


@pytest.mark.parametrize("select_features", [False, True, "free"])
@pytest.mark.parametrize("optimizer", ["bat", "pso", "random"])
def test_threads_and_memory_do_not_change_the_result(select_features, optimizer):
    X, y = noisy_data(200, 8, 3)
    settings = {"select_features": select_features, "optimizer": optimizer, "max_evals": 100}
    first, *others = (
        papers.ba_svm(random_state=1).set_params(**settings, **run).fit(X, y)
        for run in ({"n_jobs": 1}, {"n_jobs": 2, "max_memory": 5}, {"n_jobs": 7})
    )
    for other in others:
        assert_same_search(first, other)


def test_threads_do_not_change_a_grid():
    X, y = noisy_data(200, 8, 3)
    assert_same_search(
        *(
            SwarmSearchCV(SVC(), optimizer="grid", n_jobs=n, random_state=0).fit(X, y)
            for n in (1, 5)
        )
    )


class ThoroughSearch(SwarmSearchCV):
    def _options(self):
        options = super()._options()
        options.abandons = False
        return options


@pytest.mark.parametrize("optimizer", ["bat", "pso", "random"])
@pytest.mark.parametrize("space", [None, {"svc__C": [0.01, 0.1, 1]}])
def test_abandoning_changes_no_result(optimizer, space, wine):
    settings = {
        "select_features": "free",
        "feature_penalty": 0.2,
        "optimizer": optimizer,
        "random_state": 0,
    }
    quick, thorough = (
        kind(scaled_svc(), space, **settings).fit(*wine) for kind in (SwarmSearchCV, ThoroughSearch)
    )
    ours, full = quick.cv_results_, thorough.cv_results_
    abandoned = ours["abandoned"]
    assert abandoned.mean() > 0.3
    assert not full["abandoned"].any()
    assert (ours["params"], quick.best_index_) == (full["params"], thorough.best_index_)
    assert_array_equal(ours["support"], full["support"])
    assert_array_equal(ours["fitness"][~abandoned], full["fitness"][~abandoned])
    assert (ours["fitness"][abandoned] >= full["fitness"][abandoned] - 1e-12).all()
    assert np.isnan(ours["mean_test_score"][abandoned]).all()


def test_a_repeated_candidate_is_scored_once(wine):
    calls = []
    scorer = lambda model, X, y: calls.append(model.C) or model.score(X, y)  # noqa: E731
    search = SwarmSearchCV(SVC(), {"C": [1, 2, 3]}, scoring=scorer, cv=2, max_evals=60).fit(*wine)
    assert (len(search.cv_results_["params"]), sorted(calls)) == (60, [1, 1, 2, 2, 3, 3])


def test_ranked_selection_drops_noise_and_sees_interactions():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 22))
    y = X[:, 3] * X[:, 11] > 0
    search = SwarmSearchCV(scaled_svc(), select_features=True, random_state=0).fit(X, y)
    assert np.flatnonzero(search.support_).tolist() == [3, 11]


def test_rankings_do_not_see_the_test_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 2000)), np.arange(60) % 2
    search = SwarmSearchCV(scaled_svc(), {}, select_features=True, max_evals=20, random_state=0)
    assert np.median(search.fit(X, y).cv_results_["mean_test_score"]) < 0.65


def test_nested_accuracy_on_noise_is_chance():
    X, y = np.random.default_rng(0).normal(size=(60, 100)), np.arange(60) % 2
    search = SwarmSearchCV(scaled_svc(), select_features="free", random_state=0)
    assert ms.cross_val_score(search, X, y).mean() < 0.65 < search.fit(X, y).best_score_


@pytest.mark.parametrize("optimizer", ["bat", "pso", "random"])
@pytest.mark.parametrize("select_features", [True, "free"])
@pytest.mark.parametrize(("columns", "cap"), [(0, None), (3000, 3)])
def test_masks_are_never_empty_and_keep_their_cap(optimizer, select_features, columns, cap):
    X, y = noisy_data(40, 2)
    settings = {"optimizer": optimizer, "select_features": select_features, "max_features": cap}
    search = SwarmSearchCV(
        SVC(), {}, feature_penalty=0.9, max_evals=100, random_state=0, **settings
    )
    sizes = search.fit(with_noise(X, columns), y).cv_results_["support"].sum(axis=1)
    assert 1 <= sizes.min() <= sizes.max() <= (cap or 2)


def test_the_untuned_estimator_is_among_the_candidates(wine):
    first = SwarmSearchCV(SVC(C=3, gamma=0.5), select_features=True, max_evals=1).fit(*wine)
    assert first.best_params_ == pytest.approx({"C": 3, "gamma": 0.5})
    assert first.support_.all()


def test_distributions(wine):
    space = {
        "C": stats.expon(scale=10),
        "degree": stats.randint(2, 4),
        "coef0": stats.uniform(1, 2),
    }
    search = SwarmSearchCV(
        SVC(kernel="poly"), space, optimizer="random", max_evals=3000, patience=None, random_state=0
    )
    results = search.fit(*wine).cv_results_
    assert search.evaluator_ == "native"
    assert stats.kstest(results["param_C"].data, space["C"].cdf).pvalue > 0.01
    assert stats.kstest(results["param_coef0"].data, space["coef0"].cdf).pvalue > 0.01
    assert set(results["param_degree"]) == {2, 3}


def test_a_capped_candidate_never_wins(cancer):
    grid = {"C": [1e-3, 100], "max_iter": [25, -1]}
    with pytest.warns(ConvergenceWarning, match="2 candidates"):
        search = SwarmSearchCV(SVC(), grid, optimizer="grid", cv=3).fit(*cancer)
    results = search.cv_results_
    assert results["converged"].tolist() == [False, True, False, True]
    assert results["mean_test_score"][2] > results["mean_test_score"][1]
    assert sorted(results["rank_test_score"][[1, 3]]) == [1, 2]


def test_an_overflowing_candidate_gets_error_score(raw_cancer):
    def search(degrees, **options):
        estimator = make_pipeline(StandardScaler(), SVC(kernel="poly", gamma=1))
        return SwarmSearchCV(estimator, {"svc__degree": degrees}, optimizer="grid", **options).fit(
            *raw_cancer
        )

    with pytest.warns(FitFailedWarning, match="overflows"):
        assert search([400, 1], error_score=-1).cv_results_["mean_test_score"][0] == -1
    with pytest.warns(FitFailedWarning, match="5 fits failed"):
        assert search([400, 1]).best_params_ == {"svc__degree": 1}
    with pytest.raises(ValueError, match="overflows"):
        search([400, 1], error_score="raise")
    with pytest.raises(ValueError, match=r"All 2 candidates failed.*overflows"):
        search([400, 500])


def test_an_invalid_value_fails_alone(wine):
    with pytest.warns(FitFailedWarning, match="C must be"):
        search = SwarmSearchCV(SVC(), {"C": [-1, 1, 2]}, optimizer="grid").fit(*wine)
    assert np.isnan(search.cv_results_["mean_test_score"]).tolist() == [True, False, False]


@pytest.mark.parametrize("is_routed", [False, True])
def test_groups_reach_inner_and_outer_folds(is_routed):
    # Rows of a group are near copies with a random label, so only a leak can predict them.
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 5)
    X, y = rng.normal(size=(40, 6))[groups] + rng.normal(0, 0.01, (200, 6)), groups % 2
    for cv in (ms.GroupKFold(3), None):
        search = SwarmSearchCV(SVC(), cv=cv, max_evals=40, random_state=0)
        outer = {"params": {"groups": groups}} | ({} if is_routed else {"groups": groups})
        with config_context(enable_metadata_routing=is_routed):
            results = ms.cross_validate(
                search, X, y, cv=ms.GroupKFold(3), return_estimator=True, **outer
            )
        assert all(fitted.best_score_ < 0.9 for fitted in results["estimator"])
    assert search.fit(X, y).best_score_ > 0.99


def test_callback_patience_and_time_stop_the_search(wine):
    seen = []
    search = SwarmSearchCV(
        SVC(), callback=lambda p: seen.append(p) or p.generation == 3, random_state=0
    )
    assert (
        search.fit(*wine).history_["n_evals"].tolist() == [p.n_evals for p in seen] == [20, 40, 60]
    )
    assert seen[-1].best_params == search.best_params_
    fitness = SwarmSearchCV(SVC(), max_evals=None, patience=4).fit(*wine).history_["best_fitness"]
    assert len(set(fitness[-5:])) == 1
    for optimizer in ("bat", "grid"):
        hurried = SwarmSearchCV(SVC(), optimizer=optimizer, max_time=1e-9).fit(*wine)
        assert 1 <= len(hurried.cv_results_["params"]) <= 20


def test_progress_bar(wine, capsys):
    SwarmSearchCV(SVC(), max_evals=40).fit(*wine)
    assert capsys.readouterr().err == ""
    SwarmSearchCV(SVC(), max_evals=40, verbose=1).fit(*wine)
    assert "40/40" in capsys.readouterr().err


def test_data_frames_keep_their_names(wine):
    table = pd.DataFrame(wine[0], columns=list("abcdefghijklm"))
    search = SwarmSearchCV(SVC(), select_features=True, max_features=4, random_state=0)
    search.fit(table, wine[1], sample_weight=np.ones(len(table)))
    assert search.get_feature_names_out().tolist() == table.columns[search.support_].tolist()
    assert search.best_estimator_.score(table, wine[1]) > 0.9
    with pytest.raises(ValueError, match="feature names"):
        search.predict(table[table.columns[::-1]])


def test_foreign_estimators_are_scored_in_python(wine):
    X, y = wine
    for estimator, grid in [
        (make_pipeline(PCA(), SVC()), {"pca__n_components": [1, 5]}),
        (Ridge(), {"alpha": [1, 9]}),
    ]:
        ours = SwarmSearchCV(estimator, grid, optimizer="grid", cv=3, n_jobs=1).fit(X, y)
        theirs = ms.GridSearchCV(estimator, grid, cv=3).fit(X, y)
        assert ours.evaluator_ == "python"
        assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


def test_refit_options(wine):
    grid = {"C": [0.01, 1]}
    assert not hasattr(SwarmSearchCV(SVC(), grid, refit=False).fit(*wine), "predict")
    assert (
        SwarmSearchCV(SVC(), grid, optimizer="grid", refit=lambda _: 0).fit(*wine).best_estimator_.C
        == 0.01
    )


@pytest.mark.parametrize("preset", [papers.ba_svm, papers.pso_svm])
@pytest.mark.parametrize("mode", ["both", "parameters", "features"])
@pytest.mark.parametrize("as_printed", [False, True])
def test_paper_presets(preset, mode, as_printed, wine):
    search = (
        preset(mode=mode, as_printed=as_printed, random_state=0)
        .set_params(max_evals=400)
        .fit(*wine)
    )
    penalty = 0 if mode == "parameters" else 0.2
    fitness = (1 - penalty) * search.best_score_ + penalty * (1 - search.support_.mean())
    assert search.cv_results_["fitness"][search.best_index_] == pytest.approx(fitness)
    assert search.best_score_ > 0.9
    assert search.support_.all() == (mode == "parameters")
    assert bool(search.best_params_) == (mode != "features")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"select_features": "all"}, "select_features must be"),
        ({"feature_penalty": 1}, "feature_penalty must be"),
        ({"max_features": 2}, "needs select_features"),
        ({"max_evals": 0}, "max_evals must be"),
        ({"param_space": {}}, "nothing to search"),
        ({"param_space": {"c": [1]}}, "got 'c'"),
        ({"param_space": {"C": 1}}, r"param_space\['C'\] must be"),
        ({"param_space": {"C": []}}, "one value or more"),
        ({"scoring": "roc_auc"}, "need 2 classes"),
        ({"scoring": ["accuracy", "f1_macro"]}, "refit must be one of 'accuracy', 'f1_macro'"),
        ({"refit": "f1"}, "refit must be"),
        ({"checkpoint": 3}, "checkpoint must be"),
        ({"estimator": Ridge()}, "Pass param_space"),
        (
            {
                "estimator": make_pipeline(
                    make_column_transformer((StandardScaler(), [0, 5])), SVC()
                ),
                "select_features": True,
            },
            "Use swarmsvm.TableEncoder",
        ),
    ],
)
def test_bad_input(options, message, wine):
    with pytest.raises(ValueError, match=message):
        SwarmSearchCV(SVC()).set_params(**options).fit(*wine)


def test_a_budget_too_small_is_refused(cancer):
    with pytest.raises(MemoryError, match=r"needs about \d+ MB.*Raise max_memory"):
        SwarmSearchCV(SVC(), max_memory=1).fit(*cancer)
