"""Every estimator on every shape, against the quickest of its peers."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn import svm
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import swarmsvm
from benchmarks import charts
from benchmarks.falk_peer import PeerFalk
from benchmarks.harness import Row, Settings, timed
from benchmarks.shapes import SHAPES, Shape
from benchmarks.twin_peer import PeerTwinVoting

#: Makes a model from C and gamma.
Maker = Callable[[float, float], Any]
#: A peer's step is stopped after this many times ours, and a second. Its ratio is then a bound.
_PATIENCE = 5
_GRID = [(C, factor) for C in (0.5, 1.0, 2.0) for factor in (0.5, 1.0)]
_FOLDS = KFold(3, shuffle=True, random_state=0)


def _machine(module: str, name: str, fixed: Row, C: float, gamma: float) -> Any:
    own = {"nu": 0.2 / C} if name in ("NuSVC", "OneClassSVM") else {"C": C}
    return getattr(import_module(module), name)(gamma=gamma, cache_size=2000, **own, **fixed)


def _twin(name: str, kernel: str, C: float, gamma: float) -> Any:
    return getattr(swarmsvm, name)(kernel=kernel, C1=C, gamma=gamma)


def _peer_twin(name: str, kernel: str, C: float, gamma: float) -> Any:
    return PeerTwinVoting(C, gamma if kernel == "rbf" else None, name != "TwinSVC")


def _falk(C: float, gamma: float) -> Any:
    return swarmsvm.FalkSVC(C=C, gamma=gamma)


def _liblinear(C: float, gamma: float) -> Any:
    return svm.LinearSVC(C=C, loss="hinge")


def _fixed(model: Any, C: float, gamma: float) -> Any:
    return model


@dataclass(frozen=True)
class Contest:
    ours: Maker
    peers: dict[str, Maker]
    #: What a search sets from C and gamma; nothing, where none is timed.
    searched: tuple[str, ...] = ()
    takes: Callable[[Shape], bool] = field(default=lambda shape: True)
    regresses: bool = False


def _smo(name: str, most_rows: int, **fixed: Any) -> Contest:
    modules = {"LIBSVM": "sklearn.svm"}
    if find_spec("sklearnex") and name != "OneClassSVM":
        modules["oneDAL"] = "sklearnex.svm"
    peers: dict[str, Maker] = {k: partial(_machine, m, name, fixed) for k, m in modules.items()}
    if fixed.get("kernel") == "linear":
        peers["LIBLINEAR"] = _liblinear
    searched = ("C", "gamma") if name in ("SVC", "SVR") and not fixed else ()
    ours = partial(_machine, "swarmsvm", name, fixed)
    return Contest(ours, peers, searched, lambda shape: shape.rows <= most_rows, "SVR" in name)


def _twins(name: str, kernel: str, most_rows: int) -> Contest:
    peers: dict[str, Maker] = {"OSQP": partial(_peer_twin, name, kernel)}
    searched = ("C1", "gamma") if (name, kernel) == ("TwinSVC", "rbf") else ()
    return Contest(partial(_twin, name, kernel), peers, searched, lambda s: s.rows <= most_rows)


def _dense_only(ours: Any, peer: Any) -> Contest:
    peers: dict[str, Maker] = {"scikit-learn": partial(_fixed, peer)}
    return Contest(partial(_fixed, ours), peers, takes=lambda shape: not shape.filled)


CONTESTS = {
    "SVC": _smo("SVC", 10**6),
    "SVC linear": _smo("SVC", 20_000, kernel="linear"),
    "NuSVC": _smo("NuSVC", 20_000),
    "SVR": _smo("SVR", 20_000),
    "NuSVR": _smo("NuSVR", 20_000),
    "OneClassSVM": _smo("OneClassSVM", 20_000),
    "TwinSVC": _twins("TwinSVC", "rbf", 5000),
    "TwinSVC linear": _twins("TwinSVC", "linear", 10**6),
    "ProjectionTwinSVC": _twins("ProjectionTwinSVC", "rbf", 5000),
    "FalkSVC": Contest(_falk, {"scikit-learn": PeerFalk}, ("C", "gamma")),
    "WeightedNB": _dense_only(swarmsvm.WeightedNB(weights="uniform"), GaussianNB()),
    "TableEncoder": _dense_only(
        swarmsvm.TableEncoder(), make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    ),
}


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
    steps: dict[str, Callable[[], Any]] = {
        "fit": partial(model.fit, X, y),
        "predict": partial(getattr(model, "predict", None) or model.transform, queries),
    }
    if name != "TableEncoder":
        steps["save"] = partial(swarmsvm.save if side == "ours" else _pickle_safely, model, path)
        steps["load"] = partial(swarmsvm.load if side == "ours" else _unpickle, path)
        steps["first"] = lambda: steps["load"]().predict(queries[:1])
    if contest.searched and len(y) <= 20_000:
        jobs = -1 if side in ("LIBSVM", "OSQP") else 1  # The others use every core themselves.
        ours = partial(_our_search, contest, X, y, gamma)
        steps["search"] = ours if side == "ours" else partial(_peer_search, make, X, y, gamma, jobs)
    return steps


def _time_steps(name: str, side: str, folder: Path, limits: Row, pipe: Any) -> None:
    """Sends each step's least time of up to five runs. The timer ends the process."""
    for step, action in _steps(name, side, folder).items():
        pipe.send((step, None))
        seconds: list[float] = []
        while len(seconds) < 5 and sum(seconds) < 0.5:
            signal.setitimer(signal.ITIMER_REAL, limits.get(step, 0))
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
    ours = {step: s for step, s in _measure(name, "ours", folder, {}).items() if s is not None}
    limits = {step: 1 + _PATIENCE * seconds for step, seconds in ours.items()}
    peers = {peer: _measure(name, peer, folder, limits) for peer in CONTESTS[name].peers}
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
