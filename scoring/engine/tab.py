"""One warm browser with one tab, which renders one page at a time."""

import asyncio
import base64
import os
from functools import partial
from typing import Any, NamedTuple, Self

import msgspec

from annotator.design import limits
from annotator.design.text import _
from scoring.engine.chromium import chromium_command, launch_failure
from scoring.engine.devtools import DevTools, DevToolsError
from scoring.engine.evidence import Census, Measurements, Render
from scoring.engine.results import OutputError
from scoring.engine.site import ADDRESS, POLICY, Site

PAGE_ELEMENTS = 20_000
PAGE_HEIGHT = 30_000
PAGE_PIXELS = 60_000_000
PAGE_REQUESTS = 2_000
PAGE_DOWNLOADS = 256 * limits.MIB
PAGE_MEMORY = 1024 * limits.MIB

KEPT_VARIABLES = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR", "CHROME_DEVEL_SANDBOX")
GENERIC_FONTS = {"standard": "Tinos", "serif": "Tinos", "sansSerif": "Arimo", "fixed": "Cousine"}
MEDIA = {"prefers-color-scheme": "light", "prefers-reduced-motion": "no-preference", "forced-colors": "none"}
START_SECONDS = 180


class Scripts(NamedTuple):
    host: str
    """Runs in each document before its own code."""
    measure: str


