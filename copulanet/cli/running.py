"""The options that say where tasks run, and what surrounds any long run."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, echo

from copulanet.cli.options import flag
from copulanet.cli.signals import how_to_resume, stopping_cleanly
from copulanet.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

    from copulanet.pipeline.venue import Venue
    from copulanet.workers.queues import Jobs

_WAIT_SECONDS, _QUEUE_WAIT_SECONDS = 120, 86_400

_ON_A_CLUSTER = "workers", "scheduler", "cluster"
# The options that each need one of these others.
_NEEDS = {
    "tls": ("scheduler",),
    "memory": ("workers", "cluster"),
    **dict.fromkeys(["jobs", "cores", "walltime", "queue", "account", "dry_run"], ("cluster",)),
    **dict.fromkeys(["wait", "performance_report"], _ON_A_CLUSTER),
}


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
        str | None, Option(metavar="ADDRESS|FILE", help="Run on an existing Dask cluster.")
    ] = None
    tls: Annotated[
        Path | None, Option(metavar="DIR", help="scheduler: the folder of its keys.")
    ] = None
    cluster: Annotated[
        str | None, Option(metavar="slurm|pbs", help="Run on a queue's jobs. Reads jobqueue.yaml.")
    ] = None
    jobs: Annotated[
        int | None, Option(min=1, metavar="N", help="cluster: how many to keep. [default: 1]")
    ] = None
    cores: Annotated[
        int | None, Option(min=1, metavar="N", help="cluster: of each job. [default: 1]")
    ] = None
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="cluster, workers: of each job or worker, as 4GB.")
    ] = None
    walltime: Annotated[str | None, Option(metavar="HH:MM:SS", help="cluster: of each job.")] = None
    queue: Annotated[str | None, Option(metavar="NAME", help="cluster: or partition.")] = None
    account: Annotated[str | None, Option(metavar="NAME", help="cluster: to charge.")] = None
    dry_run: Annotated[
        bool, Option("--dry-run", help="cluster: print the job script, and stop.")
    ] = False
    wait: Annotated[
        int | None,
        Option(min=1, metavar="SECONDS", help="For a worker. [default: 120, or a day on a queue]"),
    ] = None
    performance_report: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Save Dask's report, as HTML.")
    ] = None

    def __post_init__(self) -> None:
        passed = {name for name, value in vars(self).items() if value not in (None, False)}
        places = [flag(name) for name in ("threads", *_ON_A_CLUSTER) if name in passed]
        if len(places) > 1:
            raise InputError(f"{' and '.join(places)} each say where to run. Pass one.")
        for name, places_of_use in _NEEDS.items():
            if name in passed and passed.isdisjoint(places_of_use):
                raise InputError(f"{flag(name)} needs {' or '.join(map(flag, places_of_use))}.")
        if self.memory is not None:
            from copulanet.workers.settings import check_memory

            check_memory(self.memory)

    @contextmanager
    def start(self, cache: Path | None) -> Iterator[Venue]:
        """`cache` is what the run can resume from."""
        import copulanet.storage.cache  # noqa: F401  (Now, so that a run's seconds leave it out.)
        from copulanet.cli.progress import progress_display
        from copulanet.pipeline.venue import Venue
        from copulanet.workers.engine import ClusterError

        if self.dry_run:
            echo(self._jobs().script(), nl=False)
            raise Exit
        try:
            with stopping_cleanly(cache), self._client() as client, progress_display() as watch:
                yield Venue(self.threads, client, cache, watch)
        except ClusterError as error:
            raise ClusterError(f"{error} {how_to_resume(cache)}") from error

    @contextmanager
    def _client(self) -> Iterator[Client | None]:
        if all(getattr(self, name) is None for name in _ON_A_CLUSTER):
            yield None
            return
        from copulanet.workers.dashboard import directions, reporting
        from copulanet.workers.health import announce_memory_kills, waiting_for_workers

        wait = self.wait or (_QUEUE_WAIT_SECONDS if self.cluster else _WAIT_SECONDS)
        with waiting_for_workers(wait), self._connect() as client, ExitStack() as report:
            echo(directions(client, on_loopback=not self.scheduler or bool(self.tls)), err=True)
            announce_memory_kills(client)
            if self.performance_report:
                report.enter_context(reporting(client, self.performance_report))
            yield client

    def _connect(self) -> AbstractContextManager[Client]:
        from copulanet.workers.clients import joined_client, local_client

        if self.workers:
            return local_client(self.workers, self.memory)
        if self.scheduler is not None:
            return joined_client(self.scheduler, self.tls)
        return self._jobs().client()

    def _jobs(self) -> Jobs:
        from copulanet.workers.queues import Jobs

        asked = self.cores, self.memory, self.walltime, self.queue, self.account
        return Jobs(self.cluster or "", self.jobs or 1, *asked)
