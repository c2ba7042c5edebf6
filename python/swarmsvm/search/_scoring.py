"""One metric or several, from names or scorers, as the scores of a fold."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any

from sklearn import get_config
from sklearn.metrics import check_scoring

from swarmsvm import _checks


def _takes_weights(scorer: Any) -> bool:
    """A joint scorer of several metrics counts as one that does."""
    if hasattr(scorer, "_estimator"):  # It stands for that estimator's own method.
        scorer = scorer._estimator.score
    takes = inspect.signature(getattr(scorer, "_score_func", scorer)).parameters.values()
    return any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in takes)


def _unweighted(params: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in params.items() if name != "sample_weight"}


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

    def accepted(self, params: dict[str, Any]) -> dict[str, Any]:
        """Without the weights, if the metric takes none. scikit-learn's searches do the same."""
        if "sample_weight" not in params or _takes_weights(self.scorer):
            return params
        warnings.warn("The scorer takes no sample_weight, so only the fits use it.", stacklevel=3)
        return _unweighted(params)

    def _scores(self, model: Any, X: Any, y: Any, params: dict[str, Any]) -> Any:
        if (
            not (self.named and "sample_weight" in params)
            or get_config()["enable_metadata_routing"]
        ):
            return self.scorer(model, X, y, **params)
        # One by one, as scikit-learn's joint scorer cannot give weights to a plain function.
        scorers = {name: check_scoring(model, metric) for name, metric in self.named.items()}
        return {
            name: scorer(model, X, y, **(params if _takes_weights(scorer) else _unweighted(params)))
            for name, scorer in scorers.items()
        }

    def __call__(self, model: Any, X: Any, y: Any, **params: Any) -> tuple[float, dict[str, float]]:
        """Return the leading score and, if there are several, all of them by name."""
        scores = self._scores(model, X, y, params)
        if not isinstance(scores, Mapping):
            return float(scores), {}
        named = {name: float(score) for name, score in scores.items()}
        return named[self._leading_name(named)], named
