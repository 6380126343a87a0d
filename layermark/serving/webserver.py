"""The production web server."""

import gc
import resource
import sys
from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

IDLE_SECONDS = 150
"""How long an idle connection stays open. It outlasts those of clients and proxies, such as Caddy's two minutes,
because a request that is sent just as the server closes the connection fails."""


class WebServer(BaseApplication):
    def __init__(self, host: str, port: int, processes: int) -> None:
        self.options = {
            "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "workers": processes,
            "worker_class": "gthread",
            "threads": 8,
            # Linux then deals the connections out. From one socket, the process that wakes first takes nearly all.
            "reuse_port": sys.platform == "linux",
            "keepalive": IDLE_SECONDS,
            "preload_app": True,
            "post_worker_init": _connect_storage,
            "timeout": 120,
            "graceful_timeout": 5,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        from layermark.wsgi import application

        # An uploaded folder holds one temporary file open for each of its files.
        with suppress(ValueError, OSError):
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        get_resolver().reverse_dict  # noqa: B018  Imports every view once, before the processes fork.
        connections.close_all()
        gc.freeze()  # Otherwise requests would wait while the garbage collector scans every imported object.
        return application


def _connect_storage(_worker: object) -> None:
    """Make a bucket's client before the first request. Otherwise each of the first threads makes one of its own."""
    getattr(default_storage, "bucket", None)
    gc.freeze()
