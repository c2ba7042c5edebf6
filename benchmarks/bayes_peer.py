"""Weighted naive Bayes from GaussianNB, with NiaPy's bats over a precomputed float32 tensor."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.naive_bayes import GaussianNB


def bat_runs(loss: Callable[[Any], float], width: int, runs: int, evaluations: int) -> Any:
    """The best point of each run, with coordinates from 0 to 1."""
    from niapy.algorithms.basic import BatAlgorithm  # noqa: PLC0415 - most suites do without it
    from niapy.problems import Problem  # noqa: PLC0415
    from niapy.task import Task  # noqa: PLC0415

    class Fitness(Problem):
        def _evaluate(self, x: Any) -> float:
            return loss(x)

    tasks = [Task(Fitness(width, 0.0, 1.0), max_evals=evaluations) for _ in range(runs)]
    return [BatAlgorithm(population_size=20, seed=s).run(task)[0] for s, task in enumerate(tasks)]


class PeerWeightedNB:
    """As WeightedNB by default, 8 runs of 2,000 candidates on a sample, by the Brier score."""

    def fit(self, X: Any, y: Any) -> Self:
        model = GaussianNB().fit(X, y)
        rows = np.clip(4_000_000 // ((X.shape[1] + 1) * (len(model.classes_) - 1)), 500, 10_000)
        squares = (X[:rows] - model.theta_[:, None]) ** 2 / model.var_[:, None]
        terms = (-(squares + np.log(model.var_)[:, None]) / 2).astype(np.float32)
        priors = np.log(model.class_prior_, dtype=np.float32)[:, None]
        truth = y[:rows] == model.classes_[:, None]

        def brier(x: Any) -> float:
            scores = terms @ (2 * x).astype(np.float32) + priors
            odds = np.exp(scores - scores.max(axis=0))
            return float(np.square(odds / odds.sum(axis=0) - truth).sum())

        self.weights = 2 * np.mean(bat_runs(brier, X.shape[1], 8, 2000), axis=0)
        return self
