"""A search that is stopped, killed or extended ends as an unbroken one."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.pipeline import make_pipeline

from swarmsvm import SVC, FalkSVC, SwarmSearchCV, TableEncoder, TwinSVC
from swarmsvm.search import _checkpoint, _run
from tests.reference import noisy_data
from tests.test_process import command
from tests.test_search import assert_same_search

DATA = noisy_data(120, 6)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "search.checkpoint"


@pytest.fixture
def scored(monkeypatch):
    """Lists the candidates that are really scored."""
    candidates, evaluate = [], _run.evaluate_here

    def counted(search, threads, request):
        answer = evaluate(search, threads, request)
        candidates.extend(filter(any, answer))
        return answer

    monkeypatch.setattr(_run, "evaluate_here", counted)
    return candidates


def search(estimator=None, space=None, **settings):
    defaults = {"max_evals": 100, "patience": None, "cv": 3, "random_state": 0}
    return SwarmSearchCV(estimator or SVC(), space, **(defaults | settings))


@pytest.mark.parametrize("first_budget", [7, 40, 50])
@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "bat", "select_features": "free"},
        {"optimizer": "pso", "select_features": True, "scoring": ["f1", "roc_auc"], "refit": "f1"},
        {"optimizer": "fish", "estimator": TwinSVC()},
        {"optimizer": "genetic", "estimator": FalkSVC()},
        {"optimizer": "taboo_bat", "space": {"C": [1, 2, 4], "gamma": [0.5, 1, 30]}},
    ],
    ids=lambda settings: settings["optimizer"],
)
def test_a_larger_budget_goes_on(path, settings, first_budget):
    search(**settings, checkpoint=path, max_evals=first_budget, n_jobs=1).fit(*DATA)
    resumed = search(**settings, checkpoint=str(path), n_jobs=3).fit(*DATA)
    assert_same_search(resumed, search(**settings).fit(*DATA))


def test_an_interrupt_loses_nothing_that_was_finished(path, scored):
    def interrupt(progress):
        if progress.generation == 3:
            raise KeyboardInterrupt

    foreign = {
        "estimator": RidgeClassifier(),
        "space": {"alpha": stats.loguniform(0.01, 99)},
        "n_jobs": 1,
    }
    with pytest.raises(KeyboardInterrupt):
        search(**foreign, checkpoint=path, callback=interrupt, random_state=None).fit(*DATA)
    scored.clear()
    seen = []
    resumed = search(**foreign, checkpoint=path, callback=seen.append, random_state=None).fit(*DATA)
    assert [progress.generation for progress in seen] == [4, 5]
    assert 0 < len(scored) <= 40
    scored.clear()
    assert_same_search(resumed, search(**foreign, checkpoint=path, random_state=None).fit(*DATA))
    assert not scored


def test_a_killed_process_is_resumed_by_another(path, scored):
    code = f"""
    import os
    from tests.test_checkpoint import DATA, search
    kill = lambda progress: progress.generation == 3 and os.kill(os.getpid(), 9)
    search(checkpoint={str(path)!r}, callback=kill).fit(*DATA)
    """
    assert (
        subprocess.run(command(code), cwd=Path(__file__).parents[1], check=False).returncode == -9
    )
    assert_same_search(search(checkpoint=path).fit(*DATA), search().fit(*DATA))
    assert len(scored) <= 40


def test_a_write_that_was_cut_short_does_not_count(path):
    expected = search(checkpoint=path).fit(*DATA)
    whole = path.read_bytes()
    for size in (whole.index(b"\n") + 1, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        for _ in range(2):
            assert_same_search(search(checkpoint=path).fit(*DATA), expected)


def test_a_grid_is_stored_as_it_goes(path, scored, monkeypatch):
    monkeypatch.setattr(_checkpoint, "_SECONDS_BETWEEN_WRITES", 0)
    grid = {"space": {"C": [1, 10, 100], "gamma": [0.1, 1, 3, 9]}, "optimizer": "grid", "n_jobs": 1}
    assert len(search(**grid, checkpoint=path, max_time=1e-9).fit(*DATA).cv_results_["params"]) == 3
    assert_same_search(search(**grid, checkpoint=path).fit(*DATA), search(**grid).fit(*DATA))
    assert len(scored) == 12


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"random_state": 1}, "random_state"),
        ({"space": {"C": [1, 2]}}, "param_space"),
        ({"estimator": SVC(tol=0.1)}, "estimator"),
        ({"cv": 4}, "folds"),
        ({"scoring": make_scorer(fbeta_score, beta=3)}, "scoring"),
        ({"optimizer": "qpso"}, "optimizer"),
        ({"select_features": True}, "feature selection"),
    ],
)
def test_another_search_is_refused(path, change, cause):
    settings = {"checkpoint": path, "max_evals": 20, "scoring": make_scorer(fbeta_score, beta=2)}
    search(**settings).fit(*DATA)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"other {cause}"):
        search(**(settings | change)).fit(*DATA)
    assert path.read_bytes() == before


def test_other_column_types_are_refused(path):
    table = pd.DataFrame({"code": np.arange(120) % 7})
    model = search(make_pipeline(TableEncoder(), SVC()), {"svc__C": [1, 2]}, checkpoint=path)
    with pytest.raises(ValueError, match="other column types"):
        model.fit(table, DATA[1]).fit(table.astype("category"), DATA[1])


def test_a_scorer_with_other_captured_values_is_refused(path):
    def with_beta(beta):
        def scorer(model, X, y):
            return fbeta_score(y, model.predict(X), beta=beta)

        return search(checkpoint=path, max_evals=5, scoring=scorer).fit(*DATA)

    assert_same_search(with_beta(0.1), with_beta(0.1))
    with pytest.raises(ValueError, match="other values that its functions read"):
        with_beta(9)


def test_a_searched_kernel_with_another_keyword_default_is_refused(path):
    def with_scale(given):
        def kernel(A, B, *, scale=given):
            return scale * A @ B.T

        return search(space={"kernel": [kernel]}, checkpoint=path).fit(*DATA)

    assert with_scale(1).best_score_ == with_scale(1).best_score_
    with pytest.raises(ValueError, match="other values that its functions read"):
        with_scale(0.01)


COSTS = {0: 1, 1: 1}


def test_a_global_that_a_scorer_reads_counts_and_its_log_does_not(path, monkeypatch):
    log, calls, names = [], np.zeros(1), {"fold": str.lower}

    def cost(model, X, y):
        log.append(len(y))
        return -sum(COSTS[label] for label in y[model.predict(X) != y])

    def logged(model, X, y):
        log.append(names["fold"]("A"))
        calls[0] += 1
        return model.score(X, y)

    search(checkpoint=path, max_evals=5, scoring=logged).fit(*DATA).fit(*DATA)
    assert log
    path.unlink()
    model = search(checkpoint=path, max_evals=5, scoring=cost).fit(*DATA)
    monkeypatch.setitem(COSTS, 1, 5)
    with pytest.raises(ValueError, match="other values that its functions read"):
        model.fit(*DATA)


def test_other_data_is_refused(path):
    X, y = DATA
    table = pd.DataFrame(X).add_prefix("x").assign(kind=np.where(X[:, 0] > 0.5, "u", None))
    model = search(make_pipeline(TableEncoder(), SVC()), checkpoint=path, max_evals=20)
    model.fit(table, y).fit(table.copy(), list(y))
    for rows, labels, params in [
        (table.replace("u", "v"), y, {}),
        (table.assign(x0=X[:, 0] + 1e-9), y, {}),
        (table, y[::-1], {}),
        (table, y, {"sample_weight": 1 + y}),
    ]:
        with pytest.raises(ValueError, match="other data"):
            model.fit(rows, labels, **params)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda _: b"a,b\n1,2\n", "not one that swarmsvm wrote"),
        (lambda _: b"\xff" * 50, "not one that swarmsvm wrote"),
        (lambda whole: whole.replace(b"true", b"null", 1), "damaged in line 2"),
        (lambda _: _checkpoint._encode({"format": "swarmsvm checkpoint", "version": 9}), "newer"),
    ],
)
def test_a_foreign_or_damaged_file_is_left_alone(path, damage, message):
    model = search(checkpoint=path, max_evals=20).fit(*DATA)
    path.write_bytes(content := damage(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        model.fit(*DATA)
    assert path.read_bytes() == content


def released_search(path):
    """The search whose file is in `stored`, on data that no library generates."""
    X = (np.arange(120.0).reshape(40, 3) ** 2 % 17) / 16
    grid = {"C": [1, 8], "gamma": [0.5, 4.0]}
    return search(SVC(tol=1e-4), grid, optimizer="grid", checkpoint=path).fit(X, X[:, 0] > 0.5)


def test_a_released_checkpoint_opens(path, scored):
    shutil.copy(Path(__file__).parent / "stored" / "version-1.checkpoint", path)
    resumed = released_search(path)
    assert not scored
    assert_same_search(resumed, released_search(None))
