import os
import secrets
import socket
import threading
from contextlib import suppress

import click

from annotator.base.errors import InputError
from layermark.bootstrap import address_options, data_option, open_database, require_free_port
from layermark.paths import ADDRESS_FILE, demo_folder
from layermark.serving.supervisor import Supervisor


@click.command()
@data_option
@address_options
@click.option("--demo", is_flag=True, help="Run the demo, by default in its own data folder, and print sign-in links.")
def command(host: str, port: int, demo: bool) -> None:
    """Run the web server and its workers until Ctrl-C."""
    os.environ.setdefault("LAYERMARK_LOG_FORMAT", "text")
    if demo:
        os.environ["LAYERMARK_DEMO_KEY"] = secrets.token_urlsafe()
        os.environ["LAYERMARK_DATA"] = os.environ.get("LAYERMARK_DATA") or str(demo_folder())
    if host in ("127.0.0.1", "localhost", "::1"):
        os.environ["LAYERMARK_LOOPBACK_ONLY"] = "1"
    require_free_port(host, port)
    open_database()

    from django.conf import settings
    from django.db import connections

    from annotator.actions.accounts import needs_first_account
    from annotator.views.accounts import demo_link, first_account_link
    from layermark.upkeep.system import missing_programs

    web = ["web", "--host", host, "--port", str(port)]
    with Supervisor([web, ["worker", "--queue", "default"], ["worker", "--queue", "render"]]) as supervisor:
        local = f"http://{'[::1]' if host == '::1' else '127.0.0.1'}:{port}"
        (settings.DATA / ADDRESS_FILE).write_text(local)
        address = settings.PUBLIC_URL or local
        lines = [f"Layermark is running at {address}", f"Data folder: {settings.DATA}"]
        if demo:
            from layermark.demo import audit_demo, load_demo

            lines += ["", "Sign in to the demo as:"]
            lines += [f"  {user.username:<12} {address}{demo_link(user)}" for user in load_demo()]
            threading.Thread(target=audit_demo, args=[supervisor.stopping], daemon=True).start()
        elif needs_first_account():
            lines += ["", f"Make the first account: {address}{first_account_link()}"]
        if missing := missing_programs():
            lines += ["", f"Scoring pages needs {' and '.join(missing)}. Run: layermark setup"]
        connections.close_all()
        while not _listening(host, port) and not supervisor.stopping.wait(0.1):
            if supervisor.children[0].poll() is not None:
                raise InputError("The web server did not start.")
        click.echo("\n".join([*lines, "", "Ctrl-C stops it."]))
        supervisor.watch()


def _listening(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=1):
        return True
    return False
