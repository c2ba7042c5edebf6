"""The five papers' experiments: as printed and as corrected, by their method and on new rows."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import _safe_indexing

from benchmarks import charts
from benchmarks.harness import Row, Settings, timed
from benchmarks.naive_bayes import CODED_SETS, PAPER_SETS
from swarmsvm import SVC, ProjectionTwinSVC, SwarmSearchCV, TwinSVC, WeightedNB, papers
from swarmsvm.optimize import Bat, Real

VERSIONS = {"printed": True, "corrected": False}
POWERS = [2.0**power for power in range(-8, 9)]
#: Estimators by method and version.
Methods = Mapping[tuple[str, str], Any]


def _both_versions(name: str, make: Callable[..., Any], **settings: Any) -> Methods:
    return {
        (name, version): make(as_printed=as_printed, random_state=0).set_params(**settings)
        for version, as_printed in VERSIONS.items()
    }


def _search_of(model: Any) -> SwarmSearchCV | None:
    last = model[-1] if hasattr(model, "steps") else model
    return last if isinstance(last, SwarmSearchCV) else None


def _own_score(model: Any, X: Any, y: Any) -> float:
    """What the paper would report: a search's best score, or else plain cross-validation."""
    if (search := _search_of(model)) is not None:
        return search.best_score_
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return float(cross_val_score(model, X, y, cv=folds).mean())


def _share_kept(model: Any) -> float:
    first = model[0] if hasattr(model, "steps") else model
    return float(first.get_support().mean()) if hasattr(first, "get_support") else 1.0


def _assess(model: Any, X: Any, y: Any, splits: Sequence[Any]) -> tuple[Row, list[Any]]:
    """Fit on each split's training rows. Return the figures, and the fitted models."""
    fitted, seconds, own, found = [], [], [], []
    with warnings.catch_warnings(action="ignore"):  # The printed settings often stall a solver.
        for train, test in splits:
            rows = _safe_indexing(X, train)
            elapsed, copy = timed(clone(model).fit, rows, y[train])
            fitted.append(copy)
            seconds.append(elapsed)
            own.append(_own_score(copy, rows, y[train]))
            found.append(copy.predict(_safe_indexing(X, test)))
    truth, predicted = y[np.concatenate([test for _, test in splits])], np.concatenate(found)
    recalls = 100 * recall_score(truth, predicted, labels=np.unique(truth), average=None)
    figures = {
        "paper's way %": 100 * float(np.mean(own)),
        "held out %": 100 * float(np.mean(truth == predicted)),
        "balanced %": float(recalls.mean()),
        "hit rates": " / ".join(f"{recall:.0f}" for recall in recalls),
        "features %": 100 * float(np.mean([_share_kept(copy) for copy in fitted])),
        "seconds": float(np.mean(seconds)),
    }
    return figures, fitted


def _folds(y: Any, count: int) -> list[Any]:
    return list(StratifiedKFold(count, shuffle=True, random_state=0).split(y, y))


def _compare(
    settings: Settings, sets: Sequence[str], methods: Methods, folds: int, chart: str = ""
) -> Iterator[Row]:
    """The chart has the swarms' best fitness so far, as a mean over all sets and folds."""
    curves: dict[tuple[str, str], list[tuple[Any, Any]]] = {}
    for name, X, y in settings.dense_sets(sets):
        for (method, version), model in methods.items():
            figures, fitted = _assess(model, X, y, _folds(y, folds))
            yield {"set": name, "method": method, "version": version, **figures}
            if isinstance(model, SwarmSearchCV) and not model._is_grid():
                runs = ((s.history_["n_evals"], s.history_["best_fitness"]) for s in fitted)
                curves.setdefault((method, version), []).extend(runs)
    if chart and settings.charts:
        charts.convergence(curves, "Best fitness", settings.charts / f"{chart}.png")


def ba_svm(settings: Settings) -> Iterator[Row]:
    """BA+SVM against PSO+SVM in three modes, a grid and a plain SVM; 5 outer and 5 inner folds."""
    plain = make_pipeline(MinMaxScaler(), SVC())
    space = {"svc__C": Real(0.01, 10_000, log=True), "svc__gamma": Real(0.01, 1000, log=True)}
    inner = StratifiedKFold(5, shuffle=True, random_state=0)
    grid = SwarmSearchCV(plain, space, optimizer="grid", cv=inner)
    methods = {("SVM", ""): plain, ("grid", ""): grid}
    for mode in ("parameters", "features", "both"):
        for name, make in (("BA", papers.ba_svm), ("PSO", papers.pso_svm)):
            methods |= _both_versions(f"{name}, {mode}", partial(make, mode=mode), cv=inner)
    sets = ("australian", "bupa", "heart-statlog", "ionosphere", "iris", "sonar", "wdbc", "wine")
    yield from _compare(settings, sets, methods, 5, "ba-svm")


def _twin_grid(family: Any, kernel: str, *, as_printed: bool, random_state: int) -> SwarmSearchCV:
    return papers._twin_search(
        family(kernel=kernel), POWERS, POWERS, as_printed, random_state, optimizer="grid"
    )


