"""Timing requests and commands against a running installation."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from bench.seed import LAYERMARK, median_ms
from tests.services import wait_until

QUICK_MS = 250
API = "/api/v1"


def figure(milliseconds):
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def interface_of(url):
    return "API" if url.startswith(API) else "page"


class Stopwatch:
    """A signed-in manager, and the figures so far by feature and interface."""

    def __init__(self, http, scratch):
        self.http, self.scratch, self.figures = http, Path(scratch), {}

    def time(self, feature, interface, action, repeat=False):
        start = time.perf_counter()
        result = action()
        spent = (time.perf_counter() - start) * 1000
        self.figures[feature, interface] = figure(median_ms(action, 5) if repeat and spent < QUICK_MS else spent)
        print(f"{feature}, {interface}: {self.figures[feature, interface]}", file=sys.stderr)
        return result

    def call(self, method, url, **body):
        response = self.http.request(method, url, **body)
        assert not response.is_error, f"{url}: {response.status_code} {response.text[:500]}"
        return response

    def ask(self, feature, url, method="GET", **body):
        """A request that changes nothing, and so can be repeated."""
        self.time(feature, interface_of(url), partial(self.call, method, url, **body), repeat=True)

    def read(self, feature, page, api=None):
        """Without `api`, its path is the page's."""
        self.ask(feature, page)
        self.ask(feature, API + (api or page))

    def write(self, feature, url, **body):
        """It lasts until the workers have done all that it started."""
        from annotator.models import Job
        from scoring.models import Run

        def action():
            response = self.call("POST", url, **body)
            for rows in (Job.objects, Run.objects):
                wait_until(lambda rows=rows: not rows.exclude(state__in=["done", "failed", "ready"]).exists(), 3600)
                assert not (errors := list(rows.exclude(state="done").values_list("state", "error"))), errors
            return response

        return self.time(feature, interface_of(url), action)

    def command(self, feature, *arguments):
        def action():
            done = subprocess.run([*LAYERMARK, *map(str, arguments)], capture_output=True, text=True)
            assert not done.returncode, f"{feature}: {done.stderr[-500:]}"

        self.time(feature, "command", action)
