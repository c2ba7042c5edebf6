"""Fast support vector machines, and swarms that tune them and select their features."""

from swarmsvm import optimize, papers
from swarmsvm._core import available_threads, set_vector_level, vector_level, vector_levels
from swarmsvm._encoder import TableEncoder
from swarmsvm._falk import FalkSVC, FalkSVCCV
from swarmsvm._naive_bayes import WeightedNB
from swarmsvm._selector import WeightShareSelector
from swarmsvm._twin import ProjectionTwinSVC, TwinSVC
from swarmsvm.search import ColumnSelector, SwarmSearchCV, nested_score
from swarmsvm.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

__version__ = "0.1.0"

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
    "SwarmSearchCV",
    "TableEncoder",
    "TwinSVC",
    "WeightShareSelector",
    "WeightedNB",
    "available_threads",
    "nested_score",
    "optimize",
    "papers",
    "set_vector_level",
    "vector_level",
    "vector_levels",
]
