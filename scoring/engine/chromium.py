"""Finding Chromium, and the command that starts it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from annotator.design.text import _
from scoring.engine.results import EngineError

PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
FLAGS = (
    *(
        "--headless",
        "--no-startup-window",
        "--no-first-run",
        "--mute-audio",
        "--log-level=2",
        "--disable-dev-shm-usage",
    ),
    # Nothing but the page runs, and nothing slows it down.
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad"),
    *("--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps"),
    *("--password-store=basic", "--use-mock-keychain", "--disable-field-trial-config", "--disable-hang-monitor"),
    *("--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-back-forward-cache"),
    "--disable-features=RenderDocument,ProactivelySwapBrowsingInstance,PaintHolding,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,Translate",
    # No name resolves, not even an address, and WebRTC has no way round that.
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-quic"),
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # One process for page after page keeps the library compiled.
    *("--disable-site-isolation-trials", "--renderer-process-limit=1"),
    # Optimised code ends with its page, so only a very hot function repays the making of it.
    "--js-flags=--no-flush-bytecode --invocation-count-for-maglev=30000 --invocation-count-for-turbofan=300000",
    # The same pixels on every machine.
    *("--disable-gpu", "--enable-unsafe-swiftshader", "--force-color-profile=srgb", "--hide-scrollbars"),
    *("--disable-lcd-text", "--font-render-hinting=none", "--disable-skia-runtime-opts", "--disable-partial-raster"),
    *("--disable-checker-imaging", "--disable-smooth-scrolling", "--blink-settings=imageAnimationPolicy=2"),
    *("--enable-features=CDPScreenshotNewSurface", "--lang=en-US", "--accept-lang=en-US"),
)


def find_chromium() -> str | None:
    """The one in LAYERMARK_CHROMIUM, else one on PATH. None stands for Playwright's own."""
    if chosen := os.environ.get("LAYERMARK_CHROMIUM"):
        if not (path := shutil.which(chosen)):
            raise EngineError(_("LAYERMARK_CHROMIUM names “%(path)s”, which is not a program.") % {"path": chosen})
        return path
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


def chromium_command() -> list[str]:
    if not (program := find_chromium() or _playwrights_own()):
        raise EngineError(_("Chromium was not found. Run “layermark setup”, or name one in LAYERMARK_CHROMIUM."))
    return [program, *FLAGS, *([] if _can_sandbox() else ["--no-sandbox"])]


def launch_options() -> dict[str, Any]:
    """For Playwright's `launch`, which by itself turns the sandbox off."""
    return {"executable_path": find_chromium(), "chromium_sandbox": _can_sandbox()}


def launch_failure(log: str) -> EngineError:
    if any(words in log for words in ("No usable sandbox", "sandboxing failed", "new namespace")):
        return EngineError(
            _("Chromium cannot start its sandbox. Allow user namespaces, or install your system's chromium-sandbox.")
        )
    return EngineError(_("Chromium does not start: %(cause)s") % {"cause": log.strip().rpartition("\n")[2]})


def _can_sandbox() -> bool:
    return os.geteuid() != 0


def _playwrights_own() -> str | None:
    folder = download_folder()
    return next(map(str, Path(folder).glob("*/*headless?shell")), None) if folder else None


def download_folder() -> str | None:
    """Where Playwright keeps the headless shell that `layermark setup` gets for a system without Chromium."""
    plan = [sys.executable, "-m", "playwright", "install", "--dry-run", "--only-shell", "chromium"]
    said = subprocess.run(plan, capture_output=True, text=True, check=False).stdout
    return found[1] if (found := re.search(r"Install location:\s+(.*headless.*)", said)) else None
