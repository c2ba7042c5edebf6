"""The published methods, as unfitted estimators with each paper's settings and scaling.

They reproduce the papers. For a model that holds up on new data, prefer the defaults of
`SwarmSearchCV` and `WeightedNB`: the papers' settings overfit the folds.
"""

from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler

from swarmsvm import _checks
from swarmsvm._falk import FalkSVC
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm._selector import WeightShareSelector
from swarmsvm._twin import ProjectionTwinSVC, TwinSVC
from swarmsvm.optimize import PSO, Bat, FishSwarm, Optimizer, Real, TabooBat
from swarmsvm.search import SwarmSearchCV
from swarmsvm.search._space import GammaRange
from swarmsvm.svm import SVC

__all__ = ["afsa_ptsvm", "ba_svm", "lftwsvm", "nb_iba", "pso_ptsvm", "pso_svm", "wfalk_svm"]

_POPULATION = 20
#: The original twin SVMs have a ridge only to keep their matrices invertible.
_NEGLIGIBLE_RIDGE = 1e-7


def _swarm_svm(
    optimizer: Optimizer, mode: str, as_printed: bool, random_state: Any
) -> SwarmSearchCV:
    _checks.choice("mode", mode, ("both", "parameters", "features"))
    gamma = Real(0.01, 1000, log=True) if as_printed else GammaRange(0.01, 1000)
    space = {"svc__C": Real(0.01, 10_000, log=True), "svc__gamma": gamma}
    return SwarmSearchCV(
        make_pipeline(MinMaxScaler(), SVC()),
        {} if mode == "features" else space,
        select_features=False if mode == "parameters" else "free",
        feature_penalty=0.0 if mode == "parameters" else 0.2,
        optimizer=optimizer,
        max_evals=500 * _POPULATION,
        patience=100,
        random_state=random_state,
    )


def ba_svm(
    *, mode: str = "both", as_printed: bool = False, random_state: Any = None
) -> SwarmSearchCV:
    """BA+SVM: 20 bats search C, gamma and a feature mask for an RBF SVM on min-max scaled data.

    Parameters
    ----------
    mode : {"both", "parameters", "features"}
        What is searched.
    as_printed : bool
        Undo the corrections to the paper's bat algorithm and to its range of gamma.
    random_state : int, RandomState or None
    """
    bats = Bat(population=_POPULATION, loudness_decay=0.5, pulse_growth=0.5, as_printed=as_printed)
    return _swarm_svm(bats, mode, as_printed, random_state)


def pso_svm(
    *, mode: str = "both", as_printed: bool = False, random_state: Any = None
) -> SwarmSearchCV:
    """PSO+SVM: the search of `ba_svm`, with its parameters, by 20 particles."""
    particles = PSO(population=_POPULATION, inertia=0.8, cognitive=2.0, social=2.0)
    return _swarm_svm(particles, mode, as_printed, random_state)


def _simplest_of_best(results: dict[str, Any]) -> int:
    """Among the best candidates, the one with the smallest C1 * C2, and then gamma."""

    def size(index: int) -> tuple[float, float]:
        own = {name.rpartition("__")[2]: value for name, value in results["params"][index].items()}
        return own["C1"] * own["C2"], own.get("gamma", 0.0)

    return min(np.flatnonzero(results["rank_test_score"] == 1).tolist(), key=size)


def _twin_search(
    model: Any, penalties: Any, gammas: Any, as_printed: bool, random_state: Any, **settings: Any
) -> SwarmSearchCV:
    if _checks.flag("as_printed", as_printed):
        model.set_params(ridge=_NEGLIGIBLE_RIDGE)
    is_linear = _checks.choice("kernel", model.kernel, ("rbf", "linear")) == "linear"
    space = {"C1": penalties, "C2": penalties} | ({} if is_linear else {"gamma": gammas})
    pipeline = make_pipeline(MinMaxScaler(), model)
    return SwarmSearchCV(
        pipeline,
        {f"{pipeline.steps[-1][0]}__{name}": values for name, values in space.items()},
        cv=StratifiedKFold(10, shuffle=True, random_state=random_state),
        patience=None,
        refit=_simplest_of_best,
        random_state=random_state,
        **settings,
    )


