"""Ending a run on Ctrl-C, a queue's time limit or a closed terminal."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Timer

from typer import Exit, echo

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_EXIT_SECONDS = 2


@contextmanager
def stopping_cleanly(cache: Path | None) -> Iterator[None]:
    """Make a signal unwind the block, which saves answers and stops workers, and then exit."""
    received: list[signal.Signals] = []

    def stop(number: int, _frame: object) -> None:
        received.append(signal.Signals(number))
        # A queue and a job script may each send theirs, and that must not cut the saving short.
        if len(received) == 1 or number == signal.SIGINT:
            raise KeyboardInterrupt

    with ExitStack() as handlers:
        for each in _STOPS:
            if signal.getsignal(each) != signal.SIG_IGN:  # As under nohup.
                handlers.callback(signal.signal, each, signal.signal(each, stop))
        try:
            yield
        except BaseException:
            if not received:
                raise
            echo(f"Stopped by {received[0].name}. {how_to_resume(cache)}", err=True)
            # All is saved, but Python would wait for threads whose tasks may take minutes.
            deadline = Timer(_EXIT_SECONDS, os._exit, [128 + received[0]])
            deadline.daemon = True
            deadline.start()
            raise Exit(128 + received[0]) from None


def how_to_resume(cache: Path | None) -> str:
    if cache is None:
        return "Pass --cache DIR to make a run resumable."
    return f"Run the same command again to resume from {cache}."
