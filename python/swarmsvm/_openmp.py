"""Loads the core, with an OpenMP runtime whose idle threads soon sleep."""

import os
from importlib import import_module

#: About 0.1 ms. libgomp's own 300,000 hold a core for milliseconds after each loop, which stalls a
#: short fit whenever its threads share cores, with NumPy's or with each other.
_SPINS = "4000"


def _load_core() -> None:
    """The runtime reads the environment once, as it loads. Nothing later sees the setting."""
    if {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys():
        return
    os.environ["GOMP_SPINCOUNT"] = _SPINS
    try:
        import_module("swarmsvm._core")
    finally:
        del os.environ["GOMP_SPINCOUNT"]


_load_core()
