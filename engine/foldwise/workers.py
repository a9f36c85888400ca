"""Spreads fits over the cores, or over any other Executor, without changing a digit."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from itertools import islice
from threading import Event
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from foldwise.errors import InputError
from foldwise.stopping import checkpoint, stoppable

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Done = TypeVar("Done")

STOP_LATENCY = 0.05
MOST_JOBS = 256


class Workers:
    """Threads on this computer. The numerical kernels release the interpreter lock."""

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and not 1 <= jobs <= MOST_JOBS:
            raise InputError(f"The number of cores cannot be {jobs:,}. Choose from 1 to {MOST_JOBS}.")
        self.jobs = jobs or os.cpu_count() or 1

    def each(
        self, work: Callable[[Shared, Task], Done], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Done]]:
        """Each task with `work(shared, task)`, as they end. Closing the iterator abandons the rest."""
        abandoned = Event()

        def attempt(task: Task) -> Done:
            with stoppable(abandoned):
                return work(shared, task)

        pool = ThreadPoolExecutor(self.jobs, "foldwise-fit")
        # One BLAS thread a fit: more would fight the other workers and change the order of sums.
        with ThreadpoolController().limit(limits=1, user_api="blas"):
            try:
                yield from completed(pool, attempt, tasks, 2 * self.jobs)
            finally:
                abandoned.set()
                pool.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        """Threads last only as long as their tasks, so there is nothing to release."""


def completed(
    pool: Executor, work: Callable[..., Done], tasks: Iterable[Task], ahead: int, *leading: Any
) -> Iterator[tuple[Task, Done]]:
    """Keeps only `ahead` tasks submitted, so that they start in order and Stop has little to undo."""
    waiting = iter(tasks)
    running: dict[Future[Done], Task] = {}
    while True:
        for task in islice(waiting, ahead - len(running)):
            running[pool.submit(work, *leading, task)] = task
        if not running:
            return
        checkpoint()
        for future in wait(running, STOP_LATENCY, FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
