"""Starting Django for the commands that need the database."""

import gc
import os
import socket
from collections.abc import Callable

import click

from annotator.base.errors import InputError


def _use_data_folder(context: click.Context, parameter: click.Parameter, folder: str | None) -> None:
    if folder:
        os.environ["LAYERMARK_DATA"] = folder


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, resolve_path=True),
    expose_value=False,
    callback=_use_data_folder,
    help="The data folder. Default: $LAYERMARK_DATA, else your user data folder.",
)


def address_options(function: Callable[..., None]) -> Callable[..., None]:
    host = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
    return host(click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))(function))


def require_free_port(host: str, port: int) -> None:
    """Refuse a port that is taken. The web server's processes share theirs, and would share it with another server."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from error


def start_django() -> None:
    import django

    import layermark.celery  # noqa: F401  Tasks are queued through this app.

    django.setup()
    # Layer trees and rows are many small objects without cycles. At the default threshold, garbage collection can
    # take 40% of the time spent reading them.
    gc.set_threshold(10_000)


def open_database() -> None:
    """Start Django, and migrate the database if it lacks this version's tables."""
    start_django()
    from django.db import OperationalError

    from layermark.upkeep.upgrade import migrate

    try:
        migrate()
    except OperationalError as error:
        raise InputError(f"The database cannot be used: {error}") from error
