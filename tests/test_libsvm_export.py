"""Exported models, as LIBSVM's own svm-predict reads them."""

import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from swarmsvm import SVC, SVR, NuSVC, NuSVR, OneClassSVM, SwarmSearchCV, TwinSVC, export_libsvm

needs_libsvm = pytest.mark.skipif(not shutil.which("svm-predict"), reason="needs libsvm-tools")


@pytest.fixture
def svm_predict(tmp_path):
    def predict(model, X, *options, first_index=1):
        data, stored, found = (tmp_path / name for name in ("data", "model", "found"))
        dump_svmlight_file(X, np.zeros(X.shape[0]), str(data), zero_based=first_index == 0)
        export_libsvm(model, stored)
        subprocess.run(["svm-predict", "-q", *options, data, stored, found], check=True)
        return np.loadtxt(found, skiprows=len(options) // 2)

    return predict


@needs_libsvm
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("machine", [SVC, NuSVC, SVR, NuSVR, OneClassSVM])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_every_machine_and_kernel(svm_predict, wine, machine, kernel, form):
    X, y = np.where(wine[0] > 0.3, wine[0], 0), np.array([7, -1, 3])[wine[1]]
    model = machine(kernel=kernel, gamma=0.2, coef0=0.1, tol=1e-8).fit(form(X[::2]), y[::2])
    assert_allclose(svm_predict(model, X[1::2]), model.predict(X[1::2]), atol=1e-8)


@needs_libsvm
@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities(svm_predict, wine, classes):
    X, y = wine[0], wine[1] % classes
    model = SVC(probability=True, random_state=0).fit(X[::2], y[::2])
    found = svm_predict(model, X[1::2], "-b", "1")
    assert_allclose(found[:, 1:], model.predict_proba(X[1::2]), atol=0.005)


@needs_libsvm
def test_a_precomputed_kernel(svm_predict, wine):
    X, y = wine
    model, new = SVC(kernel="precomputed").fit(X[::2] @ X[::2].T, y[::2]), X[1::2] @ X[::2].T
    found = svm_predict(model, np.c_[np.ones(len(new)), new], first_index=0)
    assert_array_equal(found, model.predict(new))


@needs_libsvm
def test_text_labels_become_positions_and_a_search_gives_its_best(svm_predict, wine):
    X, y = wine[0], np.array(["z", "a", "m"])[wine[1]]
    search = SwarmSearchCV(SVC(), max_evals=4, random_state=0).fit(X, y)
    assert_array_equal(search.classes_[svm_predict(search, X).astype(int)], search.predict(X))
    model = SVC().fit(X, y, sample_weight=y != "a")
    assert_array_equal(model.classes_[svm_predict(model, X).astype(int)], model.predict(X))


@pytest.mark.parametrize(
    ("model", "factor", "message"),
    [
        (make_pipeline(StandardScaler(), SVC()), 1, "cannot hold StandardScaler"),
        (TwinSVC(), 1, "cannot hold TwinSVC"),
        (SVC(kernel=lambda a, b: a @ b.T), 1, "callable kernel"),
        (SVC(), 2**40, "32-bit integers"),
    ],
)
def test_what_the_format_cannot_hold(tmp_path, wine, model, factor, message):
    with pytest.raises(ValueError, match=message):
        export_libsvm(model.fit(wine[0], factor * wine[1]), tmp_path / "model")
    assert not any(tmp_path.iterdir())
