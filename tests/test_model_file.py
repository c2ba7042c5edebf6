"""save and load, and what the core predicts from a file without Python's steps."""

import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import svm
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, LeaveOneOut, RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from swarmsvm import (
    SVC,
    SVR,
    FalkSVC,
    OneClassSVM,
    StoredModel,
    SwarmSearchCV,
    TableEncoder,
    TwinSVC,
    WeightedNB,
    WeightShareSelector,
    _core,
    load,
    papers,
    save,
)
from tests.test_stored import fitted_models, output

STORED = Path(__file__).parent / "stored"
EXAMPLES = os.environ.get("SWARMSVM_CPP_EXAMPLES")
needs_examples = pytest.mark.skipif(not EXAMPLES, reason="needs a build of examples/cpp")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.ssvm"


def in_core(path):
    return StoredModel(_core.load(path))


def raw_table(rows=90, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "noise": rng.random(rows),
            "size": rng.normal(1e6, 10, rows),
            "colour": rng.choice(["red", "grün", "a,b", "?"], rows),
            "doors": rng.choice([2, 4, 10], rows),
            "is_new": rng.random(rows) < 0.5,
        }
    )
    level = (table["size"] > 1e6) * 1 + (table.colour == "red") + (table.doors == 10)
    table.loc[::9, "size"] = np.nan
    return table, np.array(["low", "mid", "high", "high"])[level]


def test_every_model_comes_back_as_itself(path):
    for model, rows in fitted_models():
        save(model, path)
        loaded = load(path)
        assert type(loaded) is type(model)
        assert vars(loaded).keys() == vars(model).keys()
        assert loaded.get_params().keys() == model.get_params().keys()
        assert_array_equal(output(loaded, rows), output(model, rows))
        assert_array_equal(pickle.loads(pickle.dumps(loaded)).predict(rows), model.predict(rows))


def test_the_core_alone_gives_the_same_answers(path):
    for model, rows in fitted_models():
        save(model, path)
        core = in_core(path)
        assert_array_equal(core.predict(rows), model.predict(rows))
        for method in ("decision_function", "predict_proba"):
            if hasattr(model, method):
                assert_allclose(
                    getattr(core, method)(rows), getattr(model, method)(rows), atol=1e-9
                )


