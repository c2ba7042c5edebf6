"""SwarmSearchCV against scikit-learn and NiaPy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config
from sklearn import svm
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import swarmsvm
from benchmarks.harness import Row, Settings, race, timed

SMALL_SETS = ("australian", "german-numeric", "ionosphere", "sonar", "vehicle", "wdbc")
SETS = (*SMALL_SETS, "phoneme", "svmguide1")
TEN_FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)
GRID = {"C": 2.0 ** np.arange(-5, 16, 2), "gamma": 2.0 ** np.arange(-15, 4, 2)}


def free_mask_search(
    X: Any, y: Any, candidates: int, n_jobs: int | None = None
) -> swarmsvm.SwarmSearchCV:
    search = swarmsvm.papers.ba_svm(random_state=0)
    search.set_params(cv=TEN_FOLDS, max_evals=candidates, patience=None, n_jobs=n_jobs, verbose=-1)
    return search.fit(X, y)


def peer_score(
    X: Any, y: Any, C: float, gamma: float, cv: Any = TEN_FOLDS, n_jobs: int | None = None
) -> float:
    model = make_pipeline(MinMaxScaler(), svm.SVC(C=C, gamma=gamma, cache_size=2000))
    return float(cross_val_score(model, X, y, cv=cv, n_jobs=n_jobs).mean())


def free_mask(settings: Settings) -> Iterator[Row]:
    """A bat search with 10 folds, against the same candidates through cross_val_score."""
    cores = swarmsvm.available_threads()
    for name, X, y in settings.dense_sets(SETS):
        [(seconds, search)] = race(
            [partial(free_mask_search, X, y, settings.candidates)], settings.repeats
        )
        results = search.cv_results_
        sample = np.random.default_rng(0).permutation(settings.candidates)[: settings.sample]
        splits = list(TEN_FOLDS.split(X, y))
        # On a large set one candidate can take the peer many minutes, so it runs one fold of each.
        folds = [[i % 10] if len(y) > 2000 else list(range(10)) for i in sample]
        # A process per core: the peer pays nothing for dispatch or for uneven load.
        timings = Parallel(cores, batch_size=1)(
            delayed(timed)(
                peer_score,
                X[:, results["support"][i]],
                y,
                results["param_svc__C"][i],
                results["param_svc__gamma"][i],
                [splits[fold] for fold in own],
            )
            for i, own in zip(sample, folds, strict=True)
        )
        peer_seconds, peer_scores = np.transpose(timings)
        total = peer_seconds.mean() * 10 / len(folds[0]) * settings.candidates / cores
        scores = [
            np.mean([results[f"split{fold}_test_score"][i] for fold in own])
            for i, own in zip(sample, folds, strict=True)
        ]
        yield {
            "set": name,
            "seconds": seconds,
            "peer seconds": total,
            "ratio": total / seconds,
            "abandoned %": 100 * float(results["abandoned"].mean()),
            "largest score difference": float(np.nanmax(np.abs(peer_scores - scores), initial=0)),
        }


def grid(settings: Settings) -> Iterator[Row]:
    """An 11 x 10 grid with 5 folds on min-max scaled data, against GridSearchCV."""
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    ours = swarmsvm.SwarmSearchCV(swarmsvm.SVC(), GRID, optimizer="grid", cv=folds, verbose=-1)
    peer = GridSearchCV(svm.SVC(cache_size=2000), GRID, cv=folds, n_jobs=-1)
    peer.fit(np.arange(20.0)[:, None], np.arange(20) % 2)  # Starts its processes.
    for name, raw, y in settings.dense_sets(SETS):
        X = MinMaxScaler().fit_transform(raw)
        (seconds, _), (peer_seconds, _) = race(
            [partial(ours.fit, X, y), partial(peer.fit, X, y)], settings.repeats
        )
        differences = ours.cv_results_["mean_test_score"] - peer.cv_results_["mean_test_score"]
        yield {
            "set": name,
            "seconds": seconds,
            "peer seconds": peer_seconds,
            "ratio": peer_seconds / seconds,
            "best score": ours.best_score_,
            "peer best score": float(peer.best_score_),
            "largest score difference": float(np.abs(differences).max()),
        }


def cores(settings: Settings) -> Iterator[Row]:
    """The free-mask search on each number of threads, against one."""
    counts = range(1, swarmsvm.available_threads() + 1)
    for name, X, y in settings.dense_sets(SETS):
        runs = race(
            [partial(free_mask_search, X, y, settings.candidates, count) for count in counts],
            settings.repeats,
        )
        seconds = [elapsed for elapsed, _ in runs]
        ratios = {f"ratio on {count}": seconds[0] / seconds[count - 1] for count in counts[1:]}
        yield {"set": name, "seconds on 1": seconds[0], **ratios}


def niapy_search(X: Any, y: Any, candidates: int) -> float:
    """Return the best fitness. A bit is set where its coordinate is above 1/2."""
    from niapy.algorithms.basic import BatAlgorithm  # noqa: PLC0415 - only this suite needs it
    from niapy.problems import Problem  # noqa: PLC0415
    from niapy.task import Task  # noqa: PLC0415

    class Fitness(Problem):
        def _evaluate(self, x: Any) -> float:
            mask = x[2:] > 0.5
            if not mask.any():
                return 0.0
            score = peer_score(X[:, mask], y, 10 ** (6 * x[0] - 2), 10 ** (5 * x[1] - 2), n_jobs=-1)
            return -(0.8 * score + 0.2 * (1 - float(mask.mean())))

    task = Task(Fitness(X.shape[1] + 2, 0.0, 1.0), max_evals=candidates)
    return -float(BatAlgorithm(population_size=20, seed=0).run(task)[1])


def niapy(settings: Settings) -> Iterator[Row]:
    """The free-mask search, against as many candidates of NiaPy's bats over scikit-learn."""
    for name, X, y in settings.dense_sets(SMALL_SETS):
        (seconds, search), (peer_seconds, peer_fitness) = race(
            [
                partial(free_mask_search, X, y, settings.candidates),
                partial(niapy_search, X, y, settings.candidates),
            ],
            settings.repeats,
        )
        yield {
            "set": name,
            "seconds": seconds,
            "peer seconds": peer_seconds,
            "ratio": peer_seconds / seconds,
            "fitness": float(search.history_["best_fitness"][-1]),
            "peer fitness": peer_fitness,
        }


