"""The commands: their reports, their files and their errors."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import swarmsvm
from swarmsvm.cli import _tuner
from tests.test_model_file import raw_table


@pytest.fixture
def table(cli):
    X, y = raw_table()
    X.assign(label=y).to_csv("data.csv", index=False)
    return pd.read_csv("data.csv")


def tune(cli, *options, data="data.csv"):
    return json.loads(cli("tune", data, "-o", "model.ssvm", "--json", *options))


@pytest.mark.parametrize("model", ["svc", "twin", "ptsvm", "falk", "nb"])
def test_tune_then_predict(cli, table, model):
    found = tune(cli, "--target", "label", "--model", model, "--select-features")
    assert found["held_out_score"] > 0.6
    assert found["held_out_rows"] == len(table)
    assert {"size", "colour", "doors"} <= set(found["features"])
    expected = swarmsvm.load("model.ssvm").predict(table.drop(columns="label")).tolist()
    table[["label", *found["features"][::-1]]].assign(extra="x").to_csv("new.csv", index=False)
    assert cli("predict", "model.ssvm", "new.csv").splitlines() == expected


def test_the_example_and_the_report(cli):
    report = cli("tune", "--example", "--model", "nb", "-o", "model.ssvm")
    assert "569 rows, 30 features" in report
    assert "untuned" in report
    assert set(cli("predict", "model.ssvm", "--example").split()) == {"benign", "malignant"}


def test_a_rerun_gives_the_same_file_at_any_thread_count(cli, table, tmp_path):
    def saved(*options):
        tune(cli, *options)
        return (tmp_path / "model.ssvm").read_bytes()

    assert saved() == saved("--threads", "1") != saved("--seed", "1")


def test_the_score_is_honest_on_noise(cli):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.random((60, 100))).assign(label=np.arange(60) % 2)
    noise.to_csv("data.csv", index=False)
    assert tune(cli, "--select-features")["held_out_score"] < 0.66


@pytest.mark.parametrize("model", ["svc", "falk"])
def test_large_data_holds_out_a_fifth(cli, table, monkeypatch, model):
    monkeypatch.setattr(_tuner, "_MAX_NESTED_ROWS", 50)
    monkeypatch.setattr(_tuner, "_MAX_CROSS_VALIDATED_ROWS", 50)
    found = tune(cli, "--model", model, "--time", "100")
    assert (found["folds"], found["held_out_rows"]) == (1, 18)


def test_a_time_limit_and_a_class_of_one_row(cli, table):
    table.loc[0, "label"] = "hihg"
    table.to_csv("data.csv", index=False)
    assert tune(cli, "--time", "0.001")["notes"] == ["These classes have under 3 rows: 'hihg'."]


def test_probabilities(cli, table):
    tune(cli)
    assert cli("predict", "model.ssvm", "data.csv", "--probabilities", "-o", "out.csv") == ""
    found, model = pd.read_csv("out.csv"), swarmsvm.load("model.ssvm")
    assert list(found.columns) == ["label", "high", "low", "mid"]
    assert found.label.tolist() == cli("predict", "model.ssvm", "data.csv").split()
    assert_allclose(found.iloc[:, 1:], model.predict_proba(table.drop(columns="label")))
    tune(cli, "--no-probabilities")
    cli.fails("has no probabilities", "predict", "model.ssvm", "data.csv", "--probabilities")


def test_labels_stay_text_in_a_spreadsheet(cli, tmp_path):
    labels = ["=1+1", "-", "-5", 'a,"b"', "two\nlines"]
    swarmsvm.save(swarmsvm.SVC().fit(np.eye(5), labels), "model.ssvm")
    pd.DataFrame(np.eye(5)).to_csv("new.csv", index=False)
    cli("predict", "model.ssvm", "new.csv", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text() == '\'=1+1\n-\n-5\n"a,""b"""\n"two\nlines"\n'
    assert cli("predict", "model.ssvm", "new.csv").startswith('=1+1\n-\n-5\na,"b"\n')


