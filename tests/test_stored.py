"""Pickles: of today's models, and of each released format version."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from swarmsvm import (
    SVC,
    SVR,
    FalkSVC,
    FalkSVCCV,
    NuSVC,
    NuSVR,
    OneClassSVM,
    ProjectionTwinSVC,
    SwarmSearchCV,
    TableEncoder,
    TwinSVC,
    WeightedNB,
    papers,
)
from swarmsvm.optimize import Bat, Integer, Real, TabooBat


def fitted_models():
    """Return (model, rows) pairs. A file in `stored` is a pickle of `with_outputs` of these."""
    X = np.random.default_rng(0).random((30, 3))
    y = np.array(["a", "b", "c"])[(3 * X[:, 0]).astype(int)]
    table = np.column_stack([X.astype(object), np.where(X[:, 1] > 0.5, "u", "v")])
    table[0, 1] = None
    search = SwarmSearchCV(
        make_pipeline(TableEncoder(), SVC()),
        {"svc__C": Real(0.1, 10, log=True), "svc__degree": Integer(2, 3)},
        select_features=True,
        optimizer=Bat(population=4),
        max_evals=8,
        random_state=0,
    )
    cases = [
        (SVC(probability=True, random_state=0), X, y),
        (SVC(kernel="precomputed"), X @ X.T, y),
        (NuSVC(kernel="poly"), sparse.csr_array(X), y),
        (SVR(kernel="linear"), X, X[:, 0]),
        (NuSVR(kernel="sigmoid", gamma=0.1), X, X[:, 0]),
        (OneClassSVM(), X, None),
        (search, table, y),
        (TwinSVC(geometric=True), sparse.csr_array(X), y),
        (ProjectionTwinSVC(kernel="linear", n_directions=2), X, y),
        (FalkSVC(n_neighbors=12, probability=True), X, y),
        (FalkSVCCV(n_neighbors=12, route="center"), sparse.csr_array(X), y),
        (
            papers.lftwsvm().set_params(
                selector__estimator=TwinSVC(kernel="linear"),
                classifier__cv=2,
                classifier__optimizer="qpso",
                classifier__max_evals=4,
            ),
            X,
            y,
        ),
        (WeightedNB(optimizer=TabooBat(), max_evals=40, random_state=0), table, y),
    ]
    return [(model.fit(rows, targets), rows) for model, rows, targets in cases]


def output(model, rows):
    methods = ("decision_function", "predict_log_proba", "predict")
    return next(getattr(model, name) for name in methods if hasattr(model, name))(rows)


def with_outputs(models):
    return [(model, rows, output(model, rows)) for model, rows in models]


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_a_pickle_restores_every_bit(protocol):
    for model, rows, expected in with_outputs(fitted_models()):
        assert_array_equal(output(pickle.loads(pickle.dumps(model, protocol)), rows), expected)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ["version-1", "version-1-twin-falk"])
def test_a_released_pickle_opens(name):
    stored = Path(__file__).parent / "stored" / f"{name}.pickle.gz"
    for model, rows, expected in pickle.loads(gzip.decompress(stored.read_bytes())):
        assert_allclose(output(model, rows), expected, atol=1e-9)
        assert clone(model).get_params().keys() == model.get_params().keys()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"SWARMSVM\x03", b"SWARMSVM\x63", "format version 99.*Upgrade"),
        (b"SWARMSVM", b"SWARMSVX", "not a stored swarmsvm model"),
        (b"intercepts", b"intercepty", "checksum"),
    ],
)
def test_changed_bytes_are_refused(wine, old, new, message):
    with pytest.raises(ValueError, match=message):
        pickle.loads(pickle.dumps(SVC().fit(*wine)).replace(old, new))
