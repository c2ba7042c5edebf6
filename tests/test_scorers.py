"""Custom scorers, several metrics, and the nested estimate."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context, metrics
from sklearn import model_selection as ms
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from swarmsvm import SVC, SVR, FalkSVC, SwarmSearchCV, TwinSVC, WeightedNB, nested_score
from tests.reference import noisy_data, noisy_targets

F2 = metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label="no")
GRID = {"C": [0.3, 30], "gamma": [0.5, 5]}


def labelled(rows=150):
    X, y = noisy_data(rows)
    return X, np.array(["no", "yes"])[y]


def both_searches(model, grid, X, y, params=None, **settings):
    ours = SwarmSearchCV(model, grid, optimizer="grid", cv=3, n_jobs=2, **settings)
    theirs = ms.GridSearchCV(model, grid, cv=3, **settings)
    for search in (ours, theirs):
        search.fit(X, y, **(params or {}))
    for name, values in theirs.cv_results_.items():
        if "_test_" in name and not name.startswith("rank"):
            assert_allclose(ours.cv_results_[name], values, atol=1e-3, err_msg=name)
    return ours, theirs


def hits(model, X, y):
    return float((model.predict(X) == y).sum())


def swallows_errors(model, X, y):
    try:
        return -len(model.support_)
    except Exception:
        return 0


@pytest.mark.parametrize(
    ("scoring", "evaluator"),
    [
        (F2, "native"),
        (hits, "native"),
        (
            metrics.make_scorer(
                metrics.average_precision_score,
                response_method=("predict_proba", "decision_function"),
                pos_label="no",
            ),
            "native",
        ),
        (lambda model, X, y: model.score(X[::2], y[::2]), "python"),
        (swallows_errors, "python"),
    ],
)
def test_a_scorer_that_needs_only_predictions_keeps_the_native_path(scoring, evaluator):
    ours, _ = both_searches(SVC(tol=1e-6), GRID, *labelled(), scoring=scoring)
    assert ours.evaluator_ == evaluator


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (TwinSVC(tol=1e-6), {"C1": [0.5, 1]}),
        (FalkSVC(n_neighbors=30), {"C": [1, 9]}),
        (WeightedNB(weights="uniform"), {}),
    ],
)
@pytest.mark.parametrize("scoring", [F2, {"f": "f1_macro", "a": "roc_auc"}])
def test_every_family_takes_scorers(model, grid, scoring):
    assert (
        both_searches(model, grid, *labelled(), scoring=scoring, refit=False)[0].evaluator_
        == "native"
    )


def test_a_regression_scorer():
    ours, _ = both_searches(
        SVR(tol=1e-6), GRID, *noisy_targets(), scoring="neg_median_absolute_error"
    )
    assert ours.evaluator_ == "native"


@pytest.mark.parametrize(
    "scoring",
    [
        ["accuracy", "roc_auc"],
        {"f2": F2, "roc_auc": "roc_auc"},
        lambda model, X, y: {
            "hits": hits(model, X, y),
            "roc_auc": metrics.roc_auc_score(y, model.decision_function(X)),
        },
    ],
)
@pytest.mark.parametrize("model", [SVC(tol=1e-6), LogisticRegression()])
def test_several_metrics(model, scoring):
    X, y = labelled()
    ours, theirs = both_searches(model, {"C": [0.1, 1, 30]}, X, y, scoring=scoring, refit="roc_auc")
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(ours.cv_results_["mean_test_roc_auc"].max())
    assert ours.cv_results_["rank_test_roc_auc"][ours.best_index_] == 1
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))


def test_metadata_is_routed_to_each_scorer():
    X, y = labelled()
    params = {"sample_weight": np.random.default_rng(0).uniform(0.1, 5, len(y))}
    with config_context(enable_metadata_routing=True):
        scoring = {
            name: metrics.make_scorer(metrics.accuracy_score).set_score_request(
                sample_weight=name == "weighted"
            )
            for name in ("weighted", "plain")
        }
        model = SVC(tol=1e-6).set_fit_request(sample_weight=False)
        ours, _ = both_searches(model, GRID, X, y, params, scoring=scoring, refit="plain")
    assert ours.evaluator_ == "native"
    assert (ours.cv_results_["mean_test_weighted"] != ours.cv_results_["mean_test_plain"]).all()


def test_a_scorer_that_fails(wine):
    def needs_three_classes(model, X, y):
        return 1 / (len(set(model.predict(X))) // 3)

    search = SwarmSearchCV(SVC(), {"C": [1e-6, 1]}, optimizer="grid", scoring=needs_three_classes)
    with pytest.warns(FitFailedWarning, match="ZeroDivisionError"):
        assert search.fit(*wine).best_params_ == {"C": 1}
    with pytest.raises(ZeroDivisionError):
        search.set_params(error_score="raise").fit(*wine)


def test_the_nested_score_is_cross_validation_of_the_whole_search(wine):
    table = pd.DataFrame(wine[0], columns=list("abcdefghijklm"))
    model = make_pipeline(StandardScaler(), SVC())
    search = SwarmSearchCV(
        model, select_features=True, max_evals=40, scoring="f1_macro", random_state=0
    )
    folds = ms.StratifiedKFold(3, shuffle=True, random_state=1)
    found = nested_score(search, table, wine[1], cv=folds)
    expected = ms.cross_validate(search, table, wine[1], cv=folds, return_estimator=True)
    assert_allclose(found.scores, expected["test_score"])
    assert_allclose(
        found.untuned_scores,
        ms.cross_val_score(model, table, wine[1], cv=folds, scoring="f1_macro"),
    )
    assert_allclose(
        found.feature_frequency, np.mean([s.support_ for s in expected["estimator"]], axis=0)
    )
    assert_array_equal(found.feature_names, table.columns)
    assert f"Held-out score  {found.score:.4f} +/- {found.std:.4f}" in str(found)
    assert not hasattr(search, "best_score_")


def test_the_nested_score_of_noise_is_chance(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(60, 100)), np.arange(60) % 2
    search = SwarmSearchCV(
        SVC(), select_features="free", checkpoint=tmp_path / "run", random_state=0
    )
    found = nested_score(search, X, y)
    assert found.score < 0.65 < found.search_score
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("is_routed", [False, True])
def test_the_nested_score_keeps_groups_together(is_routed):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 5)
    X, y = rng.normal(size=(40, 6))[groups] + rng.normal(0, 0.01, (200, 6)), groups % 2
    search = SwarmSearchCV(SVC(), max_evals=40, random_state=0)
    with config_context(enable_metadata_routing=is_routed):
        found = nested_score(search, X, y, groups=groups)
    assert max(found.score, found.search_score) < 0.9 < nested_score(search, X, y).score