@pytest.mark.parametrize("machine", [swarmsvm.SVR, swarmsvm.OneClassSVM])
def test_any_saved_model_predicts(cli, wine, machine):
    X = pd.DataFrame(wine[0]).add_prefix("column ")
    model = make_pipeline(StandardScaler(), machine(tol=1e-8)).fit(X[::2], wine[1][::2])
    swarmsvm.save(model, "model.ssvm")
    X[1::2].to_csv("new.csv")
    found = np.array(cli("predict", "model.ssvm", "new.csv").split(), float)
    assert_allclose(found, model.predict(X[1::2]))


def test_python_reads_a_table_as_the_command_does(cli):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "flag": rng.random(60) < 0.5,
            "code": rng.choice([1.0, 2.0, -999.0], 60),
            "size": rng.choice([0.5, 1.5, 4, -999.0], 60),
        }
    )
    X.assign(y=X.flag ^ (X.code == 2) ^ (X["size"] > 1)).to_csv("data.csv", index=False)
    tune(cli, "--categorical", "code", "--missing=-999", "--time", "0.2")
    cli("predict", "model.ssvm", "data.csv", "--probabilities", "-o", "out.tsv")
    found = pd.read_csv("out.tsv", sep="\t").iloc[:, 1:]
    model = swarmsvm.load("model.ssvm")
    assert_allclose(found, model.predict_proba(X))
    assert_allclose(found, model.predict_proba(X.replace(-999, np.nan)))


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_a_frame_of_booleans_and_dates_predicts_from_its_csv(cli, zone):
    X = pd.DataFrame(
        {"day": pd.date_range("2020", periods=20, freq="31h", tz=zone), "é": ["e\u0301", "a"] * 10}
    )
    waits = pd.to_timedelta([None, *np.arange(-3, 16) * 40_000.5], unit="s")
    X = X.assign(wait=waits, days=waits.round("D"))
    X = X.assign(flag=np.arange(20) % 3 == 0).rename(columns={"é": "e\u0301"})
    for model, rows in [
        (make_pipeline(swarmsvm.TableEncoder(), swarmsvm.SVR()), X),
        (swarmsvm.SVR(), X[["flag"]]),
    ]:
        swarmsvm.save(model.fit(rows, np.arange(20) % 6), "model.ssvm")
        X.to_csv("new.csv")
        found = cli("predict", "model.ssvm", "new.csv", "-o", "-").split()
        assert_allclose(np.array(found, float), model.predict(rows))


def test_columns_with_numbers_for_names(cli, tmp_path):
    def labels(content, *options):
        (tmp_path / "new").write_text(content)
        return cli("predict", "model.ssvm", "new", *options).split()

    swarmsvm.save(swarmsvm.SVC().fit(np.eye(2), ["a", "b"]), "model.ssvm")
    for content in ("x1,x0\n0,1\n", "x2,z,x1\n0,5,1\n", "p,q\n1,0\n", "7 0:1\n", "7 1:1\n"):
        assert labels(content) == ["a"]
    named = swarmsvm.SVC().fit(pd.DataFrame(np.eye(2), columns=["x2", "x1"]), ["a", "b"])
    swarmsvm.save(named, "model.ssvm")
    assert labels("1,0\n", "--no-header") == labels("x1,x2\n0,1\n") == ["a"]
    (tmp_path / "new").write_text("x2,id\n1,0\n")
    cli.fails("lacks columns that the model needs: 'x1'", "predict", "model.ssvm", "new")


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize("width", [6, 20_000])
def test_libsvm_text(cli, zero_based, width):
    X = sparse.random(60, width, 3 / width, "lil", random_state=0)
    y = np.arange(60) % 2 * 2 - 1
    X[:, 0], X[0, width - 1], X[2] = y[:, None] > 0, 1, 0
    dump_svmlight_file(X.tocsr(), y, "data", zero_based=zero_based, comment="made up")
    found = tune(cli, "--time", "0.5", data="data")
    assert (found["n_features"], found["classes"]) == (width, [-1, 1])
    # These rows lack the first index, and have one that training did not.
    new = sparse.hstack([X, np.ones((60, 1))], "csr")[y < 0]
    dump_svmlight_file(new, y[y < 0], "new", zero_based=zero_based)
    assert cli("predict", "model.ssvm", "new").split() == ["-1"] * 30
    assert cli("predict", "model.ssvm", "data").split() == y.astype(str).tolist()


