"""Every estimator on every shape, against the quickest of its peers."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import KFold

import swarmsvm
from benchmarks import charts
from benchmarks.contests import CONTESTS, Contest, Maker
from benchmarks.harness import Row, Settings, timed
from benchmarks.shapes import SHAPES, Shape

#: A peer's step is stopped a second after it took this many times ours, or this many seconds more.
#: Its ratio is then a bound.
_PATIENCE, _MOST_EXTRA = 5, 20
#: If no peer's fit ends by then, each gets this many seconds, so that its later steps are timed.
#: So does LIBLINEAR in any case, as its later steps are the quickest.
_SECOND_TRY = 25
_STEPS = ("fit", "save", "load", "first", "predict", "search")
_GRID = [(C, factor) for C in (0.5, 1.0, 2.0) for factor in (0.5, 1.0)]
_FOLDS = KFold(3, shuffle=True, random_state=0)


def _pickle_safely(model: Any, path: Path) -> None:
    """The work of an atomic save."""
    with open(f"{path}.new", "wb") as file:
        pickle.dump(model, file, pickle.HIGHEST_PROTOCOL)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)


def _unpickle(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def _peer_search(make: Maker, X: Any, y: Any, gamma: float, jobs: int) -> None:
    def fold(C: float, factor: float, train: Any, test: Any) -> None:
        make(C, factor * gamma).fit(X[train], y[train]).predict(X[test])

    work = (delayed(fold)(*point, *split) for point in _GRID for split in _FOLDS.split(y))
    Parallel(jobs, prefer="threads")(work)


def _our_search(contest: Contest, X: Any, y: Any, gamma: float) -> None:
    values = sorted({C for C, _ in _GRID}), sorted({gamma * factor for _, factor in _GRID})
    space = dict(zip(contest.searched, values, strict=True))
    options: Row = {"optimizer": "grid", "cv": _FOLDS, "refit": False, "verbose": -1}
    swarmsvm.SwarmSearchCV(contest.ours(1, gamma), space, **options).fit(X, y)


def _gamma(X: Any) -> float:
    """What "scale" gives."""
    squares = X.power(2) if hasattr(X, "power") else np.square(X, dtype=np.float64)
    return float(1 / (X.shape[1] * (squares.mean() - X.mean() ** 2)))


def _steps(name: str, side: str, folder: Path) -> dict[str, Callable[[], Any]]:
    contest, (X, queries, y, _, targets) = CONTESTS[name], _unpickle(folder / "data")
    y, gamma, path = targets if contest.regresses else y, _gamma(X), folder / "model"
    if side == "oneDAL":
        X, queries = X.astype(np.float32), queries.astype(np.float32)
    make = contest.ours if side == "ours" else contest.peers[side]
    model = make(1, gamma)
    steps: dict[str, Callable[[], Any]] = {"fit": partial(model.fit, X, y)}
    if contest.tunes_itself:
        return {"search": steps["fit"]}
    if name != "TableEncoder":
        steps["save"] = partial(swarmsvm.save if side == "ours" else _pickle_safely, model, path)
        steps["load"] = partial(swarmsvm.load if side == "ours" else _unpickle, path)
        steps["first"] = lambda: steps["load"]().predict(queries[:1])
    steps["predict"] = partial(getattr(model, "predict", None) or model.transform, queries)
    if contest.searched and len(y) <= 20_000:
        jobs = -1 if side in ("LIBSVM", "OSQP") else 1  # The others use every core themselves.
        ours = partial(_our_search, contest, X, y, gamma)
        steps["search"] = ours if side == "ours" else partial(_peer_search, make, X, y, gamma, jobs)
    return steps


def _time_steps(name: str, side: str, folder: Path, limits: Row, pipe: Any) -> None:
    """Sends the least time of up to five runs, for each step with a limit. The timer kills."""
    for step, action in _steps(name, side, folder).items():
        if step not in limits:
            continue
        pipe.send((step, None))
        seconds: list[float] = []
        while len(seconds) < 5 and sum(seconds) < 0.5:
            signal.setitimer(signal.ITIMER_REAL, limits[step])
            seconds.append(timed(action)[0])
        signal.setitimer(signal.ITIMER_REAL, 0)
        pipe.send((step, min(seconds)))


def _measure(name: str, side: str, folder: Path, limits: Row) -> dict[str, float | None]:
    """In a process of its own. A step that was stopped has None, and one that failed is absent."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "sklearnex.svm"])
    results, pipe = context.Pipe(duplex=False)
    process = context.Process(target=_time_steps, args=(name, side, folder, limits, pipe))
    process.start()
    process.join()
    found = dict(results.recv() for _ in iter(results.poll, False))
    was_stopped = process.exitcode == -signal.SIGALRM
    if "search" in limits and "search" not in found and len(limits) > 1 and was_stopped:
        found |= _measure(name, side, folder, {"search": limits["search"]})
    return {step: s for step, s in found.items() if s is not None or was_stopped}


