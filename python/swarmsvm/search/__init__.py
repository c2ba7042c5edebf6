"""Tuning and feature selection by cross-validation."""

from swarmsvm.search._columns import ColumnSelector
from swarmsvm.search._nested import NestedScore, nested_score
from swarmsvm.search._results import Progress
from swarmsvm.search._search import SwarmSearchCV

__all__ = ["ColumnSelector", "NestedScore", "Progress", "SwarmSearchCV", "nested_score"]
