"""Searches on tables, folds and scorers that are unusual, but that people do bring."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import FitFailedWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity
from sklearn.pipeline import make_pipeline

from swarmsvm import SVC, SVR, NuSVC, SwarmSearchCV, TableEncoder, nested_score
from tests.reference import noisy_data, noisy_targets

X, Y = noisy_data(80)


def search(estimator, space=None, **settings):
    return SwarmSearchCV(estimator, space, **({"max_evals": 6, "random_state": 0} | settings))


def test_one_cell_of_text_makes_categories_in_every_fold():
    table = pd.DataFrame(X).add_prefix("x").assign(rooms=["5+", *"1234" * 19, *"123"])
    model = make_pipeline(TableEncoder(), SVC())
    native = search(model).fit(table, Y)
    in_python = search(model, scoring=lambda m, rows, y: m.score(rows, y) + 0 * m[-1].C)
    assert (native.evaluator_, in_python.fit(table, Y).evaluator_) == ("native", "python")
    assert in_python.best_score_ == pytest.approx(native.best_score_, abs=0.02)
    assert nested_score(search(model, select_features=True), table, Y).score > 0.5
    assert model[0].categorical_features is None


def test_a_number_of_folds_keeps_groups_whole():
    rng = np.random.default_rng(0)
    groups = np.arange(160) % 40
    rows, labels = rng.random((40, 5))[groups], rng.integers(2, size=40)[groups]
    tuner = search(SVC(), {"gamma": [100]}, cv=4)
    assert tuner.fit(rows, labels, groups=groups).best_score_ < 0.75
    assert nested_score(tuner, rows, labels, groups=groups, cv=5).score < 0.75
    assert tuner.fit(rows, labels).best_score_ > 0.9


def test_an_untuned_model_that_cannot_be_fitted_has_no_score():
    with pytest.warns(FitFailedWarning, match="untuned.*infeasible"):
        found = nested_score(search(NuSVC()), X, np.arange(80) < 12)
    assert np.isnan(found.untuned_score)
    assert found.score > 0.5


def test_nesting_needs_three_rows_of_a_class():
    with pytest.raises(ValueError, match=r"3 rows or more.*class 2 has 2"):
        nested_score(search(SVC()), X, np.r_[2, 2, Y[2:]])


@pytest.mark.filterwarnings("ignore:The scoring .* does not support sample_weight")
@pytest.mark.parametrize("scoring", ["neg_max_error", lambda model, X, y: model.score(X, y)])
def test_a_scorer_without_weights_scores_as_in_a_grid_search(scoring):
    rows, targets = noisy_targets(60)
    model, grid, weights = SVR(tol=1e-7), {"C": [1, 5]}, 1 + rows[:, 0]
    with pytest.warns(UserWarning, match="takes no sample_weight"):
        ours = search(model, grid, optimizer="grid", cv=3, scoring=scoring).fit(
            rows, targets, sample_weight=weights
        )
    theirs = GridSearchCV(model, grid, cv=3, scoring=scoring).fit(
        rows, targets, sample_weight=weights
    )
    assert_allclose(*(s.cv_results_["mean_test_score"] for s in (ours, theirs)), atol=1e-4)


def test_of_several_plain_scorers_those_that_take_weights_get_them():
    scoring = {
        "rows": lambda model, X, y: len(y),
        "weight": lambda model, X, y, sample_weight: sample_weight.sum(),
    }
    found = search(SVC(), {"C": [1]}, cv=2, scoring=scoring, refit="rows")
    results = found.fit(X, Y, sample_weight=np.full(len(Y), 3.0)).cv_results_
    assert_allclose(results["mean_test_rows"], len(Y) / 2)
    assert_allclose(results["mean_test_weight"], 3 * len(Y) / 2)


def test_an_estimator_whose_own_score_takes_no_weights():
    with pytest.warns(UserWarning, match="takes no sample_weight"):
        found = search(KernelDensity(), {"bandwidth": [0.2, 9]}).fit(X, sample_weight=1 + Y)
    assert found.best_params_ == {"bandwidth": 0.2}


def test_searched_gap_markers_decide_the_kind_of_a_column():
    table = pd.DataFrame({"x": ["n.a.", *map(str, Y[1:] + X[1:, 0] / 2)]})
    space = {"tableencoder__missing_values": [["n.a."]]}
    assert search(make_pipeline(TableEncoder(), SVC()), space).fit(table, Y).best_score_ > 0.95


def test_a_mask_of_empty_columns_only_fails_itself():
    rows = np.c_[X[:, 0], np.full(80, np.nan)]
    tuner = search(make_pipeline(SimpleImputer(), SVC()), {}, select_features="free", max_evals=40)
    with pytest.warns(FitFailedWarning, match="no values"):
        tuner.set_params(refit=False).fit(rows, Y)
    assert tuner.support_[0]


def test_a_precomputed_kernel_has_no_features_to_select():
    with pytest.raises(ValueError, match="precomputed kernel has none"):
        search(SVC(kernel="precomputed"), select_features=True).fit(X @ X.T, Y)


def test_without_a_refit_no_earlier_model_stays():
    tuner = search(SVC()).fit(X, Y).set_params(refit=False).fit(X, Y)
    assert not hasattr(tuner, "best_estimator_")
