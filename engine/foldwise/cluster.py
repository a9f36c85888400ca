"""Sends the same fits to a Dask scheduler that the user names. This is Foldwise's only use of a network."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from threadpoolctl import threadpool_limits

from foldwise.errors import InputError
from foldwise.version import VERSION
from foldwise.workers import Done, Shared, Task, Workers, completed

PATIENCE = 10  # seconds to wait for the scheduler, and then for a first worker


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "This copy of Foldwise cannot use a cluster. Install it with the extra: foldwise[cluster]."
            ) from None
        try:
            self.client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Check the address and that it runs."
            ) from None
        try:
            self.client.wait_for_workers(1, timeout=PATIENCE)
            versions = set(self.client.run(_version).values())
        except Exception:  # no worker, or one without Foldwise, fails in whatever way Dask chooses
            versions = set()
        if versions != {VERSION}:
            self.close()
            raise InputError(
                f"The cluster at {address} needs running workers that all have Foldwise {VERSION}."
            )
        self.jobs = sum(self.client.nthreads().values())

    def each(
        self, work: Callable[[Shared, Task], Done], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Done]]:
        # Submitted, not scattered: the scheduler then keeps a copy, and outlives any worker.
        held = self.client.submit(_same, shared, pure=False)
        with self.client.get_executor(pure=False) as pool:
            yield from completed(pool, _on_worker, tasks, 2 * self.jobs, work, held)

    def close(self) -> None:
        self.client.close()


def _version() -> str:
    return VERSION


def _same(shared: Shared) -> Shared:
    return shared


def _on_worker(work: Callable[[Any, Any], Any], shared: Any, task: Any) -> Any:
    threadpool_limits(1, "blas")  # left in place: the worker's other threads are fitting too
    return work(shared, task)