def dask(settings: Settings) -> Iterator[Row]:
    """400 candidates on a cluster of one local process for each core, against as many threads."""
    from distributed import Client  # noqa: PLC0415 - only this suite needs it

    model = make_pipeline(MinMaxScaler(), swarmsvm.SVC())
    search = swarmsvm.SwarmSearchCV(
        model, cv=5, max_evals=400, patience=None, verbose=-1, random_state=0
    )
    workers = {"n_workers": swarmsvm.available_threads(), "threads_per_worker": 1}
    with Client(**workers, dashboard_address=None):

        def generations(backend: str, X: Any, y: Any) -> Any:
            with parallel_config(backend=backend):
                return np.diff(search.fit(X, y).history_["seconds"])

        for name, X, y in settings.dense_sets(("wine", "wdbc", "german-numeric", "svmguide1")):
            runs = race(
                [partial(generations, backend, X, y) for backend in ("loky", "dask")],
                settings.repeats,
            )
            (seconds, here), (cluster_seconds, there) = runs
            yield {
                "set": name,
                "seconds": seconds,
                "cluster seconds": cluster_seconds,
                "ms per generation": 1000 * here.mean(),
                "extra ms per generation": 1000 * (there - here).mean(),
            }


SUITES = {"free-mask": free_mask, "grid": grid, "cores": cores, "niapy": niapy, "dask": dask}
