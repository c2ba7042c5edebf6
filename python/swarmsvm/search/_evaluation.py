"""Who scores the candidates, and the requests and answers that a relay passes on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from swarmsvm import _core
from swarmsvm.search import _generic, _native
from swarmsvm.search._problem import Problem
from swarmsvm.search._scoring import Scoring
from swarmsvm.search._space import ParameterSpace

#: For each fold of a candidate, the fields of its score, or None if it was not run.
Folds = list[Sequence[Any] | None]


@dataclass(frozen=True)
class Request:
    """The core's request in plain values, which can be pickled."""

    #: Each has its values, its masks, and the mean score that it needs.
    candidates: list[tuple[list[float], list[bytes], float]]
    fold_order: list[int]
    is_exhaustive: bool
    seconds: float

    def for_core(self) -> _core.Request:
        candidates = [_core.Candidate(values, masks) for values, masks, _ in self.candidates]
        needs = [needed for _, _, needed in self.candidates]
        return _core.Request(candidates, needs, self.fold_order, self.is_exhaustive, self.seconds)

    def part(self, positions: Sequence[int], seconds: float) -> "Request":
        chosen = [self.candidates[position] for position in positions]
        return Request(chosen, self.fold_order, self.is_exhaustive, seconds)


Evaluate = Callable[[Request], list[Folds]]


def evaluate_here(search: _core.Search, threads: int, request: Request) -> list[Folds]:
    answer = search.evaluate(request.for_core(), threads)
    return [[None if score is None else score.fields for score in folds] for folds in answer]


def as_relay(evaluate: Evaluate) -> Callable[[_core.Request], list[list[_core.FoldScore | None]]]:
    def relay(asked: _core.Request) -> list[list[_core.FoldScore | None]]:
        pairs = zip(asked.candidates, asked.needed_means, strict=True)
        candidates = [(candidate.values, candidate.masks, needed) for candidate, needed in pairs]
        answer = evaluate(Request(candidates, asked.fold_order, asked.is_exhaustive, asked.seconds))
        return [[_core.FoldScore(*fields) if fields else None for fields in f] for f in answer]

    return relay


@dataclass(frozen=True)
class Evaluation:
    """All that a machine needs to score the candidates of one search."""

    estimator: Any
    scoring: Scoring
    space: ParameterSpace
    problem: Problem
    selection: str
    error_score: float | None
    max_memory: float
    is_native: bool = True

    def start(self, options: _core.SearchOptions, threads: int) -> _core.Search:
        """Sets the options that scores depend on. Raises NotNativeError, now or in the search."""
        options.selection, options.error_score = _core.Selection[self.selection], self.error_score
        options.coordinates = [
            dimension._coordinate() for dimension in self.space.dimensions.values()
        ]
        estimator, scoring, space, problem = self.estimator, self.scoring, self.space, self.problem
        if options.selection is _core.Selection.ranked:
            _generic.check_rankable(estimator, problem)
        if self.is_native:
            raises = self.error_score is None
            data, model = _native.describe(
                estimator, scoring, raises, self.max_memory, space, problem
            )
        else:
            data = _generic.describe(estimator, problem, options.selection)
            model = _generic.make_scorer(estimator, scoring, space, problem, options, threads)
        return _core.Search(data, model, options)
