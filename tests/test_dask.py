"""Searches on a cluster of local processes."""

import os
import signal

import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from swarmsvm import SVC, SwarmSearchCV, TwinSVC
from tests.reference import noisy_data
from tests.test_search import assert_same_search

DATA = noisy_data(200, 6)


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings, silence_logs=50) as cluster, Client(cluster) as connected:
        yield connected


def search(estimator, space=None, **settings):
    return SwarmSearchCV(estimator, space, max_evals=80, patience=None, random_state=0, **settings)


def on_cluster(model):
    with parallel_config(backend="dask"):
        return model.fit(*DATA)


def plugins(dask_worker):
    return [name for name in dask_worker.plugins if name.startswith("swarmsvm")]


@pytest.mark.parametrize(
    ("settings", "evaluator"),
    [
        ({"estimator": make_pipeline(StandardScaler(), SVC()), "select_features": True}, "native"),
        ({"estimator": SVC(), "optimizer": "grid", "scoring": "precision"}, "native"),
        (
            {
                "estimator": TwinSVC(),
                "space": {"C1": [0.1, 1], "C2": [0.5, 2], "gamma": [1, 2, 3]},
                "optimizer": "grid",
            },
            "native",
        ),
        (
            {
                "estimator": SVC(),
                "space": {"C": [1, 5]},
                "scoring": lambda m, X, y: -m.C,
                "n_jobs": 1,
            },
            "python",
        ),
        ({"estimator": RidgeClassifier(), "space": {"alpha": [1, 9, 99]}, "n_jobs": 1}, "python"),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_the_result_is_the_local_one(client, settings, evaluator):
    remote, local = on_cluster(search(**settings)), search(**settings).fit(*DATA)
    assert (remote.backend_, remote.evaluator_, local.backend_) == ("dask", evaluator, "local")
    assert_same_search(remote, local)
    assert not any(client.run(plugins).values())


def test_the_data_is_sent_once_and_the_workers_do_the_work(client, tmp_path):
    def evaluators(dask_worker):
        return [id(dask_worker.plugins[name]._search or 0) for name in plugins(dask_worker)]

    seen = []
    on_cluster(
        search(
            SVC(),
            callback=lambda _: seen.append(client.run(evaluators)),
            checkpoint=tmp_path / "run",
        )
    )
    assert seen == [seen[0]] * 4
    assert [len(found) for found in seen[0].values()] == [1, 1]
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_searches_that_are_tasks_themselves_run_where_they_are(client):
    with parallel_config(backend="dask"):
        found = cross_validate(search(SVC(), cv=2), *DATA, cv=6, n_jobs=-1, return_estimator=True)
    assert [fitted.backend_ for fitted in found["estimator"]] == ["local"] * 6


def test_an_error_on_a_worker_comes_back(client):
    with pytest.raises(ValueError, match="C must be"):
        on_cluster(search(SVC(), {"C": [-1, 1]}, error_score="raise"))


def test_a_worker_that_dies_in_a_task_changes_nothing(client, tmp_path):
    armed, here = tmp_path / "armed", os.getpid()

    def scorer(model, X, y):
        if os.getpid() != here and armed.exists():
            try:
                armed.rename(armed.with_name("fired"))
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:  # The other worker was first.
                pass
        return float((model.predict(X) == y).mean())

    remote = on_cluster(
        search(SVC(), scoring=scorer, callback=lambda p: p.generation == 2 and armed.touch())
    )
    assert armed.with_name("fired").exists()
    assert_same_search(remote, search(SVC(), scoring=scorer).fit(*DATA))
