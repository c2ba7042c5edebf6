"""The plots show what the search found."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_array_equal

from swarmsvm import SVC, SwarmSearchCV, nested_score, plots
from tests.reference import noisy_data

matplotlib.use("agg")
X, Y = noisy_data(100, 6)
TABLE = pd.DataFrame(X, columns=[r"$\nope$", *"bcdef"])


@pytest.fixture(scope="module")
def search():
    yield SwarmSearchCV(SVC(), select_features=True, max_evals=60, random_state=0).fit(TABLE, Y)
    pyplot.close("all")


def test_convergence(search):
    assert_array_equal(
        plots.convergence(search).lines[0].get_ydata(), search.history_["best_score"]
    )


def test_landscape(search):
    ax = pyplot.subplots()[1]
    assert plots.landscape(search, ax=ax) is ax
    assert ax.collections[-1].get_offsets().tolist() == [
        [search.best_params_["C"], search.best_params_["gamma"]]
    ]
    with pytest.raises(ValueError, match=r"searched parameters \['C', 'gamma'\]; got 'nu'"):
        plots.landscape(search, "nu")


def test_feature_count(search):
    frontier = plots.feature_count(search).lines[0].get_ydata()
    assert frontier[-1] == np.nanmax(search.cv_results_["mean_test_score"])


def test_feature_frequency_draws_names_as_text(search):
    found = nested_score(search, TABLE, Y, cv=2)
    ax = plots.feature_frequency(found)
    assert [bar.get_width() for bar in ax.patches] == sorted(found.feature_frequency)[::-1]
    ax.figure.savefig(io.BytesIO())
    assert len(plots.feature_frequency(search, top=2).patches) == 2
