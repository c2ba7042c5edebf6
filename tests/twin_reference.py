"""Twin SVMs straight from their primal problems, by OSQP."""

import numpy as np
import osqp
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels


def solve_half(P, R, penalties, ridge, loss="hinge"):
    """Minimise u'(P'P + ridge I)u / 2 + the sum of penalties * loss(1 - Ru)."""
    rows, width = R.shape
    M = P.T @ P + ridge * np.eye(width)
    if loss == "squared":
        return np.linalg.solve(M + R.T @ (penalties[:, None] * R), R.T @ penalties)
    slack = sparse.identity(rows)
    solver = osqp.OSQP()
    solver.setup(
        sparse.csc_matrix(sparse.block_diag([np.triu(M), 0 * slack])),
        np.r_[np.zeros(width), penalties],
        sparse.csc_matrix(sparse.bmat([[R, slack], [None, slack]])),
        np.r_[np.ones(rows), np.zeros(rows)],
        np.full(2 * rows, np.inf),
        eps_abs=1e-8,
        eps_rel=1e-8,
        max_iter=200_000,
        polishing=True,
        verbose=False,
    )
    return solver.solve(raise_error=True).x[:width]


def mapped(model, X, basis):
    if model.kernel == "linear":
        return X
    settings = {"gamma": model.gamma_, "degree": model.degree, "coef0": model.coef0}
    return pairwise_kernels(X, basis, metric=model.kernel, filter_params=True, **settings)


def planes(model, F, is_positive, weights):
    """Return the weights and the bias of each plane of a pair, from its mapped rows."""
    found = []
    ridges = np.broadcast_to(model.ridge, 2)
    for own, C, ridge, sign in zip(
        [is_positive, ~is_positive], [model.C1, model.C2], ridges, [1, -1], strict=True
    ):
        roots, penalties = np.sqrt(weights[own])[:, None], C * weights[~own]
        if not hasattr(model, "n_directions"):
            rows = np.c_[F, np.ones(len(F))]
            found.append(
                solve_half(roots * rows[own], -sign * rows[~own], penalties, ridge, model.loss)
            )
            continue
        mean = np.average(F[own], axis=0, weights=weights[own])
        rows = F - mean
        for _ in range(model.n_directions):
            w = solve_half(roots * rows[own], sign * rows[~own], penalties, ridge, model.loss)
            found.append(np.r_[w, -mean @ w])
            rows = rows - np.outer(rows @ w, w) / (w @ w)
    return np.array(found)[:, :-1], np.array(found)[:, -1]