@pytest.mark.filterwarnings("ignore:Skipping features without any observed values")
@pytest.mark.parametrize(
    "steps",
    [
        [SimpleImputer(), StandardScaler()],
        [StandardScaler(with_mean=False), SimpleImputer(strategy="median")],
        [SimpleImputer(strategy="constant", fill_value=3), StandardScaler(with_std=False)],
        [SimpleImputer(keep_empty_features=True), MinMaxScaler((-1, 2), clip=True)],
        [SimpleImputer(strategy="most_frequent"), RobustScaler(unit_variance=True), MaxAbsScaler()],
        [SimpleImputer(), RobustScaler(with_centering=False), "passthrough", TableEncoder()],
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_scalers_and_imputers(path, steps):
    rng = np.random.default_rng(0)
    X, new = rng.normal(5, 2, (60, 4)), rng.normal(5, 6, (40, 4))
    y = X[:, 0] * X[:, 1]
    X[::5, 1] = X[:, 2] = new[::3, 0] = np.nan
    model = make_pipeline(*steps, SVR(tol=1e-9)).fit(X, y)
    save(model, path)
    assert_array_equal(load(path).predict(new), model.predict(new))
    assert_allclose(in_core(path).predict(new), model.predict(new), rtol=1e-10)


@pytest.mark.parametrize(
    "steps", [[MaxAbsScaler(), SVC()], [MinMaxScaler(), TwinSVC()], [WeightedNB(random_state=0)]]
)
def test_the_core_takes_sparse_rows_in_parts(path, steps):
    X = sparse.random(1100, 5000, 0.002, "csr", random_state=0)
    model = make_pipeline(*steps).fit(X[:40].toarray(), np.arange(40) % 2)
    save(model, path)
    assert_array_equal(in_core(path).predict(X), model.predict(X.toarray()).astype(str))


def raw_models():
    encoder = TableEncoder(categorical_features=["doors"])
    options = {"select_features": True, "max_evals": 40, "random_state": 0}
    return [
        SwarmSearchCV(make_pipeline(encoder, SVC(tol=1e-6)), **options),
        SwarmSearchCV(WeightedNB(weights="uniform", categorical_features=["doors"]), **options),
        make_pipeline(encoder, WeightShareSelector(TwinSVC(kernel="linear")), FalkSVC()),
        make_pipeline(encoder, SVC(break_ties=True, decision_function_shape="ovr")),
    ]


@pytest.mark.parametrize("model", raw_models())
def test_raw_tables(path, model):
    save(model.fit(*raw_table()), path)
    new, _ = raw_table(seed=1)
    new.loc[:3, "colour"], new.loc[4:6, "doors"] = "blue", 3
    assert_array_equal(load(path).predict(new), model.predict(new))
    assert_array_equal(in_core(path).predict(new), model.predict(new))
    with pytest.raises(ValueError, match="must have the columns"):
        in_core(path).predict(new[new.columns[::-1]])


def test_the_core_looks_up_categories_that_are_numbers(path):
    X = np.random.default_rng(0).choice([2, 10, 7.5, np.nan], (50, 2))
    model = make_pipeline(TableEncoder(categorical_features=[0]), SVC()).fit(X, X[:, 0] > 5)
    save(model, path)
    X[:5, 0] = 1
    assert_allclose(in_core(path).decision_function(X), model.decision_function(X))


@needs_examples
@pytest.mark.parametrize("model", raw_models())
def test_a_cpp_program_gives_the_same_answers(path, model):
    save(model.fit(*raw_table()), path)
    new, _ = raw_table(seed=1)
    text = new.to_csv(sep="\t", header=False, index=False)
    answers = subprocess.check_output([f"{EXAMPLES}/predict", path], input=text, encoding="utf-8")
    labels, scores = zip(*(line.split("\t") for line in answers.splitlines()), strict=True)
    assert_array_equal(labels, model.predict(new))
    assert_allclose(np.array(scores, float), output(model, new)[:, 0], atol=1e-9)


@needs_examples
def test_a_file_from_cpp_opens(path):
    subprocess.run([f"{EXAMPLES}/tune", path], check=True)
    rows = [[1, 1, 0, 0, 0], [9, 9, 0, 0, 0]]
    save(load(path), path)
    assert load(path).score(rows, ["inside", "outside"]) == 1


@pytest.mark.parametrize(
    "labels", [[True, False], [-1.0, 3.0], np.array(["é", "b"], object), np.int8([7, -7])]
)
def test_labels_keep_their_type(path, labels):
    model = SVC().fit([[0], [1]], labels)
    save(model, str(path))
    assert_array_equal(load(path).predict([[0], [1]]), np.asarray(labels), strict=True)


def test_a_search_comes_back_whole(path, wine):
    space = {"svc__C": stats.loguniform(0.1, 10), "svc__class_weight": [None, {0: 2}]}
    search = papers.ba_svm(random_state=np.random.RandomState(0)).set_params(
        param_space=space | {"svc__gamma": papers.ba_svm().param_space["svc__gamma"]},
        max_evals=40,
        cv=RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=1),
        scoring=["accuracy", "f1_macro"],
        refit="f1_macro",
    )
    save(search.fit(*wine), path)
    loaded = load(path)
    assert loaded.best_params_ == search.best_params_
    np.testing.assert_equal(loaded.cv_results_, search.cv_results_)
    np.testing.assert_equal(loaded.history_, search.history_)
    assert loaded.score(*wine) == search.score(*wine)
    assert_array_equal(loaded.transform(wine[0]), search.transform(wine[0]))
    assert clone(loaded).fit(*wine).best_params_ == clone(search).fit(*wine).best_params_


def test_settings_that_are_code_say_that_they_are_gone(path, wine):
    X, y = wine[0][::9], wine[1][::9]
    scorer = make_scorer(f1_score, average="micro")
    search = SwarmSearchCV(SVC(), scoring=scorer, cv=LeaveOneOut(), callback=print, max_evals=2)
    save(search.fit(X, y), path)
    assert_array_equal(load(path).predict(X), search.predict(X))
    with pytest.raises(ValueError, match="holds no code, so _Scorer is gone"):
        load(path).score(X, y)
    with pytest.raises(ValueError, match="LeaveOneOut is gone"):
        load(path).fit(X, y)


def my_kernel(a, b):
    return a @ b.T


class MySVC(SVC):
    pass


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (make_pipeline(PCA(), SVC()), "sklearn's PCA cannot be stored"),
        (svm.SVC(), "sklearn's SVC cannot"),
        (MySVC(), "MySVC cannot"),
        (GridSearchCV(SVC(), {"C": [1]}), "GridSearchCV cannot"),
        (SVC(kernel=my_kernel), "callable kernel my_kernel"),
        (make_pipeline(SimpleImputer(add_indicator=True), SVC()), "SimpleImputer.*indicators"),
        (make_pipeline(WeightShareSelector(svm.LinearSVC()), SVC()), "LinearSVC cannot"),
        (make_pipeline(MinMaxScaler(), WeightedNB(categorical_features=[0])), "only selectors"),
        (SwarmSearchCV(SVC(), refit=False, max_evals=2), "refit=False"),
        (TableEncoder(), "must end in a model"),
    ],
)
def test_what_cannot_be_stored_is_named_and_the_file_stays(path, wine, model, message):
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match=message):
        save(model.fit(*wine), path)
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "model", [SVC(), SwarmSearchCV(SVC()), make_pipeline(MinMaxScaler(), SVC())]
)
def test_an_unfitted_model_is_refused(path, model):
    with pytest.raises(NotFittedError):
        save(model, path)


