"""A Chromium process, spoken to in its DevTools protocol over a pipe.

Playwright would relay each message through Node and watch each page besides, which costs a fifth of a render.
"""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Self

import msgspec

from annotator.design import limits
from scoring.engine.watchdog import kill_family

# Chromium reads messages from descriptor 3 and writes them to 4. If this process is killed, Chromium ends with the
# pipe, and the shell removes its profile.
ON_PIPES = '"$@" --remote-debugging-pipe --user-data-dir="$0" 3<&0 4>&1 </dev/null >&2; rm -rf "$0"'
MESSAGE_BYTES = 1024 * limits.MIB


class DevToolsError(Exception):
    """The browser refused a command, or has gone."""


class DevTools:
    def __init__(self, process: asyncio.subprocess.Process, profile: TemporaryDirectory[str], log: IO[bytes]) -> None:
        self.pid = process.pid
        self.listeners: dict[str, Callable[[dict[str, Any]], object]] = {}
        """By the name of their event."""
        self._process, self._profile, self._log = process, profile, log
        self._numbers = count(1)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self.gone: asyncio.Future[Any] = asyncio.ensure_future(self._read())
        """Done when the browser has stopped."""

    @classmethod
    async def start(cls, command: Sequence[str], environment: Mapping[str, str]) -> Self:
        profile = TemporaryDirectory(prefix="layermark-", ignore_cleanup_errors=True)
        log = Path(profile.name, "log").open("w+b")  # noqa: SIM115
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", ON_PIPES, profile.name, *command),
            env=environment,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            limit=MESSAGE_BYTES,
            start_new_session=True,
        )
        return cls(process, profile, log)

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def post(self, method: str, session: str = "", **parameters: Any) -> int:
        """Send a command whose answer is of no interest."""
        assert self._process.stdin
        message = {"id": (number := next(self._numbers)), "method": method, "params": parameters, "sessionId": session}
        if not self._process.stdin.is_closing():
            self._process.stdin.write(msgspec.json.encode(message) + b"\0")
        return number

    async def send(self, method: str, session: str = "", **parameters: Any) -> dict[str, Any]:
        answer: asyncio.Future[dict[str, Any]] = asyncio.Future()
        self._waiting[self.post(method, session, **parameters)] = answer
        await asyncio.wait([answer, self.gone], return_when=asyncio.FIRST_COMPLETED)
        message = answer.result() if answer.done() else {"error": {"message": "The browser has stopped."}}
        if "error" in message:
            raise DevToolsError(message["error"]["message"])
        return message["result"]

    async def close(self) -> None:
        if self._process.returncode is None:
            kill_family(self.pid)
        self.gone.cancel()
        await asyncio.wait([self.gone])
        assert self._process.stdin
        self._process.stdin.close()
        await self._process.communicate()
        self._log.close()
        self._profile.cleanup()

    async def _read(self) -> None:
        assert self._process.stdout
        with suppress(asyncio.IncompleteReadError):
            while True:
                # Unlike msgspec, this takes the lone surrogates that a page can put into a message.
                message = json.loads((await self._process.stdout.readuntil(b"\0"))[:-1])
                if answer := self._waiting.pop(message.get("id"), None):
                    answer.set_result(message)
                elif listener := self.listeners.get(message.get("method")):
                    listener(message["params"])
