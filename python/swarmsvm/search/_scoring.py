"""One metric or several, from names or scorers, as the scores of a fold."""

from collections.abc import Mapping
from typing import Any

from sklearn.metrics import check_scoring

from swarmsvm import _checks


class Scoring:
    """With several metrics, the one that `refit` names steers the search, or else the first."""

    def __init__(self, estimator: Any, scoring: Any, refit: Any) -> None:
        scoring = sorted(scoring, key=str) if isinstance(scoring, set) else scoring
        self.scorer = check_scoring(estimator, scoring)
        self._refit = refit
        if isinstance(scoring, (list, tuple)):
            scoring = {name: name for name in scoring}
        #: The metrics by name, if several are listed.
        self.named: dict[str, Any] = dict(scoring) if isinstance(scoring, Mapping) else {}
        self.leading = self.named[self._leading_name(self.named)] if self.named else scoring

    def _leading_name(self, names: Mapping[str, Any]) -> str:
        if isinstance(self._refit, str) or (self._refit and not callable(self._refit)):
            return _checks.choice("With several metrics, refit", self._refit, names)
        return next(iter(names))

    def __call__(self, model: Any, X: Any, y: Any, **params: Any) -> tuple[float, dict[str, float]]:
        """Return the leading score and, if there are several, all of them by name."""
        scores = self.scorer(model, X, y, **params)
        if not isinstance(scores, Mapping):
            return float(scores), {}
        named = {name: float(score) for name, score in scores.items()}
        return named[self._leading_name(named)], named
