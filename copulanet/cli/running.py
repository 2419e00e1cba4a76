"""The options that say where tasks run, and what surrounds any long run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from copulanet.cli.signals import stopping_cleanly
from copulanet.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

    from copulanet.pipeline.coordinator import Progress

_COMPILING = "Compiling for this machine, which can take half a minute. Later runs skip this."


@dataclass(frozen=True)
class Running:
    """Where tasks run."""

    threads: Annotated[
        int | None, Option(min=1, metavar="N", help="Run on threads. [default: one per core]")
    ] = None
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Run on local processes, with a dashboard.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on an existing Dask cluster.")
    ] = None

    def __post_init__(self) -> None:
        if sum(each is not None for each in (self.threads, self.workers, self.scheduler)) > 1:
            raise InputError(
                "--threads, --workers and --scheduler each say where to run. Pass one."
            )

    @contextmanager
    def start(
        self, cache: Path | None
    ) -> Iterator[tuple[int | None, "Client | None", Callable[["Progress"], None]]]:
        """Give the `threads`, `client` and `watch` of a run. `cache` is what it can resume from."""
        from copulanet.cli.display import progress_display
        from copulanet.compiled import announcing_compilation

        with (
            stopping_cleanly(cache),
            announcing_compilation(lambda: echo(_COMPILING, err=True)),
            self._client() as client,
            progress_display() as watch,
        ):
            yield self.threads, client, watch

    @contextmanager
    def _client(self) -> Iterator["Client | None"]:
        if self.workers is None and self.scheduler is None:
            yield None
            return
        from copulanet.workers.clients import joined_client, local_client

        workers, scheduler = self.workers, self.scheduler
        with local_client(workers) if workers else joined_client(scheduler or "") as client:
            echo(f"Dashboard: {client.dashboard_link}", err=True)
            if not client.nthreads():
                echo("The scheduler has no workers yet. The run starts when one joins.", err=True)
            yield client
