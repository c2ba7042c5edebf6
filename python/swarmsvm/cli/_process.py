"""The command as a process of its own, most of whose time would go to imports."""

import gc
import os
import sys


class _WithoutPandas:
    """Arrow and scikit-learn import pandas wherever it is installed. No command uses it."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The swarmsvm command does without pandas.", name=name)


def prepare() -> None:
    sys.meta_path.insert(0, _WithoutPandas)
    # Its threads would spin on the cores that the core needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects, and no garbage.
    gc.set_threshold(200_000)
