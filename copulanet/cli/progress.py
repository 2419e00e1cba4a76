"""Progress on standard error: one live line on a terminal, and timestamped lines in a log."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread
from time import monotonic, strftime

from rich.console import Console

from copulanet.pipeline.coordinator import Progress, Watch

SECONDS_BETWEEN_LOG_LINES = 10
_SECONDS_BETWEEN_REDRAWS = 0.25
_RATE_SECONDS = 30  # The rate of work is that of about this long a past.


class _Meter:
    """The latest progress, and how fast it came."""

    def __init__(self) -> None:
        self.progress = Progress("starting")
        self._start = monotonic()
        self._history = deque([(self._start, 0)])

    def describe(self) -> str:
        progress, now = self.progress, monotonic()
        self._history.append((now, progress.computed))
        while now - self._history[1][0] > _RATE_SECONDS:
            self._history.popleft()
        then, computed = self._history[0]
        rate = (progress.computed - computed) / (now - then + 1e-9)
        hits = progress.cached / max(progress.cached + progress.computed, 1)
        parts = [
            progress.edges is not None and f"{progress.edges:,} edges left",
            progress.pending and f"{progress.pending:,} to go",
            f"{progress.computed:,} computed at {rate:,.{0 if rate >= 10 else 2}f}/s",
            f"cache hits {hits:.0%}",
            f"{timedelta(seconds=int(now - self._start))} elapsed",
        ]
        step = progress.stage + (f", round {progress.round}" if progress.round else "")
        return f"{step}: {', '.join(str(part) for part in parts if part)}"


@contextmanager
def progress_display() -> Iterator[Watch]:
    """Give the function to tell of progress. Lines keep coming while it is not called."""
    meter, on_terminal = _Meter(), sys.stderr.isatty()

    def log() -> None:
        with suppress(OSError):  # A log on a full disk must not end the run.
            sys.stderr.write(f"{strftime('%Y-%m-%d %H:%M:%S')} {meter.describe()}\n")

    def watch(progress: Progress) -> None:
        before, meter.progress = meter.progress, progress
        if progress.stage != before.stage and not on_terminal:
            log()

    if on_terminal:
        with (
            Console(stderr=True).status("starting") as status,
            _repeating(lambda: status.update(meter.describe()), _SECONDS_BETWEEN_REDRAWS),
        ):
            yield watch
    else:
        with _repeating(log, SECONDS_BETWEEN_LOG_LINES):
            yield watch


@contextmanager
def _repeating(action: Callable[[], None], seconds: float) -> Iterator[None]:
    ended = Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            action()

    thread = Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
