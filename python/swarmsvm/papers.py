"""The published methods, as unfitted estimators with each paper's settings and scaling.

They reproduce the papers. For a model that holds up on new data, prefer the defaults of
`SwarmSearchCV` and `WeightedNB`: the papers' settings fit the folds.
"""

from typing import Any

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from swarmsvm import _checks
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm.optimize import PSO, Bat, Optimizer, Real, TabooBat
from swarmsvm.search import SwarmSearchCV
from swarmsvm.search._space import GammaRange
from swarmsvm.svm import SVC

__all__ = ["ba_svm", "nb_iba", "pso_svm"]

_POPULATION = 20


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