class Tab:
    def __init__(self, browser: DevTools, scripts: Scripts) -> None:
        self.browser = browser
        self.version = ""
        self.library = ""
        """The library that the browser holds. Sending it again would cost more than most pages do."""
        self.crashed = asyncio.Event()
        self._scripts = scripts
        self._site: Site | None = None
        self._requests = self._downloaded = 0
        self._session = self._library_id = ""
        self._opened = False
        self._loading: set[str] = set()
        self._loaded = asyncio.Event()
        browser.listeners |= {
            "Inspector.targetCrashed": lambda _event: self.crashed.set(),
            "Fetch.requestPaused": self._answer,
            "Network.requestWillBeSent": self._load_began,
            "Network.loadingFinished": self._load_ended,
            "Network.loadingFailed": self._load_ended,
        }

    @classmethod
    async def start(cls, fonts: str, scripts: Scripts) -> Self:
        environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        environment |= {"FONTCONFIG_FILE": fonts, "LANG": "en_US.UTF-8", "TZ": "UTC"}
        tab = cls(await DevTools.start(chromium_command(), environment), scripts)
        try:
            await asyncio.wait_for(tab._prepare(), START_SECONDS)
        except BaseException as error:
            log = tab.browser.log()
            await tab.browser.close()
            if isinstance(error, DevToolsError | TimeoutError):
                raise launch_failure(log or str(error)) from error
            raise
        return tab

    async def _prepare(self) -> None:
        send = self.browser.send
        self.version = (await send("Browser.getVersion"))["product"].partition("/")[2]
        context = await send("Target.createBrowserContext")
        await send("Browser.setDownloadBehavior", behavior="deny", **context)
        target = await send("Target.createTarget", url="about:blank", **context)
        self._session = (await send("Target.attachToTarget", flatten=True, **target))["sessionId"]
        await self._send("Page.enable")
        await self._send("Page.setFontFamilies", fontFamilies=GENERIC_FONTS)
        await self._send("Page.addScriptToEvaluateOnNewDocument", source=self._scripts.host)
        await self._send("Emulation.setFocusEmulationEnabled", enabled=True)
        await self._send("Emulation.setLocaleOverride", locale="en-US")
        await self._send("Emulation.setTimezoneOverride", timezoneId="UTC")
        await self._send("Emulation.setEmulatedMedia", features=[{"name": k, "value": v} for k, v in MEDIA.items()])
        await self._send("Fetch.enable")
        await self._send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)

    async def render(self, site: Site, width: int, height: int) -> Render:
        frame = await self._open(site, width, height)
        while await self._evaluate("__layermark.step()"):
            await self._loaded.wait()
        if site.fault:
            raise site.fault
        # From here on the page stands still: none of its timers, handlers or observers runs again.
        await self._send("Emulation.setScriptExecutionDisabled", value=True)
        # A world without a name would be a new one each time, and each is set up again for every later page.
        world = (await self._send("Page.createIsolatedWorld", frameId=frame, worldName="measure"))["executionContextId"]
        size = await self._evaluate(f"{self._scripts.measure}; layermark.freeze()", world)
        if not size["address"].startswith(ADDRESS):
            raise left_the_page()
        full_height = max(height, size["height"])
        _check_size(size["elements"], width, height, full_height)

        census = Census()
        if site.library:
            if failure := await self._evaluate("__page.failure()"):
                cause = _storable(failure)
                raise OutputError(_("The page failed while rendering: %(cause)s") % {"cause": cause})
            census = msgspec.json.decode(await self._evaluate("__page.census()"), type=Census)
        arguments = msgspec.json.encode([census.own if site.library else None, census.portals, site.sheets]).decode()
        measured = await self._evaluate(f"layermark.measure(...{arguments})", world)
        shot = await self._send(
            "Page.captureScreenshot",
            optimizeForSpeed=True,
            captureBeyondViewport=full_height > height,
            clip={"x": 0, "y": 0, "width": width, "height": full_height, "scale": 1},
        )
        measurements = msgspec.json.decode(measured, type=Measurements)
        return Render(measurements, census, base64.b64decode(shot["data"]), self.version)

    async def clear(self) -> None:
        """Leave the page with its scripts off, so that it gets no last word."""
        self._site = None
        await self._send("Emulation.setScriptExecutionDisabled", value=True)
        await self._send("Page.navigate", url="about:blank")
        await self._evaluate("'The blank page has arrived when this is answered.'")
        await self._send("Page.resetNavigationHistory")

    async def _open(self, site: Site, width: int, height: int) -> str:
        if site.library != self.library:
            if self._library_id:
                await self._send("Page.removeScriptToEvaluateOnNewDocument", identifier=self._library_id)
            added = await self._send("Page.addScriptToEvaluateOnNewDocument", source=site.library)
            self.library, self._library_id = site.library, added["identifier"]
        self._site, self._opened, self._requests, self._downloaded = site, False, 0, 0
        self._loading.clear()
        self._loaded.set()
        screen = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        await asyncio.gather(
            self._send("Emulation.setDeviceMetricsOverride", **screen, deviceScaleFactor=1, mobile=False),
            self._send("Emulation.setScriptExecutionDisabled", value=False),
        )
        return (await self._send("Page.navigate", url=ADDRESS))["frameId"]

    def _answer(self, event: dict[str, Any]) -> None:
        self._requests += 1
        reply = partial(self.browser.post, session=self._session, requestId=event["requestId"])
        site = self._site if self._requests <= PAGE_REQUESTS and self._downloaded <= PAGE_DOWNLOADS else None
        document = event["resourceType"] == "Document"
        if document and self._opened:
            # "No content" keeps the page where it is.
            reply("Fetch.fulfillRequest", responseCode=204)
        # Until the page's document is asked for, any request is a straggler from the page before.
        elif site and (document or self._opened) and (answer := site.answer(event["request"]["url"])):
            self._opened = True
            self._downloaded += len(answer[1])
            reply("Fetch.fulfillRequest", **_response(*answer))
        else:
            reply("Fetch.failRequest", errorReason="BlockedByClient")

    def _load_began(self, event: dict[str, Any]) -> None:
        """A page cannot tell when its backgrounds, or sheets and scripts that it adds, have arrived."""
        if event.get("type") in ("Image", "Stylesheet", "Script"):
            self._loading.add(event["requestId"])
            self._loaded.clear()

    def _load_ended(self, event: dict[str, Any]) -> None:
        self._loading.discard(event["requestId"])
        if not self._loading:
            self._loaded.set()

    async def _evaluate(self, expression: str, world: int | None = None) -> Any:
        where = {"contextId": world} if world else {}
        answer = await self._send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True, **where
        )
        if details := answer.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"]).partition("\n")[0]
            raise unmeasurable(cause)
        return answer["result"].get("value")

    async def _send(self, method: str, **parameters: Any) -> dict[str, Any]:
        return await self.browser.send(method, self._session, **parameters)


def _response(kind: str, body: bytes) -> dict[str, Any]:
    headers = {
        "Content-Type": kind,
        "Content-Security-Policy": POLICY,
        "Access-Control-Allow-Origin": "*",
        "Cache-Control": "no-store",
    }
    return {
        "responseCode": 200,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": body,
    }


def _storable(words: str) -> str:
    """What a page says, as one short line that a database can hold."""
    return " ".join(words[:500].encode(errors="replace").decode().replace("\0", "").split())


def unmeasurable(cause: str) -> OutputError:
    return OutputError(_("The page cannot be measured: %(cause)s") % {"cause": _storable(cause)})


def left_the_page() -> OutputError:
    return OutputError(_("The page went to another address."))


def _check_size(elements: int, width: int, height: int, full_height: int) -> None:
    if elements > PAGE_ELEMENTS:
        raise OutputError(
            _("The page has %(count)d elements; the limit is %(limit)d.") % {"count": elements, "limit": PAGE_ELEMENTS}
        )
    if full_height > (limit := max(height, min(PAGE_HEIGHT, PAGE_PIXELS // width))):
        raise OutputError(
            _("The page is %(height)d px high; the limit is %(limit)d.") % {"height": full_height, "limit": limit}
        )
