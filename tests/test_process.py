"""Threads, signals, forks and memory, each in a process of its own."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import swarmsvm
from tests.reference import noisy_data

PRELUDE = """
import numpy as np, swarmsvm
from swarmsvm import SVC, SwarmSearchCV
def noise(rows, columns=8):
    rng = np.random.default_rng(0)
    return rng.random((rows, columns)), rng.integers(0, 2, rows)
"""


def command(code):
    return [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]


def run(code, **environment):
    done = subprocess.run(
        command(code),
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(
    "call",
    [
        "SVC(C=1e4, gamma=3).fit(*noise(400_000))",
        "swarmsvm.TwinSVC(n_basis=6000, gamma=30).fit(*noise(40_000))",
        "swarmsvm.FalkSVC(C=1e4, n_neighbors=20_000).fit(*noise(400_000))",
        "SwarmSearchCV(SVC(), max_evals=10**6, patience=None).fit(*noise(20_000))",
    ],
)
def test_ctrl_c_stops_work_that_would_take_hours(call):
    code = f"""
    import os, signal, threading
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, (os.getpid(), {int(signal.SIGINT)})).start()
    try:
        {call}
    except KeyboardInterrupt:
        print("interrupted", SVC().fit([[0], [1]], [0, 1]).predict([[1]])[0])
    """
    assert run(code) == ["interrupted", "1"]


def test_fit_in_a_forked_child():
    code = """
    import multiprocessing
    def job(_):
        search = SwarmSearchCV(SVC(), max_evals=20, n_jobs=2, random_state=0)
        return search.fit(*noise(200)).best_score_
    expected = job(0)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map(job, range(2)) == [expected] * 2)
    """
    assert run(code) == ["True"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_default_threads_follow_the_limits():
    code = """
    import os, threadpoolctl
    with threadpoolctl.threadpool_limits(1):
        print(swarmsvm.available_threads())
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print(swarmsvm.available_threads())
    """
    assert run(code) == ["1", "1"]
    assert run("print(swarmsvm.available_threads())", OMP_NUM_THREADS="1") == ["1"]


def test_vector_level_override():
    assert run("print(swarmsvm.vector_level())", SWARMSVM_VECTOR_LEVEL="baseline") == ["baseline"]
    with pytest.raises(ValueError, match=r"one of baseline.*got 'mmx'"):
        swarmsvm.set_vector_level("mmx")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_search_keeps_to_its_memory_budget():
    # One kernel matrix would take 576 MB.
    code = """
    def peak():
        return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
    X, y = noise(12_000, 24)
    before = peak()
    search = SwarmSearchCV(SVC(), {"C": [0.1, 1]}, optimizer="grid", cv=2, refit=False)
    search.set_params(n_jobs=4, max_memory=300).fit(X, y)
    print(peak() - before)
    """
    assert float(run(code)[0]) < 300


def test_more_than_2_to_the_31_kernel_entries():
    X, y = noisy_data(50_000, 20)
    y = X[:, 0] > 0.5
    assert swarmsvm.SVC(cache_size=12_000).fit(X, y).score(X[:2000], y[:2000]) > 0.99


def test_concurrent_calls():
    X, y = noisy_data(1500, 6, 3)
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: swarmsvm.SVC().fit(X, y).decision_function(X), range(8))
    for other in others:
        assert_array_equal(other, first)


def test_threads_share_models_while_others_fit_with_more_threads_than_cores():
    X, y = noisy_data(600, 6, 3)
    models = [
        swarmsvm.SVC(probability=True, random_state=0),
        swarmsvm.TwinSVC(),
        swarmsvm.FalkSVC(n_neighbors=100),
        swarmsvm.WeightedNB(random_state=0),
        swarmsvm.SwarmSearchCV(swarmsvm.SVC(), select_features=True, max_evals=20, random_state=0),
    ]

    def answers(model):
        own = clone(model).set_params(n_jobs=4 * os.cpu_count()).fit(X, y)
        return own.predict(X), model.predict(X)

    expected = [model.set_params(n_jobs=1).fit(X, y).predict(X) for model in models]
    with ThreadPoolExecutor(6) as pool:
        for k, found in enumerate(pool.map(answers, models * 3)):
            assert_array_equal(found, [expected[k % len(models)]] * 2)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_thousand_fits_leak_nothing():
    code = """
    import gc, sys
    X, y = noise(150)
    models = [SVC(probability=True), swarmsvm.NuSVR(), swarmsvm.TwinSVC(), swarmsvm.FalkSVC(),
              swarmsvm.WeightedNB(max_evals=20, n_runs=1)]
    def work(rounds):
        for model in models * rounds:
            model.fit(X, y).predict(X)
        for _ in range(rounds // 10):
            SwarmSearchCV(SVC(), max_evals=2, cv=2).fit(X, y)
        gc.collect()
        return int(open("/proc/self/statm").read().split()[1]) * 4, sys.getrefcount(X)
    before, after = work(50), work(200)
    print(after[0] - before[0], after[1] - before[1])
    """
    kilobytes, references = map(int, run(code))
    assert kilobytes < 2000  # One model is about 15.
    assert references == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_under_a_memory_cap_large_work_is_refused_and_small_work_runs():
    code = """
    import re, resource
    X, y = noise(30_000)
    SVC().fit(X[:3000], y[:3000])
    used = int(open("/proc/self/statm").read().split()[0]) * 4096
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**29, resource.RLIM_INFINITY))
    jobs = [
        (swarmsvm.TwinSVC(n_basis=8000), y),
        (SVC(), np.arange(30_000) // 3),
        (swarmsvm.FalkSVC(), np.arange(30_000) // 3),
        (SwarmSearchCV(swarmsvm.TwinSVC(n_basis=8000), max_memory=10**6, cv=2), y),
    ]
    for model, labels in jobs:
        try:
            model.fit(X, labels)
        except MemoryError as error:
            print(bool(re.search("needs about [0-9]+ MB", str(error))))
    print(SVC(cache_size=10**5).fit(X[:8000], y[:8000]).fit_status_)
    """
    assert run(code) == ["True"] * 4 + ["0"]


@pytest.mark.parametrize(("given", "spins"), [({}, "4000"), ({"GOMP_SPINCOUNT": "7"}, "7")])
def test_idle_threads_spin_briefly_unless_the_user_decides(given, spins):
    own = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    done = subprocess.run(
        [sys.executable, "-c", "import os, swarmsvm; print(os.getenv('GOMP_SPINCOUNT'))"],
        env=own | given | {"OMP_DISPLAY_ENV": "verbose"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.strip() == str(given.get("GOMP_SPINCOUNT"))
    if "GOMP_SPINCOUNT" not in done.stderr:
        pytest.skip("This build has another OpenMP runtime, or none.")
    assert f"GOMP_SPINCOUNT = '{spins}'" in done.stderr
