"""Fetches several things at once. What is no longer wanted is stopped."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from tfrepro.progress import until

_MAX_AT_ONCE = 8
# Stopped work has this long to clear up. One that hangs on a silent server is left behind.
_GRACE_SECONDS = 2

T = TypeVar("T")


@contextmanager
def in_background(*works: Callable[[], T]) -> Iterator[list[Future[T]]]:
    """Whichever has not ended with the block is stopped. An error shows only in its result."""
    stopping, room = threading.Event(), threading.Semaphore(_MAX_AT_ONCE)
    futures = [Future[T]() for _ in works]

    def carry_out(work: Callable[[], T], future: Future[T]) -> None:
        try:
            with room, until(stopping):
                future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    # A pool's threads would be waited for as Python exits, and so hold up Ctrl-C.
    threads = [
        threading.Thread(target=copy_context().run, args=[partial(carry_out, *pair)], daemon=True)
        for pair in zip(works, futures, strict=True)
    ]
    try:
        for thread in threads:
            thread.start()
        yield futures
    finally:
        stopping.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))


def side_by_side(works: Iterable[Callable[[], T]]) -> list[T]:
    """The results, or the error, that they would have given one after another."""
    if len(works := list(works)) < 2:
        return [work() for work in works]
    with in_background(*works) as futures:
        return [future.result() for future in futures]
