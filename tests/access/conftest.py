import socket

import pytest

from tests.access.calls import Caller, undone
from tests.access.world import World


@pytest.fixture(scope="module")
def shared_world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), undone():
        world = World()
        world.call = Caller(world.cast)
        yield world


@pytest.fixture
def world(shared_world, db, monkeypatch):
    """Whatever address, host or package a request names, nothing can be contacted."""

    def refuse(*args, **kwargs):
        pytest.fail("A request tried to call out.")

    for owner, name in ((socket.socket, "connect"), (socket, "getaddrinfo")):
        monkeypatch.setattr(owner, name, refuse)
    return shared_world
