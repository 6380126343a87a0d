"""Group commit for SQLite, which lets one writer in at a time and keeps the others out while it waits for the disk."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from django.db import connection, transaction

T = TypeVar("T")
Waiting = tuple[Callable[[], Any], Future[Any]]

_waiting: deque[Waiting] = deque()
_committing = threading.Lock()


def commit_together(write: Callable[[], T]) -> T:
    """Do a short write in a transaction, and return its result once that is committed.

    The writes of all threads that are waiting share one transaction, and if one of them raises, all do."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            return write()
    outcome: Future[T] = Future()
    _waiting.append((write, outcome))
    with _committing:
        if not outcome.done():
            _commit(_take_waiting())
    return outcome.result()


def _take_waiting() -> list[Waiting]:
    return [_waiting.popleft() for _ in range(len(_waiting))]


def _commit(group: list[Waiting]) -> None:
    try:
        with transaction.atomic():
            group += _take_waiting()  # These came while another process had the lock.
            results = [write() for write, _outcome in group]
    except BaseException as error:
        for _write, outcome in group:
            outcome.set_exception(error)
    else:
        for (_write, outcome), result in zip(group, results, strict=True):
            outcome.set_result(result)
