"""Native searches over sparse rows, against separate fits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, RobustScaler, StandardScaler

from swarmsvm import SVC, SVR, FalkSVC, SwarmSearchCV, TwinSVC

FOLDS = KFold(3, shuffle=True, random_state=0)


@pytest.fixture
def text():
    """Some rows are empty or repeat, and some columns are empty in a fold."""
    X = sparse.random(150, 300, 0.03, "lil", random_state=0)
    X[:, 0] = np.random.default_rng(0).normal(size=(150, 1)) * 4
    X[5], X[6:9] = 0, X[[9] * 3]
    return X.tocsr(), (X[:, 0].toarray().ravel() > 0) * 1 + (X[:, 1:30].getnnz(axis=1) > 0)


@pytest.mark.parametrize("scaler", ["passthrough", MaxAbsScaler(), StandardScaler(with_mean=False)])
@pytest.mark.parametrize(
    ("model", "name"),
    [
        (SVC(), "C"),
        (SVC(kernel="linear"), "C"),
        (SVR(), "C"),
        (TwinSVC(), "C1"),
        (TwinSVC(kernel="linear"), "C1"),
        (FalkSVC(n_neighbors=40), "C"),
    ],
)
def test_scores_are_those_of_separate_fits(text, scaler, model, name):
    pipeline, grid = Pipeline([("scaler", scaler), ("model", model)]), {f"model__{name}": [0.5, 4]}
    ours = SwarmSearchCV(pipeline, grid, optimizer="grid", cv=FOLDS).fit(*text)
    expected = GridSearchCV(pipeline, grid, cv=FOLDS, refit=False).fit(*text).cv_results_
    assert ours.evaluator_ == "native"
    assert_allclose(ours.cv_results_["mean_test_score"], expected["mean_test_score"], atol=0.008)


def test_a_free_mask_and_weights(text):
    X, y = text
    weights = np.arange(len(y)) % 3 + 0.5
    pipeline = Pipeline([("scaler", StandardScaler(with_mean=False)), ("model", SVR())])
    search = SwarmSearchCV(pipeline, {}, select_features="free", max_evals=6, cv=FOLDS)
    params = {"scaler__sample_weight": weights, "model__sample_weight": weights}
    search.set_params(random_state=0).fit(X.tocsc(), y, **params)
    expected = cross_val_score(pipeline, X[:, search.support_], y, cv=FOLDS, params=params).mean()
    assert search.evaluator_ == "native"
    assert search.best_score_ == pytest.approx(expected, abs=0.002)


def test_other_steps_are_fitted_in_python(text):
    pipeline = Pipeline([("scaler", RobustScaler(with_centering=False)), ("model", SVC())])
    assert SwarmSearchCV(pipeline, max_evals=1, cv=2).fit(*text).evaluator_ == "python"
