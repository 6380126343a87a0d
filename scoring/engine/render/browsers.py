"""A pool of warm browsers that any thread can render with."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from annotator.base import limits
from annotator.base.causes import coded
from annotator.base.text import gettext_noop
from scoring.engine.evidence import Render
from scoring.engine.render.chromium import not_starting
from scoring.engine.render.devtools import ProtocolError
from scoring.engine.render.fonts import Extras, font_configuration
from scoring.engine.render.scheduling import share_out_cores, wait_in_turn
from scoring.engine.render.site import Site
from scoring.engine.render.tab import PAGE_MEMORY, Scripts, Tab, left_the_page, unmeasurable
from scoring.engine.render.watchdog import Watchdog, largest_memory
from scoring.engine.results import EngineError, OutputError

T = TypeVar("T")

WORN_MEMORY = 550 * limits.MIB
"""A browser that holds more memory than this between pages is replaced."""
NAVIGATED = ("context was destroyed", "Cannot find context", "target navigated", "Not attached to an active page")
"""The words with which Chromium refuses a command whose document has been replaced."""


class Interrupted(OutputError):
    """The page did not finish. That counts as the output's fault only if a second try ends the same way."""


class Browsers:
    """A pool of browsers, driven on a thread of its own.

    Each renders one page at a time, so a crash costs only that page. A browser's fonts are fixed when it starts, so it
    renders only the designs that need those same fonts."""

    def __init__(self, size: int, seconds: float, scripts: Scripts) -> None:
        self._size, self._seconds, self._scripts = size, seconds, scripts
        self._fonts = cache(font_configuration)
        usual_fonts = self._fonts(())
        self._idle: list[Tab] = []
        self._tabs: dict[Tab, Path] = {}
        """Every open tab, with its browser's font configuration."""
        self._places = asyncio.Semaphore(size)
        self._door = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._loop.call_soon(wait_in_turn)
        self._thread = threading.Thread(target=self._loop.run_forever, name="browsers", daemon=True)
        self._thread.start()
        self._known_version = ""
        self._jobs: set[Future[Any]] = set()
        self._submitting = threading.Lock()
        self._closed = False
        self._first: Future[Tab] | None = asyncio.run_coroutine_threadsafe(self._start(usual_fonts), self._loop)
        """The first browser, until a page takes it. It starts at once, while that page is being built."""

    @property
    def starting(self) -> bool:
        """Whether the first browser is still starting, and no caller is waiting for it yet."""
        return bool((first := self._first) and not first.done())

    def render(self, site: Site, width: int, height: int, fonts: Extras = ()) -> Render:
        return self._run(self._render(site, width, height, self._fonts(fonts)))

    def version(self) -> str:
        """Name the browser by its version and platform, as its renders do."""
        self._known_version = self._known_version or self._run(self._version(self._fonts(())))
        return self._known_version

    def close(self) -> None:
        with self._submitting:
            self._closed = True
        for job in list(self._jobs):
            job.cancel()
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        with self._submitting:
            if self._closed:
                work.close()
                raise closed()
            self._jobs.add(job := asyncio.run_coroutine_threadsafe(work, self._loop))
        try:
            return job.result()
        except CancelledError:
            raise closed() from None
        finally:
            self._jobs.discard(job)

    async def _version(self, fonts: Path) -> str:
        async with self._places:
            tab = await self._take(fonts)
            self._idle.append(tab)
            return tab.version

    async def _render(self, site: Site, width: int, height: int, fonts: Path) -> Render:
        async with self._door:
            await self._places.acquire()
        try:
            with suppress(Interrupted, EngineError):
                return await self._attempt(await self._take(fonts, site.library), site, width, height)
        finally:
            self._places.release()

        # The second try has a new browser, and every place in the pool.
        async with self._door:
            for _place in range(self._size):
                await self._places.acquire()
            try:
                if self._idle:
                    await self._discard(self._idle.pop(0))
                return await self._attempt(await self._start(fonts), site, width, height)
            finally:
                for _place in range(self._size):
                    self._places.release()

    async def _attempt(self, tab: Tab, site: Site, width: int, height: int) -> Render:
        sound = False
        try:
            render = await self._guarded(tab, tab.render(site, width, height))
            # The watchdog only looks now and then, and on a fast machine a page is done between two looks.
            if (memory := largest_memory(tab.pid)) > PAGE_MEMORY:
                raise _too_much_memory()
            sound = memory < WORN_MEMORY
            return render
        except OutputError as error:
            sound = not isinstance(error, Interrupted) and largest_memory(tab.pid) < WORN_MEMORY
            raise
        finally:
            await (self._give_back(tab) if sound else self._discard(tab))

    async def _guarded(self, tab: Tab, work: Coroutine[Any, Any, T]) -> T:
        task, broken = asyncio.ensure_future(work), asyncio.ensure_future(tab.broken.wait())
        try:
            with Watchdog(tab.pid, self._seconds, PAGE_MEMORY) as watchdog:
                await asyncio.wait([task, broken], return_when=asyncio.FIRST_COMPLETED)
            if task.done() and not watchdog.verdict:
                if isinstance(task.exception(), OutputError | EngineError | None):
                    return task.result()
                # A call can fail just before the crash that caused it is announced.
                await asyncio.wait([broken], timeout=0.5)
        finally:
            task.cancel()
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
            broken.cancel()
        if watchdog.verdict == "time":
            raise Interrupted(
                coded(
                    "page_timed_out",
                    gettext_noop("The page was not finished after %(seconds)g s."),
                    seconds=self._seconds,
                )
            )
        if watchdog.verdict == "memory":
            raise _too_much_memory()
        if not tab.browser.alive:
            raise EngineError(coded("browser_stopped", gettext_noop("The browser stopped while it was rendering.")))
        if tab.broken.is_set():
            raise Interrupted(coded("tab_crashed", gettext_noop("The page crashed the browser's tab.")))
        cause = str(task.exception()).partition("\n")[0]
        if any(words in cause for words in NAVIGATED):
            raise Interrupted(str(left_the_page()))
        if isinstance(task.exception(), msgspec.DecodeError):
            raise unmeasurable(cause)
        raise EngineError(coded("browser_failed", gettext_noop("The browser failed: %(cause)s"), cause=cause))

    async def _take(self, fonts: Path, library: str = "") -> Tab:
        if first := self._first:
            self._first = None
            self._idle.append(await asyncio.wrap_future(first))
        self._idle.sort(key=lambda tab: (not tab.broken.is_set(), self._tabs.get(tab) == fonts, tab.library == library))
        if self._idle:
            if self._tabs.get(tab := self._idle.pop()) == fonts and not tab.broken.is_set():
                return tab
            await self._discard(tab)
        tab = await self._start(fonts)
        share_out_cores([each.pid for each in self._tabs])
        return tab

    async def _give_back(self, tab: Tab) -> None:
        try:
            await self._guarded(tab, tab.clear())
            self._idle.append(tab)
        except (OutputError, EngineError):
            await self._discard(tab)

    async def _discard(self, tab: Tab) -> None:
        self._tabs.pop(tab, None)
        await tab.browser.close()

    async def _start(self, fonts: Path) -> Tab:
        try:
            tab = await Tab.start(str(fonts), self._scripts)
        except (ProtocolError, OSError) as error:
            raise EngineError(not_starting(str(error))) from error
        self._tabs[tab] = fonts
        return tab

    async def _close(self) -> None:
        if self._first:
            await asyncio.gather(asyncio.wrap_future(self._first), return_exceptions=True)
        await asyncio.gather(*map(self._discard, list(self._tabs)))
        rest = asyncio.all_tasks() - {asyncio.current_task()}
        for task in rest:
            task.cancel()
        await asyncio.gather(*rest, return_exceptions=True)


def closed() -> EngineError:
    return EngineError(coded("scorer_closed", gettext_noop("The scorer was closed.")))


def _too_much_memory() -> Interrupted:
    return Interrupted(
        coded(
            "page_out_of_memory",
            gettext_noop("The page needs more than %(size)d MiB of memory."),
            size=PAGE_MEMORY // limits.MIB,
        )
    )
