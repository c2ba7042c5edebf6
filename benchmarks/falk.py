"""The local SVMs against the same method on scikit-learn, and against global SVMs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from benchmarks.falk_peer import PeerFalk
from benchmarks.harness import Row, Settings, peak_memory, race, timed
from swarmsvm import SVC, FalkSVC, FalkSVCCV, SwarmSearchCV

MAX_ROWS = 500_000
MAX_QUERIES = 20_000
#: C and gamma; the other sets have C = 10 and gamma = "scale".
SETTINGS = {"covtype": (32.0, 32.0), "skin": (32.0, 32.0)}


def splits(
    settings: Settings, own: tuple[str, ...], rows: int = MAX_ROWS
) -> Iterator[tuple[Any, ...]]:
    """Yield the name, the rows to fit and to predict, min-max scaled, their labels, C and gamma."""
    for name, raw, labels in settings.dense_sets(own):
        held_out = min(MAX_QUERIES, len(labels) // 5)
        X, new, y, y_new = train_test_split(
            raw, labels.astype(int), test_size=held_out, random_state=0
        )
        scaler = MinMaxScaler().fit(X[:rows])
        X = scaler.transform(X[:rows])
        C, gamma = SETTINGS.get(name, (10.0, 1 / (X.shape[1] * X.var())))
        yield name, X, scaler.transform(new), y[:rows], y_new, C, gamma


def against_peer(settings: Settings) -> Iterator[Row]:
    """FalkSVC with 1,000 neighbours on up to 500,000 rows, against the same on scikit-learn."""
    for name, X, new, y, y_new, C, gamma in splits(
        settings, ("covtype", "usps", "mnist-5k", "a9a")
    ):
        ours, peer = FalkSVC(C=C, gamma=gamma), PeerFalk(C, gamma)
        fits = race([partial(model.fit, X, y) for model in (ours, peer)], settings.repeats)
        (seconds, labels), (peer_seconds, peer_labels) = race(
            [partial(model.predict, new) for model in (ours, peer)], settings.repeats
        )
        yield {
            "set": name,
            "rows": len(y),
            "models": len(ours.centers_),
            "peer models": len(peer.models),
            "fit seconds": fits[0][0],
            "ratio of fit": fits[1][0] / fits[0][0],
            "predict seconds": seconds,
            "ratio of predict": peer_seconds / seconds,
            "accuracy %": 100 * np.mean(labels == y_new),
            "peer accuracy %": 100 * np.mean(peer_labels == y_new),
        }


def against_global(settings: Settings) -> Iterator[Row]:
    """FalkSVC on 100,000 rows, against oneDAL's global SVC in float32, which runs once."""
    from sklearnex import svm  # noqa: PLC0415 - only this suite needs it

    for name, X, new, y, y_new, C, gamma in splits(settings, ("covtype",), 100_000):
        [(seconds, ours)] = race([partial(FalkSVC(C=C, gamma=gamma).fit, X, y)], settings.repeats)
        peer_seconds, peer = timed(
            svm.SVC(C=C, gamma=gamma, cache_size=2000).fit, X.astype(np.float32), y
        )
        yield {
            "set": name,
            "seconds": seconds,
            "peer seconds": peer_seconds,
            "ratio": peer_seconds / seconds,
            "accuracy %": 100 * ours.score(new, y_new),
            "peer accuracy %": 100 * peer.score(new.astype(np.float32), y_new),
        }


def scaling(settings: Settings) -> Iterator[Row]:
    """A fit against one on a tenth of the rows, one on one thread, and FalkSVCCV; its memory."""
    for name, X, new, y, y_new, C, gamma in splits(settings, ("covtype", "skin")):
        model, tenth = partial(FalkSVC, C=C, gamma=gamma), len(y) // 10
        fits = [
            partial(model().fit, X, y),
            partial(model().fit, X[:tenth], y[:tenth]),
            partial(model(n_jobs=1).fit, X, y),
            partial(FalkSVCCV().fit, X, y),
        ]
        (seconds, _), (small, _), (serial, _), (tuning, tuned) = race(fits, settings.repeats)
        yield {
            "set": name,
            "rows": len(y),
            "seconds": seconds,
            "times a tenth": seconds / small,
            "ratio to one thread": serial / seconds,
            "tuning in fits": tuning / seconds,
            "tuned accuracy %": 100 * tuned.score(new, y_new),
            "data MB": X.nbytes / 2**20,
            "extra MB": peak_memory(model(), X, y)[1],
        }


def quality(settings: Settings) -> Iterator[Row]:
    """Held-out plain and balanced accuracy from up to 50,000 rows, each model tuned its own way."""
    own = ("ijcnn1", "splice", "a9a", "svmguide3", "covtype")
    for name, X, new, y, y_new, _, _ in splits(settings, own, 50_000):
        # A global SVM is tuned on a sample, or this would take hours.
        sample = slice(8000)
        search = SwarmSearchCV(SVC(), max_evals=60, cv=3, refit=False, verbose=-1, random_state=0)
        models: dict[str, Any] = {
            "FaLK": FalkSVCCV(),
            "WFalk": FalkSVCCV(balance=[0.5, 1.0], scoring="balanced_accuracy"),
            "global": SVC(**search.fit(X[sample], y[sample]).best_params_),
        }
        row: Row = {"set": name, "rows": len(y)}
        for title, model in models.items():
            labels = model.fit(X, y).predict(new)
            row |= {
                f"{title} %": 100 * np.mean(labels == y_new),
                f"{title} balanced %": 100 * balanced_accuracy_score(y_new, labels),
            }
        yield row


SUITES = {
    "falk": against_peer,
    "falk-global": against_global,
    "falk-scaling": scaling,
    "falk-quality": quality,
}