def _in_cpp(program: Path, name: str, shape: Shape, folder: Path) -> dict[str, float]:
    X, queries, y, _, targets = _unpickle(folder / "data")
    arrays = {"labels": y.astype(np.uint32), "targets": targets}
    for part, rows in (("train", X), ("test", queries)):
        arrays[f"{part}.values"] = (rows.data if shape.filled else rows).astype(np.float64)
        arrays[f"{part}.starts"] = rows.indptr.astype(np.int64) if shape.filled else np.empty(0)
        arrays[f"{part}.indices"] = rows.indices if shape.filled else np.empty(0)
    for file, array in arrays.items():
        array.tofile(folder / file)
    command = [str(program), name, str(folder), str(shape.features), repr(_gamma(X))]
    lines = subprocess.check_output(command, text=True).splitlines()
    return {step: float(seconds) for step, seconds in map(str.split, lines)}


def _contest_rows(name: str, shape: Shape, folder: Path, settings: Settings) -> Iterator[Row]:
    unlimited = _measure(name, "ours", folder, dict.fromkeys(_STEPS, 0))
    ours = {step: seconds for step, seconds in unlimited.items() if seconds is not None}
    limits = {
        step: 1 + min(_PATIENCE * seconds, seconds + _MOST_EXTRA) for step, seconds in ours.items()
    }
    peers = {peer: _measure(name, peer, folder, limits) for peer in CONTESTS[name].peers}
    has_finished = any(found.get("fit") for found in peers.values())
    for peer, found in peers.items():
        if "fit" in ours and not found.get("fit") and (not has_finished or peer == "LIBLINEAR"):
            again = {step: limit for step, limit in limits.items() if step != "search"}
            limits["fit"] = again["fit"] = max(limits["fit"], _SECOND_TRY)
            found.update(_measure(name, peer, folder, again))
    in_cpp = _in_cpp(settings.cpp, name, shape, folder) if settings.cpp else {}
    for step, seconds in ours.items():
        times = [(found[step] or limits[step], p) for p, found in peers.items() if step in found]
        best, peer = min(times, default=(np.nan, "none finished"))
        yield {
            "set": str(shape),
            "estimator": name,
            "step": step,
            "seconds": seconds,
            "in C++": in_cpp.get(step, ""),
            "peer": peer + ", stopped" * (best == limits[step]),
            "ratio": best / seconds,
        }


def sweep(settings: Settings) -> Iterator[Row]:
    """Seconds to fit, predict, save, load, load and predict a first row, and search."""
    asked, rows = set(settings.sets or ()), []  # Shapes or estimators.
    for shape in (s for key, s in SHAPES.items() if key in (asked & set(SHAPES) or SHAPES)):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "data").write_bytes(pickle.dumps(shape.make()))
            for name, contest in CONTESTS.items():
                if name in (asked & set(CONTESTS) or CONTESTS) and contest.takes(shape):
                    rows += (new := list(_contest_rows(name, shape, Path(folder), settings)))
                    yield from new
    if settings.charts:
        charts.ratios(rows, settings.charts / "sweep.png")


SUITES = {"sweep": sweep}
