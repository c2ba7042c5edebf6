"""Scoring candidates on the workers of a Dask cluster. Importing this needs `distributed`."""

import math
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import distributed
from joblib import parallel_config
from sklearn import config_context, get_config

from swarmsvm import _core
from swarmsvm.search._evaluation import Evaluate, Evaluation, Folds, Request, evaluate_here

#: A task has at most this many groups of candidates for each thread of its worker.
_GROUPS_PER_THREAD = 10


class _Evaluator(distributed.WorkerPlugin):
    """The scheduler sends a plugin once to each worker, also to one that joins or restarts."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._config = evaluation, get_config()
        self._search: _core.Search | None = None

    def setup(self, worker: Any) -> None:
        self._threads, self._lock = worker.state.nthreads, threading.Lock()

    def evaluate(self, request: Request) -> list[Folds]:
        with self._lock, config_context(**self._config), parallel_config(backend="threading"):
            if self._search is None:
                self._search = self._evaluation.start(_core.SearchOptions(), self._threads)
            return evaluate_here(self._search, self._threads, request)


def _evaluate_on_worker(plugin: str, request: Request) -> list[Folds]:
    answer: list[Folds] = distributed.get_worker().plugins[plugin].evaluate(request)
    return answer


def _evaluate(client: Any, plugin: str, search: _core.Search, request: Request) -> list[Folds]:
    """Keeps one task on each worker. Dask runs the task of a worker that dies on another."""
    deadline = time.monotonic() + request.seconds
    answer: list[Folds] = [[None] * len(request.fold_order) for _ in request.candidates]
    waiting = search.groups(request.for_core())
    threads = client.nthreads() or {None: 1}  # With no worker yet, a task waits for one.
    share = len(waiting) / sum(threads.values())
    running: dict[Any, tuple[Any, list[int]]] = {}
    idle = list(threads)
    try:
        while waiting or running:
            while idle and waiting:
                worker = idle.pop()
                count = math.ceil(min(share, _GROUPS_PER_THREAD) * threads[worker])
                positions = sorted(position for group in waiting[:count] for position in group)
                del waiting[:count]
                part = request.part(positions, deadline - time.monotonic())
                where = {"workers": [worker], "allow_other_workers": True} if worker else {}
                task = client.submit(
                    partial(_evaluate_on_worker, plugin, part),
                    key=f"swarmsvm-{uuid.uuid4()}",
                    **where,
                )
                running[task] = worker, positions
            for task in distributed.wait(list(running), return_when="FIRST_COMPLETED").done:
                worker, positions = running.pop(task)
                idle.append(worker)
                for position, folds in zip(positions, task.result(), strict=True):
                    answer[position] = folds
            if time.monotonic() >= deadline:
                waiting.clear()
    finally:
        if running:
            client.cancel(list(running))
    return answer


@contextmanager
def on_cluster(client: Any, evaluation: Evaluation, search: _core.Search) -> Iterator[Evaluate]:
    plugin = f"swarmsvm-{uuid.uuid4()}"
    client.register_plugin(_Evaluator(evaluation), name=plugin)
    try:
        yield partial(_evaluate, client, plugin, search)
    finally:
        client.unregister_worker_plugin(plugin)
