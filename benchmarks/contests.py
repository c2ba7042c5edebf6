"""Each estimator, and the peers that do its work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from sklearn import svm
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import swarmsvm
from benchmarks.bayes_peer import PeerWeightedNB
from benchmarks.falk_peer import PeerFalk, PeerFalkCV
from benchmarks.harness import Row
from benchmarks.shapes import Shape
from benchmarks.twin_peer import PeerTwinVoting

#: Makes a model from C and gamma.
Maker = Callable[[float, float], Any]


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
    #: Then its fit counts as a search, and its other steps are those of another contest.
    tunes_itself: bool = False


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
    "FalkSVCCV": Contest(
        partial(_fixed, swarmsvm.FalkSVCCV()), {"scikit-learn": PeerFalkCV}, tunes_itself=True
    ),
    "WeightedNB swarm": Contest(
        partial(_fixed, swarmsvm.WeightedNB(random_state=0)),
        {"NiaPy": partial(_fixed, PeerWeightedNB())},
        takes=lambda shape: not shape.filled,
        tunes_itself=True,
    ),
    "TableEncoder": _dense_only(
        swarmsvm.TableEncoder(), make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    ),
}
