"""WeightedNB against plain naive Bayes, NiaPy and GaussianNB."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from benchmarks.bayes_peer import bat_runs
from benchmarks.harness import Row, Settings, race
from swarmsvm import WeightedNB, papers

PAPER_SETS = ("house-votes-84", "credit-a", "spectf-heart", "lung-cancer", "mushroom")
SETS = (*PAPER_SETS, "heart-statlog", "ionosphere", "pima", "sonar", "vehicle")
#: Sets whose integers are all category codes.
CODED_SETS = ("lung-cancer",)


def accuracy(settings: Settings) -> Iterator[Row]:
    """Held-out accuracy in 5 folds, repeated 10 times, or once on a large set."""
    models = {
        "plain": WeightedNB(weights="uniform"),
        "NB-W": WeightedNB(weights="accuracy"),
        "NB-IBA": papers.nb_iba(random_state=0),
        "swarm": WeightedNB(random_state=0),
    }
    for name, X, y in settings.dense_sets(SETS, is_raw=True):
        folds = RepeatedStratifiedKFold(
            n_splits=5, n_repeats=10 if len(y) < 2000 else 1, random_state=0
        )
        row: Row = {"set": name}
        for method, model in models.items():
            model.categorical_features = range(X.shape[1]) if name in CODED_SETS else None
            row[f"{method} %"] = 100 * cross_val_score(model, X, y, cv=folds).mean()
        yield row | {"gain %": row["swarm %"] - row["plain %"]}


def niapy_weights(codes: Any, y: Any, runs: int, evaluations: int) -> Any:
    """The paper's search for two classes, over their precomputed log-likelihood ratios."""
    model = CategoricalNB().fit(codes, y)
    signs = np.where(y == model.classes_[1], -1, 1)
    ratios = [
        (p[1] - p[0])[column] for p, column in zip(model.feature_log_prob_, codes.T, strict=True)
    ]
    margins = (np.array(ratios) * signs).astype(np.float32)
    thresholds = (-np.diff(model.class_log_prior_) * signs).astype(np.float32)

    def fitness(x: Any) -> float:
        weights = (x / (x.mean() or 1)).astype(np.float32)
        errors = np.count_nonzero(weights @ margins > thresholds)
        return float(0.9 * errors / len(y) + 0.1 * np.count_nonzero(x) / len(x))

    found = bat_runs(fitness, codes.shape[1], runs, evaluations)
    return np.mean([x / x.mean() for x in found], axis=0)


def paper_run(settings: Settings) -> Iterator[Row]:
    """15 runs of 2,000 candidates on category codes, against NiaPy's bats over a NumPy tensor."""
    for name, X, y in settings.dense_sets(["mushroom"], is_raw=True):
        codes = np.column_stack(
            [pd.factorize(column, use_na_sentinel=False)[0] for column in np.asarray(X).T]
        )
        labels = y == y[0]
        model = papers.nb_iba(random_state=0).set_params(categorical_features=range(X.shape[1]))
        (seconds, _), (peer_seconds, weights) = race(
            [
                partial(model.fit, codes, labels),
                partial(niapy_weights, codes, labels, model.n_runs, model.max_evals),
            ],
            settings.repeats,
        )
        peer = WeightedNB(weights=weights, categorical_features=model.categorical_features)
        yield {
            "set": name,
            "seconds": seconds,
            "peer seconds": peer_seconds,
            "ratio": peer_seconds / seconds,
            "training accuracy": model.score(codes, labels),
            "peer training accuracy": peer.fit(codes, labels).score(codes, labels),
        }


def fit_and_predict(settings: Settings) -> Iterator[Row]:
    """Seconds to fit and to predict all rows, against GaussianNB."""
    for name, X, y in settings.dense_sets(["covtype", "covtype-7class"]):
        for weights in ("uniform", "swarm"):
            models = WeightedNB(weights=weights, random_state=0), GaussianNB()
            row: Row = {"set": name, "weights": weights}
            for step, given in (("fit", (X, y)), ("predict", (X,))):
                (ours, _), (peer, _) = race(
                    [partial(getattr(m, step), *given) for m in models], settings.repeats
                )
                row |= {step: ours, f"ratio {step}": peer / ours}
            yield row | {"score": models[0].score(X, y), "peer score": models[1].score(X, y)}


SUITES = {"nb-accuracy": accuracy, "nb-paper": paper_run, "nb-speed": fit_and_predict}
