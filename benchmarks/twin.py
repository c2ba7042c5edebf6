"""The twin SVMs against NumPy with OSQP, against LinearSVC, and against published scores."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC

import swarmsvm
from benchmarks.harness import Row, Settings, peak_memory, race, timed
from benchmarks.twin_peer import PeerTwin
from swarmsvm import ProjectionTwinSVC, SwarmSearchCV, TwinSVC

FIT_SETS = (
    "australian",
    "pima",
    "german-numeric",
    "splice",
    "svmguide3",
    "svmguide1",
    "spambase",
    "phoneme",
)
MAX_ROWS = 4000
POWERS = [2.0**power for power in range(-8, 9)]
#: The best grid scores of LIBTwinSVM (linear) and LightTwinSVM (kernel not stated), by 5 folds.
PUBLISHED = {
    "australian": ("linear", 87.54),
    "bupa": ("linear", 69.86),
    "ionosphere": ("linear", 90.02),
    "wpbc": ("linear", 77.81),
    "pima": ("rbf", 78.91),
    "wdbc": ("rbf", 98.24),
}


def binary_sets(settings: Settings, own: tuple[str, ...]) -> Iterator[tuple[str, Any, Any]]:
    for name, X, y in settings.dense_sets(own):
        order = np.random.default_rng(0).permutation(len(y))
        yield name, X[order], (y[order] == y.max()).astype(int)


def fit(settings: Settings) -> Iterator[Row]:
    """One TwinSVC fit on up to 4,000 scaled rows, and its training accuracy, against the peer."""
    for name, raw, labels in binary_sets(settings, FIT_SETS):
        X, y = MinMaxScaler().fit_transform(raw[:MAX_ROWS]), labels[:MAX_ROWS]
        row: Row = {"set": name, "rows": len(y)}
        for kernel, gamma in (("rbf", 1 / (X.shape[1] * X.var())), ("linear", None)):
            models = TwinSVC(kernel=kernel), PeerTwin(gamma=gamma)
            fits = [partial(model.fit, X, y) for model in models]
            (seconds, _), (peer_seconds, _) = race(fits, settings.repeats, patience=5)
            row |= {
                f"{kernel} ms": 1000 * seconds,
                f"peer {kernel} ms": 1000 * peer_seconds,
                f"ratio {kernel}": peer_seconds / seconds,
                f"{kernel} gap in points": 100 * (models[0].score(X, y) - models[1].score(X, y)),
            }
        dense_seconds, _ = timed(PeerTwin(lifts=False).fit, X, y)
        yield row | {"ratio linear, to a dense dual": 1000 * dense_seconds / row["linear ms"]}


def large(settings: Settings) -> Iterator[Row]:
    """A linear fit on all rows against LinearSVC; an RBF fit on 100,000 in a process of its own."""
    for name, raw, y in binary_sets(settings, ("covtype",)):
        X = MinMaxScaler().fit_transform(raw)
        models = TwinSVC(kernel="linear"), ProjectionTwinSVC(kernel="linear"), LinearSVC()
        runs = race([partial(model.fit, X, y) for model in models], settings.repeats, patience=5)
        row: Row = {"set": name, "ratio": runs[2][0] / runs[0][0]}
        for label, (seconds, model) in zip(("twin", "projection", "peer"), runs, strict=True):
            row |= {f"{label} seconds": seconds, f"{label} %": 100 * model.score(X, y)}
        rows, new, labels, new_labels = train_test_split(
            X[:120_000], y[:120_000], test_size=1 / 6, random_state=0
        )
        seconds, megabytes, model = peak_memory(TwinSVC(), rows, labels)
        yield row | {
            "rbf seconds": seconds,
            "rbf %": 100 * model.score(new, new_labels),
            "rbf extra MB": megabytes,
        }


def _peer_fold(X: Any, y: Any, train: Any, test: Any, params: dict[str, float]) -> float:
    own = {name.rpartition("__")[2]: value for name, value in params.items()}
    scaled = MinMaxScaler().fit(X[train]).transform(X)
    model = PeerTwin(own["C1"], own["C2"], own["gamma"], projects=True)
    return model.fit(scaled[train], y[train]).score(scaled[test], y[test])


def search(settings: Settings) -> Iterator[Row]:
    """PTSVM searches with 10 folds, against a sample of their fits by a peer on each core."""
    cores = swarmsvm.available_threads()
    preset = partial(swarmsvm.papers.pso_ptsvm, random_state=0)
    grid = dict.fromkeys(preset().param_space, POWERS)
    searches = {
        "17 x 17 x 17 grid": preset().set_params(optimizer="grid", param_space=grid),
        "PSO": preset(),
        "PSO, continuous gamma": preset(snap_gamma=False),
    }
    for name, X, y in binary_sets(settings, ("australian",)):
        for title, model in searches.items():
            model.set_params(verbose=-1, max_evals=min(500, settings.candidates))
            [(seconds, _)] = race([partial(model.fit, X, y)], settings.repeats)
            results, splits = model.cv_results_, list(model.cv.split(X, y))
            sample = np.random.default_rng(0).choice(len(results["params"]), 3 * settings.sample)
            timings = Parallel(cores, batch_size=1)(
                delayed(timed)(_peer_fold, X, y, *splits[i % 10], results["params"][i])
                for i in sample
            )
            peer_seconds, peer_scores = np.transpose(timings)
            fits = 10 * len(results["params"])
            total = peer_seconds.mean() * fits / cores
            in_turn = [
                timed(_peer_fold, X, y, *splits[i % 10], results["params"][i])[0]
                for i in sample[: settings.sample]
            ]
            gaps = peer_scores - [results[f"split{i % 10}_test_score"][i] for i in sample]
            yield {
                "set": f"{name}, {title}",
                "seconds": seconds,
                "peer seconds": total,
                "ratio": total / seconds,
                "ratio to a plain loop": np.mean(in_turn) * fits / seconds,
                "search score": model.best_score_,
                "mean score difference": float(np.nanmean(np.abs(gaps))),
            }


def published(settings: Settings) -> Iterator[Row]:
    """The best 5-fold score of a TwinSVC grid on scaled data, over five draws of the folds."""
    for name, raw, y in binary_sets(settings, tuple(PUBLISHED)):
        kernel, score = PUBLISHED.get(name, ("linear", np.nan))
        grid = {"C1": POWERS[3:-3], "C2": POWERS[3:-3]} | (
            {"gamma": POWERS[:11]} if kernel == "rbf" else {}
        )
        row: Row = {"set": name, "kernel": kernel, "published": score}
        for title, ridges in (("default", [0.125]), ("tuned", [2.0**-12, 2.0**-7, 0.125, 2.0])):
            scores = [
                SwarmSearchCV(
                    TwinSVC(kernel=kernel),
                    grid | {"ridge": ridges},
                    optimizer="grid",
                    cv=StratifiedKFold(5, shuffle=True, random_state=seed),
                    verbose=-1,
                )
                .fit(MinMaxScaler().fit_transform(raw), y)
                .best_score_
                for seed in range(5)
            ]
            row |= {
                f"{title} ridge %": 100 * float(np.mean(scores)),
                f"{title}, best draw": 100 * max(scores),
            }
        yield row


SUITES = {"twin-fit": fit, "twin-large": large, "twin-search": search, "twin-published": published}
