import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import close_old_connections, connection

from annotator import commits
from annotator.models import AllowedHost
from tests.services import wait_until

pytestmark = pytest.mark.usefixtures("transactional_db")


def add(name):
    return AllowedHost.objects.create(name=name).name, threading.get_ident()


def fail():
    raise OSError("The disk is full")


def at_once(*writes):
    """On SQLite, all of the writes are waiting before any is done."""

    def commit(write):
        try:
            return commits.commit_together(write)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(writes)) as pool, commits._committing:
        futures = [pool.submit(commit, write) for write in writes]
        wait_until(lambda: connection.vendor != "sqlite" or len(commits._waiting) == len(writes))
    return futures


def test_a_connection_outlives_its_request():
    connection.ensure_connection()
    opened = connection.connection

    close_old_connections()

    assert connection.connection is opened


def test_each_writer_gets_its_own_result_and_on_sqlite_one_thread_commits_for_all():
    names = ["a.example", "b.example", "c.example"]

    results = [future.result() for future in at_once(*(partial(add, name) for name in names))]

    assert [name for name, _thread in results] == sorted(AllowedHost.objects.values_list("name", flat=True)) == names
    assert connection.vendor != "sqlite" or len({thread for _name, thread in results}) == 1


def test_a_write_is_stored_only_if_its_writer_is_told_so_and_a_failure_holds_up_no_later_one():
    added, failed = at_once(partial(add, "a.example"), fail)

    assert isinstance(failed.exception(), OSError)
    assert AllowedHost.objects.exists() == (added.exception() is None)
    assert commits.commit_together(partial(add, "b.example"))[0] == "b.example"