@pytest.mark.parametrize("last", [0.5, 0.1, 1e-60, 2.0**24 + 1])
def test_float32_values_take_half_the_room_and_others_keep_every_bit(path, last):
    X = np.random.default_rng(0).random((300, 200), np.float32).astype(np.float64)
    X[-1, -1] = last
    model = SVR(gamma=1e-3, epsilon=0, C=1e-3).fit(X, X[:, 0] + (np.arange(300) == 299))
    save(model, path)
    assert model.support_[-1] == 299
    assert_array_equal(load(path).support_vectors_, model.support_vectors_)
    assert (path.stat().st_size < 0.6 * model.support_vectors_.nbytes) == (last == 0.5)


def test_a_released_file_with_float32_values_opens():
    """Its rows are eighths, which no library generates."""
    X = (np.arange(600.0).reshape(30, 20) ** 2 % 17) / 8
    loaded = load(STORED / "version-3.ssvm")
    assert_array_equal(loaded.support_vectors_, X[loaded.support_])
    expected = svm.SVC(tol=1e-7).fit(X, np.arange(30) % 2).decision_function(X)
    assert_allclose(loaded.decision_function(X), expected, atol=1e-5)


def test_bad_files_and_paths(path, wine):
    model = OneClassSVM().fit(wine[0])
    save(model, path)
    whole = path.read_bytes()
    for content, message in [
        (whole[:-40], "model.ssvm: .*cut short"),
        (whole[:12], "ends too early"),
        (b"", "not a swarmsvm model file"),
        (pickle.dumps(model), "not a swarmsvm model file"),
        (whole.replace(b"SWARMSVM\x03", b"SWARMSVM\x04"), "version 4.*Upgrade"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            load(path)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        load(path.parent / "nowhere")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        save(model, path.parent / "nowhere" / "model")
    with pytest.raises(IsADirectoryError):
        save(model, path.parent)


@pytest.mark.parametrize(
    "description",
    [
        {"object": ["Popen", {"args": "true"}, {}]},
        {"distribution": ["describe", [[1, 2]], {"dict": []}]},
        {"array": [[1], "O", 0]},
        {"array": [[10**12], "<f8", 0]},
        {"unknown": []},
    ],
)
def test_a_description_builds_only_what_is_listed(path, wine, description):
    columns, blobs = _core.Columns([], {}, []), [json.dumps(description).encode()]
    _core.save(_core.Pipeline(SVC().fit(*wine)._model, [], columns, [], False, blobs), path)
    with pytest.raises(ValueError, match="damaged, or needs a newer swarmsvm"):
        load(path)


@pytest.mark.parametrize("index", range(13))
def test_a_released_model_file_opens(index):
    """The files hold `fitted_models`, and the JSON their outputs."""
    folder = STORED / "version-2"
    case = json.loads((folder / "outputs.json").read_text())[index]
    rows, loaded = np.array(case["rows"], object), load(folder / f"{index}.ssvm")
    assert type(loaded).__name__ == case["class"]
    assert_allclose(output(loaded, rows), case["output"], atol=1e-9)
    assert_array_equal(in_core(folder / f"{index}.ssvm").predict(rows), loaded.predict(rows))
    assert clone(loaded).get_params().keys() == loaded.get_params().keys()
