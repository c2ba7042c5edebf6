import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import stats

from swarmsvm.optimize import (
    PSO,
    QPSO,
    Bat,
    Bits,
    Categorical,
    FishSwarm,
    Genetic,
    Grid,
    Integer,
    Real,
    TabooBat,
    minimize,
)

FUNCTIONS = {
    "sphere": lambda X: ((X - 1) ** 2).sum(1),
    "rosenbrock": lambda X: (100 * (X[:, 1:] - X[:, :-1] ** 2) ** 2 + (1 - X[:, :-1]) ** 2).sum(1),
    "rastrigin": lambda X: (10 + (X - 1) ** 2 - 10 * np.cos(2 * np.pi * X)).sum(1),
}


def median_loss(f, bounds, optimizer, max_evals=4000):
    runs = (
        minimize(
            f, bounds, optimizer=optimizer, max_evals=max_evals, vectorized=True, random_state=s
        )
        for s in range(9)
    )
    return np.median([run.fun for run in runs])


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("optimizer", ["bat", "taboo_bat", "pso", "qpso", "fish", "genetic"])
def test_swarms_beat_random_search(name, optimizer):
    f, bounds = FUNCTIONS[name], [(-5, 5)] * 8
    assert median_loss(f, bounds, optimizer) < 0.75 * median_loss(f, bounds, "random")


def test_swarms_find_a_hidden_mask_that_the_printed_bat_does_not():
    hidden = np.arange(30) % 3 == 0

    def wrong_bits(optimizer):
        return median_loss(lambda X: (hidden != X).sum(1), [Bits(30)], optimizer, 2000)

    assert wrong_bits("bat") == 0
    assert max(map(wrong_bits, ["qpso", "fish", "genetic"])) < wrong_bits("random")
    assert wrong_bits("pso") < wrong_bits("random") < wrong_bits(Bat(as_printed=True))


@pytest.mark.parametrize("optimizer", ["bat", "pso"])
def test_mixed_coordinates(optimizer):
    bounds = {
        "rate": stats.loguniform(1e-6, 1),
        "shift": (-2, 2),
        "depth": Integer(1, 9),
        "kind": ["a", "b", None],
        "flags": Bits(3),
        "noise": stats.norm(5, 2),
    }

    def loss(p):
        smooth = (np.log10(p["rate"]) + 4) ** 2 + (p["shift"] - 1) ** 2 + (p["noise"] - 6) ** 2
        return smooth + abs(p["depth"] - 7) + (p["kind"] != "b") + (p["flags"] != [1, 0, 1]).sum()

    result = minimize(loss, bounds, optimizer=optimizer, max_evals=4000, random_state=0)
    assert result.fun == loss(result.x)
    assert result.fun < 0.01


@given(
    optimizer=st.sampled_from(
        [
            Bat(population=7),
            Bat(as_printed=True),
            PSO(population=3),
            "random",
            "qpso",
            "fish",
            Genetic(population=3),
        ]
    ),
    low=st.floats(1e-3, 1e3),
    width=st.floats(0, 1e3),
    max_evals=st.integers(1, 90),
    seed=st.integers(0, 999),
)
def test_points_stay_in_bounds_and_the_best_is_returned(optimizer, low, width, max_evals, seed):
    seen = []

    def loss(x):
        seen.append((np.sin(x[0] * x[1]) + x[2] + x[3], x))
        return seen[-1][0]

    bounds = [(low, low + width), Real(low, low + width, log=True), Integer(-1, 2), Bits(2)]
    result = minimize(loss, bounds, optimizer=optimizer, max_evals=max_evals, random_state=seed)
    points = np.array([x for _, x in seen])
    assert result.nfev == len(seen) == max_evals
    assert ((low <= points[:, :2]) & (points[:, :2] <= low + width)).all()
    assert set(points[:, 2]) <= {-1, 0, 1, 2}
    assert set(points[:, 3:].ravel()) <= {0, 1}
    assert_array_equal(result.x, min(seen, key=lambda pair: pair[0])[1])


@pytest.mark.parametrize("optimizer", [Bat(), PSO(), QPSO(), FishSwarm(), Genetic()])
def test_ask_and_tell_is_minimize_and_no_budget_shapes_it(optimizer):
    f, bounds = FUNCTIONS["sphere"], [(-5, 5)] * 3
    run, history = optimizer.start(bounds, random_state=3), []
    for _ in range(10):
        assert_array_equal(run.ask(), run.ask())
        run.tell(f(run.ask()))
        history.append(run.fun)
    longer = minimize(
        f, bounds, optimizer=optimizer, max_evals=900, vectorized=True, random_state=3
    )
    assert longer.history[:10].tolist() == history


def test_grid_tries_each_combination_in_order():
    seen = []
    bounds = [Categorical("xy"), Real(1, 100, log=True), Integer(0, 1)]
    minimize(lambda x: seen.append(x) or 0, bounds, optimizer=Grid(resolution=3), max_evals=1)
    rounded = [(kind, round(real, 9), whole) for kind, real, whole in seen]
    assert rounded == list(itertools.product("xy", [1, 10, 100], [0, 1]))


def test_nan_counts_as_infinite_and_patience_stops():
    result = minimize(lambda x: np.nan if x[0] < 0.5 else 1, [(0, 1)], patience=3, random_state=0)
    assert (result.fun, result.nit) == (1, 4)


@pytest.mark.parametrize(
    ("bounds", "options", "message"),
    [
        ([], {}, "bounds must be"),
        ([(2, 1)], {}, "low <= high"),
        ([Real(0, 1, log=True)], {}, "above 0"),
        ([(0, 1)], {"optimizer": "whale"}, "optimizer must be one of"),
        ([(0, 1)], {"optimizer": Bat(loudness_decay=2)}, "loudness_decay must be"),
        ([(0, 1)], {"max_evals": None}, "never end"),
        ([(0, 1)] * 12, {"optimizer": "grid"}, "grid points"),
    ],
)
def test_bad_input(bounds, options, message):
    with pytest.raises(ValueError, match=message):
        minimize(sum, bounds, **options)


def visits(optimizer, loss, generations=200):
    run, points = optimizer.start([(0, 1)], random_state=0), []
    for _ in range(generations):
        points.append(run.ask()[:, 0])
        run.tell(loss(points[-1]))
    return run, np.array(points)


def test_taboo_bats_are_plain_bats_until_they_stall():
    plain, taboo = (visits(bats, np.zeros_like, 12)[1] for bats in (Bat(), TabooBat(stall_limit=9)))
    assert_array_equal(plain[:10], taboo[:10])
    assert np.std(taboo[10]) > 0.2 > np.std(plain[10])


def test_taboo_bats_leave_a_known_minimum_and_still_report_it():
    def plateau(x):
        return np.maximum(np.abs(x - 0.5), 0.01)

    def share_near(penalty):
        run, points = visits(TabooBat(radius=0.2, penalty=penalty), plateau)
        assert run.fun == 0.01
        return np.mean(np.abs(points[100:] - 0.5) < 0.1)

    assert share_near(1) < share_near(0) / 2


def test_a_taboo_point_leads_if_it_beats_its_penalty():
    run = TabooBat(stall_limit=1, radius=1, walk=0.01).start([(0, 1)], random_state=0)
    for _ in range(2):  # A stall, after which every point is taboo.
        run.tell(np.zeros(len(run.ask())))
    points = run.ask()[:, 0]
    run.tell(np.where(np.arange(20) == 19, -5, 0))
    assert np.mean(np.abs(run.ask()[:, 0] - points[19]) < 0.011) > 0.25
