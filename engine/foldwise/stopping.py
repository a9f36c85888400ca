"""Lets long work notice Stop without every function carrying a flag."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


class Stopped(BaseException):
    """Not an Exception, so that the handling of one model's failure cannot swallow it."""


@contextmanager
def stoppable(stop: Event) -> Iterator[None]:
    """Within this block, on this thread, `checkpoint` raises once `stop` is set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def checkpoint() -> None:
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Stopped
