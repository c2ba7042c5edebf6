"""The optimisers' settings, ask and tell, and `minimize`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from swarmsvm import _checks, _core
from swarmsvm.optimize._space import Generation, Space


class Run:
    """An optimiser at work: `ask` for a generation, then `tell` its losses."""

    def __init__(self, optimizer: "Optimizer", bounds: Any, random_state: Any) -> None:
        self._space = Space(bounds)
        self._core = _core.Optimizer(
            optimizer._method(),
            self._space.coordinates,
            self._space.bits,
            _checks.seed(random_state),
        )

    def ask(self) -> Any:
        """Return the points to evaluate: the same until `tell`, and none once a grid is done."""
        return self._space.decode(self._core.ask())

    def tell(self, losses: ArrayLike) -> None:
        """Report the losses in the order asked. NaN counts as infinite."""
        self._core.tell(np.asarray(losses, dtype=np.float64))

    @property
    def x(self) -> Any:
        """The best point so far, or None before the first `tell`."""
        points = self._space.decode(self._core.best)
        return points[0] if len(points) else None

    @property
    def fun(self) -> float:
        """The loss of `x`."""
        return self._core.best_loss


class Optimizer(ABC):
    """The settings of a method. It holds no state, so one can serve many searches."""

    @abstractmethod
    def _method(self) -> Any: ...

    def start(self, bounds: Any, random_state: Any = None) -> Run:
        """Begin a run that you drive by ask and tell. `bounds` are as in `minimize`."""
        return Run(self, bounds, random_state)


@dataclass(frozen=True, kw_only=True)
class Bat(Optimizer):
    """The bat algorithm.

    Parameters
    ----------
    population : int
    min_frequency, max_frequency : float
        The range of the random pull towards the best point.
    loudness_decay : float
        What each accepted move multiplies a bat's loudness by (alpha in the papers).
    pulse_growth : float
        How fast a bat's pulse rate returns to 1/2 (gamma in the papers).
    walk : float
        The reach of a local walk at full loudness, as a share of each range.
    as_printed : bool
        Follow the BA+SVM paper to the letter, errors included.
    """

    population: int = 20
    min_frequency: float = 0.0
    max_frequency: float = 2.0
    loudness_decay: float = 0.9
    pulse_growth: float = 0.9
    walk: float = 0.1
    as_printed: bool = False

    def _method(self) -> Any:
        return _core.Bat(
            _checks.integer("population", self.population, 1),
            _checks.number("min_frequency", self.min_frequency),
            _checks.number("max_frequency", self.max_frequency),
            _checks.number("loudness_decay", self.loudness_decay),
            _checks.number("pulse_growth", self.pulse_growth),
            _checks.number("walk", self.walk),
            _checks.flag("as_printed", self.as_printed),
        )


@dataclass(frozen=True, kw_only=True)
class TabooBat(Bat):
    """Bats that start afresh when they stall, and then avoid the points where they did.

    Parameters
    ----------
    stall_limit : int
        Generations without gain after which the best point becomes taboo.
    radius : float
        A point this near to a taboo one in every coordinate, as a share of its range, matches it.
    penalty : float
        What each match so far adds to the loss of the next.
    as_printed : bool
        Follow the NB-IBA paper's moves to the letter, errors included.

    The other parameters are those of `Bat`.
    """

    stall_limit: int = 9
    radius: float = 0.05
    penalty: float = 0.01

    def _method(self) -> _core.TabooBat:
        return _core.TabooBat(
            super()._method(),
            _checks.integer("stall_limit", self.stall_limit, 1),
            _checks.number("radius", self.radius),
            _checks.number("penalty", self.penalty),
        )


@dataclass(frozen=True, kw_only=True)
class PSO(Optimizer):
    """Particle swarm optimisation.

    Parameters
    ----------
    population : int
    inertia : float
        The share of its velocity that a particle keeps.
    cognitive, social : float
        The pulls towards a particle's own best point and towards the swarm's.
    """

    population: int = 20
    inertia: float = 0.7298
    cognitive: float = 1.49618
    social: float = 1.49618

    def _method(self) -> _core.ParticleSwarm:
        return _core.ParticleSwarm(
            _checks.integer("population", self.population, 1),
            _checks.number("inertia", self.inertia),
            _checks.number("cognitive", self.cognitive),
            _checks.number("social", self.social),
        )


@dataclass(frozen=True, kw_only=True)
class QPSO(Optimizer):
    """Quantum-behaved particle swarm optimisation.

    Parameters
    ----------
    population : int
    first_reach, last_reach : float
        The scale of a jump (beta in the papers) at first, and in the end.
    cooling_generations : int
        How long it takes from one to the other.
    """

    population: int = 20
    first_reach: float = 1.0
    last_reach: float = 0.5
    cooling_generations: int = 50

    def _method(self) -> _core.QuantumSwarm:
        return _core.QuantumSwarm(
            _checks.integer("population", self.population, 1),
            _checks.number("first_reach", self.first_reach),
            _checks.number("last_reach", self.last_reach),
            _checks.integer("cooling_generations", self.cooling_generations, 1),
        )


@dataclass(frozen=True, kw_only=True)
class FishSwarm(Optimizer):
    """The artificial fish swarm algorithm (AFSA). Each range has the length 1.

    Parameters
    ----------
    population : int
    visual, step : float
        How far a fish sees, and its longest move.
    tries : int
        Points that a fish samples before it moves at random.
    crowding : float
        A fish that sees this share of the swarm finds it crowded.
    """

    population: int = 10
    visual: float = 0.5
    step: float = 0.1
    tries: int = 5
    crowding: float = 0.618

    def _method(self) -> _core.FishSwarm:
        return _core.FishSwarm(
            _checks.integer("population", self.population, 1),
            _checks.number("visual", self.visual),
            _checks.number("step", self.step),
            _checks.integer("tries", self.tries, 0),
            _checks.number("crowding", self.crowding),
        )


@dataclass(frozen=True, kw_only=True)
class Genetic(Optimizer):
    """A genetic algorithm on strings of bits, with 16 for each range.

    Parameters
    ----------
    population : int
    crossover, mutation : float
        The chance that two parents cross, and that a bit flips.
    """

    population: int = 20
    crossover: float = 0.8
    mutation: float = 0.01

    def _method(self) -> _core.Genetic:
        return _core.Genetic(
            _checks.integer("population", self.population, 1),
            _checks.number("crossover", self.crossover),
            _checks.number("mutation", self.mutation),
        )


@dataclass(frozen=True, kw_only=True)
class Random(Optimizer):
    """Independent uniform draws, `population` to a generation."""

    population: int = 20

    def _method(self) -> _core.RandomSearch:
        return _core.RandomSearch(_checks.integer("population", self.population, 1))


@dataclass(frozen=True, kw_only=True)
class Grid(Optimizer):
    """Every combination once, with `resolution` values of each continuous range."""

    resolution: int = 11

    def _method(self) -> _core.GridSearch:
        return _core.GridSearch(_checks.integer("resolution", self.resolution, 2))


_BY_NAME: dict[str, Optimizer] = {
    "bat": Bat(),
    "taboo_bat": TabooBat(),
    "pso": PSO(),
    "qpso": QPSO(),
    "fish": FishSwarm(),
    "genetic": Genetic(),
    "random": Random(),
    "grid": Grid(),
}


def as_optimizer(optimizer: Any) -> Optimizer:
    if isinstance(optimizer, Optimizer):
        return optimizer
    return _BY_NAME[_checks.choice("optimizer", optimizer, _BY_NAME)]


def as_budget(max_evals: Any, max_time: Any, patience: Any) -> _core.Budget:
    return _core.Budget(
        _checks.optional_count("max_evals", max_evals),
        None if max_time is None else _checks.number("max_time", max_time),
        _checks.optional_count("patience", patience),
    )


def minimize(
    f: Callable[[Any], Any],
    bounds: Any,
    *,
    optimizer: str | Optimizer = "bat",
    max_evals: int | None = 2000,
    max_time: float | None = None,
    patience: int | None = None,
    vectorized: bool = False,
    random_state: Any = None,
) -> OptimizeResult:
    """Minimise a function from its values alone.

    Parameters
    ----------
    f : callable
        Takes a point and returns its loss. NaN counts as infinite.
    bounds : list or dict
        Each entry is a pair `(low, high)`, a `Real`, `Integer`, `Categorical` or `Bits`, or a
        `scipy.stats` distribution. From a list, a point is an array, in which `Bits(n)` fills n
        places. From a dict, a point is a dict, and an entry may also be a list of choices.
    optimizer : str or Optimizer
        "bat", "taboo_bat", "pso", "qpso", "fish", "genetic", "random" or "grid".
    max_evals, max_time, patience : int, float, int or None
        Stop after this many evaluations, seconds, or generations without gain. A grid ignores the
        first and the last.
    vectorized : bool
        `f` takes a whole generation and returns a loss for each point.
    random_state : int, RandomState or None

    Returns
    -------
    OptimizeResult
        The best point `x` and its loss `fun`, the evaluations `nfev`, the generations `nit`, and
        `history`, the best loss after each generation.
    """
    run = as_optimizer(optimizer).start(bounds, random_state)

    def objective(generation: Generation) -> list[float]:
        points = run._space.decode(generation)
        losses = np.asarray(f(points) if vectorized else [f(x) for x in points], dtype=np.float64)
        if losses.size != len(points):
            raise ValueError(
                f"f must give one number per point; got {losses.size} for {len(points)}."
            )
        return losses.ravel().tolist()

    evaluations, history = run._core.minimize(objective, as_budget(max_evals, max_time, patience))
    return OptimizeResult(x=run.x, fun=run.fun, nfev=evaluations, nit=len(history), history=history)
