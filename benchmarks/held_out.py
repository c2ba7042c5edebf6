"""How the models of a search do on rows that it never saw."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn import svm
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import swarmsvm
from benchmarks.harness import Row, Settings, timed

#: The defaults were settled on the first half alone.
DESIGN_SETS = ("australian", "bupa", "heart-statlog", "ionosphere", "sonar", "vehicle", "wine")
OTHER_SETS = (
    "breast-cancer-wisconsin",
    "german-numeric",
    "house-votes-84",
    "pima",
    "spectf-heart",
    "wdbc",
    "wpbc",
)
NOISE_COLUMNS = 40
OPTIMIZERS = ("random", "bat", "taboo_bat", "pso", "qpso", "fish", "genetic")
UNTUNED = make_pipeline(StandardScaler(), swarmsvm.SVC())


def search(**settings: Any) -> swarmsvm.SwarmSearchCV:
    return swarmsvm.SwarmSearchCV(UNTUNED, verbose=-1, **settings)


def _fit_fold(
    model: Any, X: Any, y: Any, train: Any, test: Any, seed: int
) -> tuple[float, float, Any, float]:
    model = clone(model)
    if hasattr(model, "random_state"):
        model.set_params(random_state=seed)
    seconds, _ = timed(model.fit, X[train], y[train])
    return (
        model.score(X[test], y[test]),
        seconds,
        getattr(model, "support_", True),
        model.history_["best_fitness"][-1] if hasattr(model, "history_") else np.nan,
    )


def outer(model: Any, X: Any, y: Any, repeats: int) -> tuple[float, float, Any, float]:
    """Mean accuracy in percent, seconds, each column's share of the supports, and fitness.

    Each outer fold has one core, for us and for a peer alike.
    """
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0).split(X, y)
    found = Parallel(swarmsvm.available_threads(), batch_size=1)(
        delayed(_fit_fold)(model, X, y, *fold, seed) for seed, fold in enumerate(folds)
    )
    scores, seconds, supports, fitness = zip(*found, strict=True)
    return (
        100 * float(np.mean(scores)),
        float(np.mean(seconds)),
        np.mean(supports, axis=0),
        float(np.mean(fitness)),
    )


def with_noise(X: Any) -> Any:
    return np.c_[X, np.random.default_rng(0).normal(size=(len(X), NOISE_COLUMNS))]


def selection(settings: Settings) -> Iterator[Row]:
    """Accuracy in repeated 5 outer folds, and the features kept, without and with noise columns."""
    for name, X, y in settings.dense_sets(DESIGN_SETS + OTHER_SETS):
        row: Row = {"set": name}
        for prefix, table in (("", X), ("noisy ", with_noise(X))):
            row[f"{prefix}untuned %"] = outer(UNTUNED, table, y, settings.repeats)[0]
            row[f"{prefix}tuned %"] = outer(search(), table, y, settings.repeats)[0]
            score, _, kept, _ = outer(search(select_features=True), table, y, settings.repeats)
            dropped = 1 - kept[X.shape[1] if prefix else 0 :].mean()
            row |= {
                f"{prefix}selected %": score,
                f"{'noise ' if prefix else ''}dropped %": 100 * dropped,
            }
        yield row


def wide(settings: Settings) -> Iterator[Row]:
    """The default selection on wide sets: by their test file if they have one, or 5 outer folds."""
    for name, X, y in settings.dense_sets(("madelon", "leukemia", "colon")):
        row: Row = {"set": name, "features": X.shape[1]}
        for title, model in (
            ("tuned", search(random_state=0)),
            ("selected", search(select_features=True, random_state=0)),
        ):
            if settings.folder and any(settings.folder.glob(f"{name}.test.*")):
                seconds, _ = timed(model.fit, X, y)
                score, kept = 100 * model.score(*settings.load(f"{name}.test")), model.support_
            else:
                score, seconds, kept, _ = outer(model, X, y, settings.repeats)
            row |= {f"{title} %": score, f"{title} seconds": seconds}
        yield row | {"kept": float(np.sum(kept))}


def optimizers(settings: Settings) -> Iterator[Row]:
    """Held-out accuracy and fitness after 120 candidates with selection, without and with noise."""
    for name, X, y in settings.dense_sets(DESIGN_SETS + OTHER_SETS):
        row: Row = {"set": name}
        for prefix, table in (("", X), ("noisy ", with_noise(X))):
            for optimizer in OPTIMIZERS:
                model = search(
                    optimizer=optimizer, max_evals=120, patience=None, select_features=True
                )
                score, _, _, fitness = outer(model, table, y, settings.repeats)
                row |= {
                    f"{prefix}{optimizer} %": score,
                    f"{prefix}{optimizer} fitness %": 100 * fitness,
                }
        yield row


class OptunaSearch(ClassifierMixin, BaseEstimator):
    """TPE over scikit-learn's SVC: 100 trials of 5 folds, in the ranges of our own search."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Any:
        import optuna  # noqa: PLC0415 - only this suite needs it

        def model(params: dict[str, float]) -> Any:
            return make_pipeline(StandardScaler(), svm.SVC(cache_size=2000, **params))

        def objective(trial: Any) -> float:
            params = {
                "C": trial.suggest_float("C", 2**-3, 2**10, log=True),
                "gamma": trial.suggest_float(
                    "gamma", 2**-8 / X.shape[1], 2**5 / X.shape[1], log=True
                ),
            }
            return float(cross_val_score(model(params), X, y, cv=folds).mean())

        folds = StratifiedKFold(5, shuffle=True, random_state=self.random_state)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=self.random_state)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.optimize(objective, n_trials=100)
        self.model_ = model(study.best_params).fit(X, y)
        return self

    def predict(self, X: Any) -> Any:
        return self.model_.predict(X)


def against_optuna(settings: Settings) -> Iterator[Row]:
    """The default searches against Optuna's TPE, in repeated 5 outer folds."""
    for name, X, y in settings.dense_sets(DESIGN_SETS + OTHER_SETS):
        peer_score, peer_seconds, _, _ = outer(OptunaSearch(), X, y, settings.repeats)
        row: Row = {"set": name, "Optuna %": peer_score, "Optuna seconds": peer_seconds}
        for title, model in (("tuned", search()), ("selected", search(select_features=True))):
            score, seconds, _, _ = outer(model, X, y, settings.repeats)
            row |= {f"{title} %": score, f"ratio {title}": peer_seconds / seconds}
        yield row


SUITES = {"held-out": selection, "wide": wide, "optimizers": optimizers, "optuna": against_optuna}
