"""The one scorer behind the app's tasks, `layermark score` and training loops."""

import atexit
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from typing import TYPE_CHECKING, Self

from annotator.base.causes import (
    message_of,
    set_message,
)
from annotator.base.errors import InputError
from annotator.base.replies import reply_text
from annotator.design.bundle import BundleDesign
from annotator.design.entries import Entry
from annotator.design.geometry import Rect
from annotator.design.matching.t2 import Answer, parse_answer, score_answer
from scoring.engine.outputs.discovery import Output, reply_output
from scoring.engine.results import DesignResult, Scored, Task, library_version

if TYPE_CHECKING:
    from scoring.engine.code import CodeScorer

PAGE_SECONDS = 10
MOST_BROWSERS = 16

Given = Output | str | None
"""An output, a model's whole reply, or None for a missing one."""


class Scorer:
    """A scorer keeps the bundler, the browsers and the encoder warm.

    It starts each when first needed, and is thread-safe. An output's fault gives a failed result. A fault of the
    machine raises `EngineError`, and one of the design `BundleError`."""

    def __init__(
        self,
        *,
        visual: bool = True,
        cache: bool = True,
        explain: bool = True,
        feedback: bool = True,
        page_seconds: float = PAGE_SECONDS,
    ) -> None:
        self._visual, self._cache, self._explain, self._page_seconds = visual, cache, explain, page_seconds
        self._feedback = feedback and explain
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # While a browser waits for a frame, its core compares images or else runs a spare browser.
        self._browsers = min(cores if visual else cores + 1, MOST_BROWSERS)
        self._code: CodeScorer | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        """Only the settings are pickled, so a copy in another process starts browsers of its own."""
        settings = {"visual": self._visual, "cache": self._cache, "explain": self._explain, "feedback": self._feedback}
        return partial(type(self), **settings, page_seconds=self._page_seconds), ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            code, self._code = self._code, None
        if code:
            code.close()

    def warm_up(self) -> None:
        """Start the first browser in the background, so that it is ready sooner for the first page."""
        self._code_scorer().warm_up()

    def score(self, design: BundleDesign, output: Given, task: Task = "t1", visual: bool | None = None) -> Scored:
        """Score one output against its design. `visual` overrides the scorer's own setting."""
        if isinstance(output, str):
            output = reply_output(output)
        if task == "t2":
            return Scored(design.id, _score_t2(design, output, self._explain, self._feedback))
        return self._code_scorer().score(design, output, self._visual if visual is None else visual)

    def score_many(self, pairs: Iterable[tuple[BundleDesign, Given]], task: Task = "t1") -> Iterator[Scored]:
        """Score many outputs in parallel. Results come in the order given, and it reads only a few pairs ahead."""
        if task == "t2":
            yield from (self.score(design, output, task) for design, output in pairs)
            return
        # Twice as many threads as browsers: some compare images while the others render.
        threads = 2 * self._browsers
        pool = ThreadPoolExecutor(threads, "scorer")
        waiting: deque[Future[Scored]] = deque()
        try:
            for design, output in pairs:
                waiting.append(pool.submit(self.score, design, output, task))
                if len(waiting) > 2 * threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def check(self, design: BundleDesign, output: Output | str, task: Task = "t1") -> str | None:
        """Return why the output would fail its design, or None. It tells nothing of the reference."""
        return self.score(design, output, task, visual=False).result.error

    def located_entries(self, design: BundleDesign, output: Output) -> list[tuple[Rect, Entry]]:
        """Read the design's entries from a page that implements it, each with its box there. No reference is read.

        A page that does not render raises `InputError`."""
        return self._code_scorer().located_entries(design, output)

    def fill_ves(self, design: BundleDesign, result: DesignResult, render: bytes | None) -> DesignResult:
        """Return the result with its missing VES computed from its stored render.

        It is unchanged if there is still none."""
        return self._code_scorer().visual_scorer.fill_ves(design, result, render)

    def browser(self) -> str:
        """Name the browser that renders here, by its version and platform, as results record it."""
        return self._code_scorer().browser()

    def _code_scorer(self) -> "CodeScorer":
        from scoring.engine.code import CodeScorer

        with self._lock:
            self._code = self._code or CodeScorer(self._browsers, self._page_seconds, self._cache, self._feedback)
            return self._code


_sharing = threading.Lock()


def shared_scorer() -> Scorer:
    """Return this process's scorer, which is closed when the process ends."""
    with _sharing:
        return _shared(os.getpid())


@cache
def _shared(_pid: int) -> Scorer:
    scorer = Scorer(feedback=False)
    atexit.register(scorer.close)
    return scorer


def _score_t2(design: BundleDesign, output: Output | None, explain: bool, feedback: bool) -> DesignResult:
    from scoring.engine.training.advice import reference_advice
    from scoring.engine.training.reward import answer_reward

    answer: Answer | None = None
    sources, error = {}, output and output.error
    if output and not error:
        data = output.files[output.name]
        try:
            if explain:
                sources[output.name] = reply_text(data)
            answer = parse_answer(data)
        except InputError as fault:
            error = message_of(fault)
    scored = score_answer(answer, design.entries, design.tree, design.library, explain)
    result = DesignResult(
        status="failed" if error else "scored" if output else "missing",
        metrics=scored.counts,
        left_out=scored.left_out,
        findings=scored.findings,
        sources=sources,
        versions=library_version(design.library),
    )
    if error:
        set_message(result, "error", error)
    elif output:
        result.reward = answer_reward(result.metrics)
        result.advice = reference_advice(result, design.tree, design.entries) if feedback else []
    return result