def _twin_methods(kernel: str) -> Methods:
    return {
        **_both_versions("TWSVM", partial(_twin_grid, TwinSVC, kernel)),
        **_both_versions("PTSVM", partial(_twin_grid, ProjectionTwinSVC, kernel)),
        **_both_versions("AFSA-PTSVM", partial(papers.afsa_ptsvm, kernel=kernel)),
        **_both_versions("PSO-PTSVM", partial(papers.pso_ptsvm, kernel=kernel)),
    }


def ptsvm_linear(settings: Settings) -> Iterator[Row]:
    """Linear PSO-PTSVM against AFSA-PTSVM and grids of TWSVM and PTSVM; 3 outer folds."""
    sets = ("australian", "bupa", "heart-statlog", "ionosphere", "pima", "sonar", "wpbc")
    yield from _compare(settings, sets, _twin_methods("linear"), 3, "ptsvm-linear")


def ptsvm_rbf(settings: Settings) -> Iterator[Row]:
    """The same with the RBF kernel, on small sets: a printed fish swarm takes a minute a fit."""
    sets = ("bupa", "heart-statlog", "sonar", "wpbc")
    yield from _compare(settings, sets, _twin_methods("rbf"), 3, "ptsvm-rbf")


def lftwsvm(settings: Settings) -> Iterator[Row]:
    """LFTWSVM against the same tuned TWSVM on all features; 10 outer folds."""
    methods = {
        **_both_versions("TWSVM", lambda **settings: papers.lftwsvm(**settings)[-1]),
        **_both_versions("LFTWSVM", papers.lftwsvm),
    }
    sets = ("australian", "bupa", "heart-statlog", "ionosphere", "pima", "sonar", "wdbc", "wpbc")
    yield from _compare(settings, sets, methods, 10)


def _official_split(settings: Settings, name: str) -> tuple[Any, Any, Any] | None:
    if settings.folder is None or not any(settings.folder.glob(f"{name}.test.*")):
        return None
    (X, y), (X_test, y_test) = settings.load(name), settings.load(f"{name}.test")
    X_test.resize(len(y_test), X.shape[1])
    rows = np.arange(len(y) + len(y_test))
    return np.r_[X.toarray(), X_test.toarray()], np.r_[y, y_test], np.split(rows, [len(y)])


def wfalk(settings: Settings) -> Iterator[Row]:
    """WFalk-SVM against FaLK-SVM, on a random fifth of up to 50,000 rows and on any test file."""
    methods = {
        **_both_versions("FaLK", papers.wfalk_svm, param_space={"falksvc__balance": [0.0]}),
        **_both_versions("WFalk", papers.wfalk_svm),
    }
    for name, X, y in settings.dense_sets(("splice", "svmguide3", "ijcnn1", "covtype")):
        rows = np.random.default_rng(0).permutation(len(y))[:50_000]
        cases = {name: (X, y, np.split(rows, [4 * len(rows) // 5]))}
        if (official := _official_split(settings, name)) is not None:
            cases[f"{name}, test file"] = official
        for case, (table, labels, split) in cases.items():
            for (method, version), model in methods.items():
                figures, _ = _assess(model, table, labels, [split])
                yield {"set": case, "method": method, "version": version, **figures}


def _nb_methods() -> Methods:
    with_bats = {
        ("NB-BA", version): papers.nb_iba(as_printed=as_printed, random_state=0).set_params(
            optimizer=Bat(as_printed=as_printed)
        )
        for version, as_printed in VERSIONS.items()
    }
    return {
        ("NB", ""): WeightedNB(weights="uniform"),
        ("NB-W", ""): WeightedNB(weights="accuracy"),
        **with_bats,
        **_both_versions("NB-IBA", papers.nb_iba),
    }


def _training_curve(model: WeightedNB, X: Any, y: Any, seed: int) -> tuple[Any, Any]:
    """No schedule depends on the budget, so a shorter run is the start of a longer one."""
    budgets = [20, 40, 100, 200, 400, 1000, 2000]
    runs = (clone(model).set_params(max_evals=n, n_runs=1, random_state=seed) for n in budgets)
    return budgets, [run.fit(X, y).score(X, y) for run in runs]


def nb_iba(settings: Settings) -> Iterator[Row]:
    """NB-IBA against NB, NB-W and plain bats; 5 outer folds. The paper's way is training rows."""
    curves: dict[tuple[str, str], list[tuple[Any, Any]]] = {}
    for name, X, y in settings.dense_sets(PAPER_SETS, is_raw=True):
        for (method, version), model in _nb_methods().items():
            model.categorical_features = range(X.shape[1]) if name in CODED_SETS else None
            figures, _ = _assess(model, X, y, _folds(y, 5))
            figures["paper's way %"] = 100 * model.fit(X, y).score(X, y)
            yield {"set": name, "method": method, "version": version, **figures}
            if version and settings.charts:
                runs = (_training_curve(model, X, y, seed) for seed in range(5))
                curves.setdefault((method, version), []).extend(runs)
    if settings.charts:
        charts.convergence(curves, "Training accuracy", settings.charts / "nb-iba.png")


SUITES = {
    "papers-ba-svm": ba_svm,
    "papers-ptsvm-linear": ptsvm_linear,
    "papers-ptsvm-rbf": ptsvm_rbf,
    "papers-lftwsvm": lftwsvm,
    "papers-wfalk": wfalk,
    "papers-nb-iba": nb_iba,
}
