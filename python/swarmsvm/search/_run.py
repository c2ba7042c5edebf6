"""Running a search: here or on a cluster, and with or without a checkpoint."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from joblib.parallel import get_active_backend

from swarmsvm import _core
from swarmsvm.search import _results
from swarmsvm.search._checkpoint import Checkpoint
from swarmsvm.search._evaluation import Evaluate, Evaluation, as_relay, evaluate_here
from swarmsvm.search._predictions import NotNativeError

Callback = Callable[[_results.Progress], bool | None]


def dask_client() -> Any:
    """The client of `joblib.parallel_config(backend="dask")`, or None outside it."""
    backend = get_active_backend()[0]
    if type(backend).__name__ != "DaskDistributedBackend":
        return None
    try:
        sys.modules["distributed"].get_worker()
    except ValueError:
        return backend.client
    # This search is itself a task. If all such waited for tasks of their own, none would run.
    return None


def _scorers(
    evaluation: Evaluation, search: _core.Search, threads: int
) -> AbstractContextManager[Evaluate]:
    if (client := dask_client()) is None:
        return nullcontext(partial(evaluate_here, search, threads))
    from swarmsvm.search._dask import on_cluster  # noqa: PLC0415 - Dask is optional

    return on_cluster(client, evaluation, search)


def _run(
    evaluation: Evaluation,
    options: _core.SearchOptions,
    threads: int,
    checkpoint: Checkpoint | None,
) -> _core.SearchResult:
    search = evaluation.start(options, threads)
    if checkpoint is None and dask_client() is None:
        return search.run(None, threads)
    with _scorers(evaluation, search, threads) as evaluate:
        return search.run(
            as_relay(partial(checkpoint.answer, evaluate) if checkpoint else evaluate), threads
        )


def run_search(
    evaluation: Evaluation,
    options: _core.SearchOptions,
    threads: int,
    checkpoint: Checkpoint | None,
    callback: Callback | None,
    verbose: int,
) -> tuple[_core.SearchResult, str]:
    """Return the result, and whether the fits were "native" or in "python"."""

    def after_generation(progress: _results.Progress) -> bool:
        is_new = checkpoint is None or checkpoint.finish_generation(progress.n_evals)
        return bool(is_new and callback is not None and callback(progress))

    options.start = evaluation.space.start()
    options.inverse_to_features = evaluation.space.gamma_position()
    if callback is not None or checkpoint is not None:
        options.set_callback(_results.adapt_callback(after_generation, evaluation.space))
    bar = _results.ProgressBar(verbose)
    if bar.is_wanted:
        options.progress = bar.update
    try:
        try:
            result, evaluator = _run(evaluation, options, threads, checkpoint), "native"
        except NotNativeError:
            in_python = replace(evaluation, is_native=False)
            result, evaluator = _run(in_python, options, threads, checkpoint), "python"
        evaluations = result.history[-1].evaluations
        bar.update(evaluations, evaluations)
    finally:
        bar.close()
    return result, evaluator
