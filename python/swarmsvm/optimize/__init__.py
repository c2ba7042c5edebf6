"""Swarm optimisers for any function of real, integer, categorical and bit coordinates."""

from swarmsvm.optimize._methods import (
    PSO,
    QPSO,
    Bat,
    FishSwarm,
    Genetic,
    Grid,
    Optimizer,
    Random,
    Run,
    TabooBat,
    minimize,
)
from swarmsvm.optimize._space import Bits, Categorical, Integer, Real

__all__ = [
    "PSO",
    "QPSO",
    "Bat",
    "Bits",
    "Categorical",
    "FishSwarm",
    "Genetic",
    "Grid",
    "Integer",
    "Optimizer",
    "Random",
    "Real",
    "Run",
    "TabooBat",
    "minimize",
]
