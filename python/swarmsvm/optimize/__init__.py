"""Swarm optimisers for any function of real, integer, categorical and bit coordinates."""

from swarmsvm.optimize._methods import PSO, Bat, Grid, Optimizer, Random, Run, TabooBat, minimize
from swarmsvm.optimize._space import Bits, Categorical, Integer, Real

__all__ = [
    "PSO",
    "Bat",
    "Bits",
    "Categorical",
    "Grid",
    "Integer",
    "Optimizer",
    "Random",
    "Real",
    "Run",
    "TabooBat",
    "minimize",
]
