"""Single fits and predictions, against LIBSVM (through scikit-learn) and oneDAL."""

import multiprocessing
import signal
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import svm
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

import swarmsvm
from benchmarks.harness import Row, Settings, peak_memory, race

MILD_AND_LARGE_C = (1.0, 100.0)
CACHE_SIZE = 2000


@dataclass(frozen=True)
class Case:
    """Features are standardised, or divided by their largest value if they are counts or pixels."""

    source: str
    scaler: Any = StandardScaler
    is_sparse: bool = False
    rows: int | None = None
    machine: str = "SVC"
    kernels: tuple[str, ...] = ("rbf",)

    def split(self, settings: Settings) -> list[Any]:
        """Return 80% of the rows to fit and 20% to predict, shuffled."""
        X, y = settings.load(self.source)
        chosen = np.random.default_rng(0).permutation(len(y))[: self.rows]
        X, y = X[chosen], y[chosen]
        if sparse.issparse(X) and not self.is_sparse:
            X = X.toarray()
        if self.scaler is not None:
            X = self.scaler().fit_transform(X)
        if self.is_sparse:
            X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        if self.machine == "SVR":
            y = (y - y.mean()) / y.std()
        parts: list[Any] = train_test_split(X, y, test_size=0.2, shuffle=False)
        return parts


ALL_KERNELS = ("rbf", "linear", "poly")
CASES = {
    "wdbc": Case("wdbc"),
    "phoneme": Case("phoneme", kernels=ALL_KERNELS),
    "magic": Case("magic"),
    "letter": Case("letter"),
    "shuttle": Case("shuttle"),
    "usps": Case("usps", None, kernels=ALL_KERNELS),
    "mnist-5k": Case("mnist-5k", MaxAbsScaler),
    "a9a": Case("a9a", None),
    "a9a-sparse": Case("a9a", None, is_sparse=True),
    "w8a": Case("w8a", None, is_sparse=True),
    "ijcnn1": Case("ijcnn1", None, kernels=ALL_KERNELS),
    "cod-rna": Case("cod-rna"),
    "covtype": Case("covtype", MinMaxScaler, rows=50_000),
    "pcmac": Case("pcmac", MaxAbsScaler, is_sparse=True),
    "sector": Case("sector", None, is_sparse=True),
    "cpusmall": Case("cpusmall", machine="SVR"),
    "california-housing": Case("california-housing", machine="SVR"),
}


def cases(settings: Settings, names: tuple[str, ...] = tuple(CASES)) -> Iterator[tuple[str, Case]]:
    for name in settings.names(names):
        yield name, CASES.get(name, Case(name))


def _time_model(model: Any, data: list[Any], repeats: int, limit: float = 0) -> Row:
    """A fit that takes longer than a positive `limit` ends the process."""
    X, X_test, y, y_test = data

    def fit() -> None:
        signal.setitimer(signal.ITIMER_REAL, limit)
        model.fit(X, y)
        signal.setitimer(signal.ITIMER_REAL, 0)

    [(fit_seconds, _)] = race([fit], repeats, patience=4)
    [(predict_seconds, found)] = race([partial(model.predict, X_test)], repeats, patience=2)
    score = accuracy_score if is_classifier(model) else r2_score
    return {"fit": fit_seconds, "predict": predict_seconds, "score": score(y_test, found)}


def _time_peers(machine: str, params: Row, data: list[Any], repeats: int) -> dict[str, Row]:
    """LIBSVM is given up once it is sure to be the slower at fitting."""
    peers, limit = {}, 0.0
    if find_spec("sklearnex"):
        from sklearnex import svm as onedal  # noqa: PLC0415 - it exists only on x86

        single = [*(X.astype(np.float32) for X in data[:2]), *data[2:]]
        peers["oneDAL"] = _time_model(getattr(onedal, machine)(**params), single, repeats)
        limit = 1 + peers["oneDAL"]["fit"]
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool,
        suppress(BrokenProcessPool),
    ):
        model = getattr(svm, machine)(**params)
        peers["LIBSVM"] = pool.submit(_time_model, model, data, repeats, limit).result()
    return peers


def fit_and_predict(settings: Settings) -> Iterator[Row]:
    """Seconds to fit 80% of a set and predict the rest, against the faster of LIBSVM and oneDAL."""
    for name, case in cases(settings):
        data = case.split(settings)
        for kernel in case.kernels:
            for C in MILD_AND_LARGE_C:
                params = {"kernel": kernel, "C": C, "cache_size": CACHE_SIZE}
                model = getattr(swarmsvm, case.machine)(**params)
                ours = _time_model(model, data, settings.repeats)
                peers = _time_peers(case.machine, params, data, settings.repeats)
                row: Row = {"set": name, "kernel": kernel, "C": C}
                for step in ("fit", "predict"):
                    seconds, peer = min((found[step], peer) for peer, found in peers.items())
                    row |= {
                        step: ours[step],
                        f"{step} peer": peer,
                        f"ratio {step}": seconds / ours[step],
                    }
                yield row | {"score": ours["score"], "peer score": peers[row["fit peer"]]["score"]}


def _microseconds(action: Callable[[], Any]) -> float:
    return 1e6 * min(timeit.repeat(action, number=100)) / 100


def one_row(settings: Settings) -> Iterator[Row]:
    """Microseconds to predict one row from Python, against scikit-learn."""
    for name, case in cases(
        settings, ("wdbc", "phoneme", "magic", "letter", "usps", "pcmac", "cpusmall")
    ):
        X, X_test, y, _ = case.split(settings)
        models = [getattr(module, case.machine)().fit(X, y) for module in (swarmsvm, svm)]
        ours, peer = (_microseconds(partial(model.predict, X_test[:1])) for model in models)
        yield {"set": name, "microseconds": ours, "peer microseconds": peer, "ratio": peer / ours}


def kernel_pass(settings: Settings) -> Iterator[Row]:
    """GFLOP/s of RBF prediction, at 2 per feature and pair of rows, against a float32 product."""
    rng = np.random.default_rng(0)
    square = rng.random((3000, 3000), np.float32)
    [(seconds, _)] = race([lambda: square @ square], settings.repeats)
    product_rate = 2e-9 * len(square) ** 3 / seconds
    for features in (8, 32, 128, 512):
        X = rng.random((20_000, features))
        model = swarmsvm.SVC().fit(X[:5000], rng.integers(0, 2, 5000))
        [(seconds, _)] = race([partial(model.decision_function, X)], settings.repeats)
        rate = 2e-9 * X.size * len(model.support_) / seconds
        yield {
            "set": f"{features} features",
            "GFLOP/s": rate,
            "product": product_rate,
            "ratio": rate / product_rate,
        }


def memory(settings: Settings) -> Iterator[Row]:
    """Peak memory beyond the data for a fit on up to 200,000 rows, in a new process (Linux)."""
    for name in settings.names(["covtype"]):
        X, _, y, _ = Case(name, MinMaxScaler, rows=250_000).split(settings)
        seconds, extra, _ = peak_memory(swarmsvm.SVC(), X, y)
        yield {
            "set": name,
            "rows": len(y),
            "seconds": seconds,
            "data MB": X.nbytes / 2**20,
            "extra MB": extra,
        }


SUITES = {"svm": fit_and_predict, "one-row": one_row, "kernel-pass": kernel_pass, "memory": memory}
