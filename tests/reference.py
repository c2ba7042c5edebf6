"""Independent float64 references."""

import numpy as np
import osqp
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification
from sklearn.preprocessing import MinMaxScaler


def noisy_data(rows=120, features=4, classes=2, seed=0):
    X, y = make_classification(
        rows,
        features,
        n_informative=min(features, 4),
        n_redundant=0,
        n_classes=classes,
        n_clusters_per_class=1 if classes > 4 or features < 3 else 2,
        flip_y=0.1,
        random_state=seed,
    )
    return MinMaxScaler().fit_transform(X), y


def noisy_targets(rows=120, features=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, features))
    return X, np.sin(4 * X[:, 0]) + 2 * X[:, 1] * X[:, 2] + rng.normal(0, 0.2, rows)


def kernel_matrix(model, A, B):
    if model.kernel == "rbf":
        return np.exp(-model.gamma_ * cdist(A, B, "sqeuclidean"))
    if model.kernel == "linear":
        return A @ B.T
    inner = model.gamma_ * A @ B.T + model.coef0
    return np.tanh(inner) if model.kernel == "sigmoid" else inner**model.degree


def solve_qp(Q, linear, lower, upper, equalities, totals):
    """Return the minimum of x'Qx/2 + linear'x in a box, under equalities, by OSQP."""
    constraints = sparse.vstack([sparse.eye(len(Q)), np.atleast_2d(equalities)], format="csc")
    solver = osqp.OSQP()
    solver.setup(
        sparse.csc_matrix(np.triu(Q)),
        linear,
        sparse.csc_matrix(constraints),
        np.r_[lower, totals],
        np.r_[upper, totals],
        eps_abs=1e-9,
        eps_rel=1e-9,
        max_iter=200_000,
        polishing=True,
        verbose=False,
    )
    return solver.solve(raise_error=True).info.obj_val


def multipliers(model, rows):
    """The signed multiplier of each row of a model with one machine."""
    beta = np.zeros(rows)
    coefficients = model.dual_coef_
    beta[model.support_] = coefficients.toarray() if sparse.issparse(coefficients) else coefficients
    return beta


def kkt_gap(model, X, y, bounds):
    """Check a binary C-SVM's constraints, and return its largest violation of optimality."""
    beta, signs = multipliers(model, len(X)), np.where(y == model.classes_[1], 1.0, -1.0)
    alpha = signs * beta
    assert (alpha >= 0).all()
    assert (alpha <= bounds * (1 + 1e-12)).all()
    assert abs(beta.sum()) <= 1e-9 * max(alpha.sum(), 1e-12)
    gradient = signs - kernel_matrix(model, X, X[model.support_]) @ beta[model.support_]
    is_below, is_above = alpha < bounds * (1 - 1e-12), alpha > 0
    can_rise = np.where(signs > 0, is_below, is_above)
    can_fall = np.where(signs > 0, is_above, is_below)
    return gradient[can_rise].max(initial=-np.inf) - gradient[can_fall].min(initial=np.inf)