def test_an_error_is_one_line_and_leaves_the_output(cli, table, tmp_path):
    tune(cli, "--model", "nb")
    table.drop(columns="size").to_csv("short.csv", index=False)
    (tmp_path / "cut.ssvm").write_bytes((tmp_path / "model.ssvm").read_bytes()[:-9])
    (tmp_path / "out").write_text("old")
    for message, *arguments in [
        ("lacks columns that the model needs: 'size'", "predict", "model.ssvm", "short.csv"),
        ("cut.ssvm: The stored model is damaged", "predict", "cut.ssvm", "data.csv"),
        ("data.csv is not a swarmsvm model file", "predict", "data.csv", "model.ssvm"),
        ("none.csv: No such file", "tune", "none.csv"),
        ("'lable' is not among the columns: noise, size", "tune", "data.csv", "--target", "lable"),
        ("90 different values in 90 rows", "tune", "data.csv", "--target", "noise"),
        ("invalid choice: 'tree'", "tune", "data.csv", "--model", "tree"),
        ("--time: must be from", "tune", "data.csv", "--time", "-1"),
        ("-o out is also an input", "tune", "out"),
    ]:
        cli.fails(message, *arguments, "-o", "out")
        assert (tmp_path / "out").read_text() == "old"
    cli.fails("none: No such file", "tune", "data.csv", "-o", "none/model")


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=False, **options
    )


def test_only_tune_imports_scikit_learn(cli, table, tmp_path):
    tune(cli, "--model", "nb")
    code = """if True:
        import sys
        from swarmsvm.cli import main
        main(["info"])
        print("numpy" in sys.modules, flush=True)
        main(["predict", "model.ssvm", "-"])
        print("sklearn" in sys.modules)"""
    lines = python(code, input=(tmp_path / "data.csv").read_text()).stdout.splitlines()
    assert lines[0] == f"swarmsvm {swarmsvm.__version__}"
    assert lines[2:4] == [f"Threads: {swarmsvm.available_threads()}", "False"]
    assert (len(lines), lines[-1]) == (95, "False")


def test_a_process_predicts_from_a_file(cli, table):
    tune(cli, "--model", "nb")
    arguments = ["predict", "model.ssvm", "data.csv"]
    found = subprocess.check_output([sys.executable, "-m", "swarmsvm", *arguments], text=True)
    assert found == cli(*arguments)


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["predict", "model.ssvm", "text"], "numpy"),
        (["predict", "model.ssvm", "table"], "pandas"),
        (["tune", "table", "--model", "nb", "--quiet"], "pandas"),
    ],
)
def test_a_process_imports_only_what_it_needs(cli, tmp_path, arguments, unused):
    X = np.arange(24.0).reshape(12, 2) + 0.5
    swarmsvm.save(swarmsvm.SVC().fit(X, X[:, 0] > 11), "model.ssvm")
    (tmp_path / "text").write_text("0 1:20 2:21\n")
    pd.DataFrame(X).assign(y=X[:, 0] > 11).to_csv("table", index=False)
    done = python(
        f"import sys; sys.argv[1:] = {arguments}; from swarmsvm.cli import run_process;"
        f"print(run_process(), {unused!r} in sys.modules)"
    )
    assert done.stdout.endswith("0 False\n"), done.stderr
    assert "True" in done.stdout


def test_a_missing_extra_is_named():
    done = python(
        "import sys; sys.modules['pyarrow'] = None; from swarmsvm.cli import main;"
        "sys.exit(main(['tune', '--example']))"
    )
    assert done.returncode == 1
    assert done.stderr.endswith('pip install ".[cli]"\n')
