"""Fast support vector machines, and swarms that tune them and select their features."""

from importlib import import_module
from typing import TYPE_CHECKING

from swarmsvm import _openmp  # noqa: F401 - it must come before the core
from swarmsvm._core import __version__ as __version__
from swarmsvm._core import available_threads, set_vector_level, vector_level, vector_levels

_HOMES = {
    "_encoder": ["TableEncoder"],
    "_falk": ["FalkSVC", "FalkSVCCV"],
    "_naive_bayes": ["WeightedNB"],
    "_selector": ["WeightShareSelector"],
    "_twin": ["ProjectionTwinSVC", "TwinSVC"],
    "search": ["ColumnSelector", "SwarmSearchCV", "nested_score"],
    "storage": ["StoredModel", "export_libsvm", "load", "save"],
    "svm": ["SVC", "SVR", "NuSVC", "NuSVR", "OneClassSVM"],
}

if TYPE_CHECKING:
    from swarmsvm import optimize, papers
    from swarmsvm._encoder import TableEncoder
    from swarmsvm._falk import FalkSVC, FalkSVCCV
    from swarmsvm._naive_bayes import WeightedNB
    from swarmsvm._selector import WeightShareSelector
    from swarmsvm._twin import ProjectionTwinSVC, TwinSVC
    from swarmsvm.search import ColumnSelector, SwarmSearchCV, nested_score
    from swarmsvm.storage import StoredModel, export_libsvm, load, save
    from swarmsvm.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM
else:

    def __getattr__(name: str) -> object:
        """Import on first use: scikit-learn is slow to load, and `swarmsvm predict` needs none."""
        if name in ("optimize", "papers", *_HOMES):
            return import_module(f"swarmsvm.{name}")
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"swarmsvm.{home}"), name))
        raise AttributeError(f"module 'swarmsvm' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "SVC",
    "SVR",
    "ColumnSelector",
    "FalkSVC",
    "FalkSVCCV",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "ProjectionTwinSVC",
    "StoredModel",
    "SwarmSearchCV",
    "TableEncoder",
    "TwinSVC",
    "WeightShareSelector",
    "WeightedNB",
    "available_threads",
    "export_libsvm",
    "load",
    "nested_score",
    "optimize",
    "papers",
    "save",
    "set_vector_level",
    "vector_level",
    "vector_levels",
]