def _swarm_ptsvm(
    optimizer: Optimizer,
    max_evals: int,
    kernel: str,
    snap_gamma: bool,
    as_printed: bool,
    random_state: Any,
) -> SwarmSearchCV:
    model, values = ProjectionTwinSVC(kernel=kernel), Real(2.0**-8, 2.0**8, log=True)
    snaps = _checks.flag("snap_gamma", snap_gamma) and not as_printed
    gammas = [2 ** (step / 2) for step in range(-16, 17)] if snaps else values
    return _twin_search(
        model, values, gammas, as_printed, random_state, optimizer=optimizer, max_evals=max_evals
    )


def pso_ptsvm(
    *,
    kernel: str = "rbf",
    snap_gamma: bool = True,
    as_printed: bool = False,
    random_state: Any = None,
) -> SwarmSearchCV:
    """PSO-PTSVM: 10 particles search C1, C2 and gamma for 50 generations, by 10 folds.

    Parameters
    ----------
    kernel : {"rbf", "linear"}
    snap_gamma : bool
        Round gamma to half an octave, so that candidates share their factorisations.
    as_printed : bool
        Use the original model's negligible ridge, and never round gamma.
    random_state : int, RandomState or None
    """
    particles = PSO(population=10, inertia=0.8, cognitive=2.0, social=2.0)
    return _swarm_ptsvm(particles, 50 * 10, kernel, snap_gamma, as_printed, random_state)


def afsa_ptsvm(
    *,
    kernel: str = "rbf",
    snap_gamma: bool = True,
    as_printed: bool = False,
    random_state: Any = None,
) -> SwarmSearchCV:
    """AFSA-PTSVM: the search of `pso_ptsvm`, with its parameters, by 10 fish.

    They get the 13 evaluations that each of their 50 turns may take.
    """
    return _swarm_ptsvm(FishSwarm(), 50 * 10 * 13, kernel, snap_gamma, as_printed, random_state)


def lftwsvm(*, as_printed: bool = False, random_state: Any = None) -> Pipeline:
    """LFTWSVM: tune a linear twin SVM, keep the features with 90% of its weight, and tune again.

    Parameters
    ----------
    as_printed : bool
        Use the original model's negligible ridge, and geometric distances.
    random_state : int, RandomState or None
    """

    def search() -> SwarmSearchCV:
        model = TwinSVC(kernel="linear", geometric=as_printed)
        powers = [2.0**power for power in range(-8, 9)]
        return _twin_search(model, powers, None, as_printed, random_state, optimizer="grid")

    return Pipeline([("selector", WeightShareSelector(search())), ("classifier", search())])


def wfalk_svm(*, as_printed: bool = False, random_state: Any = None) -> SwarmSearchCV:
    """WFalk-SVM: local SVMs whose class weighting is tuned for balanced accuracy.

    Parameters
    ----------
    as_printed : bool
        Use the paper's nu form, with nu = 0.5, and tune for plain accuracy.
    random_state : int, RandomState or None
    """
    return SwarmSearchCV(
        make_pipeline(
            MinMaxScaler(), FalkSVC(nu=0.5 if _checks.flag("as_printed", as_printed) else None)
        ),
        {"falksvc__balance": [0.5, 0.0, 0.25, 0.75, 1.0]},
        optimizer="grid",
        scoring="accuracy" if as_printed else "balanced_accuracy",
        random_state=random_state,
    )


def nb_iba(*, as_printed: bool = False, random_state: Any = None) -> WeightedNB:
    """NB-IBA: naive Bayes weighted by the mean of 15 runs of 20 taboo bats for 100 generations.

    Parameters
    ----------
    as_printed : bool
        Undo the corrections: the printed bats minimise the training error, with weights of sum 1.
    random_state : int, RandomState or None
    """
    return WeightedNB(
        objective="printed" if as_printed else "paper",
        optimizer=TabooBat(population=_POPULATION, as_printed=as_printed),
        max_evals=100 * _POPULATION,
        n_runs=15,
        random_state=random_state,
    )
