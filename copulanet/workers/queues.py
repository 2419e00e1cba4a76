"""Workers as jobs of a batch queue, through dask-jobqueue and its configuration."""

import asyncio
import getpass
import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import dask
from dask.utils import parse_timedelta
from dask_jobqueue.pbs import PBSCluster
from dask_jobqueue.slurm import SLURMCluster
from distributed import Client, Security

from copulanet.errors import InputError, check_name
from copulanet.workers.clients import QUIET, owning
from copulanet.workers.keys import keys_in, new_keys
from copulanet.workers.settings import LOOPBACK, tuned

# Each queue's cluster, and the command that lists a user's waiting and running jobs.
_QUEUES: dict[str, tuple[Any, list[str]]] = {
    "slurm": (SLURMCluster, ["squeue", "--noheader", "--all", "--format=%i", "--user"]),
    "pbs": (PBSCluster, ["qselect", "-s", "HQRSTW", "-u"]),
}
_GIGABYTES_PER_CORE = 2

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Jobs:
    """What to ask of a queue. A setting that is None comes from jobqueue.yaml."""

    system: str
    count: int = 1
    cores: int | None = None
    memory: str | None = None
    walltime: str | None = None
    queue: str | None = None
    account: str | None = None

    def __post_init__(self) -> None:
        check_name("cluster", self.system, _QUEUES)

    def script(self) -> str:
        """What each job runs, with placeholders for what only a running scheduler has."""
        options = self._job_options(keys_in(self._key_folder("XXXXXXXX")))
        job = _QUEUES[self.system][0].job_cls("tls://SCHEDULER:PORT", name="NAME", **options)
        return str(job.job_script())

    @contextmanager
    def client(self) -> Iterator[Client]:
        """Start a scheduler here, keep the jobs in the queue, and cancel them afterwards."""
        cluster_type = _QUEUES[self.system][0]
        if not shutil.which(submit := cluster_type.job_cls.submit_command):
            raise InputError(f"There is no {submit} here. Run this where jobs are submitted.")
        with tuned(), new_keys(self._key_folder(uuid4().hex[:8])) as keys:
            cluster = cluster_type(
                **self._job_options(keys),
                scheduler_options=self._scheduler_options(keys),
                silence_logs=QUIET,
            )
            with owning(cluster) as client:
                try:
                    cluster.sync(self._submit, cluster)
                except RuntimeError as error:
                    reason = str(error).rpartition("stderr:")[2].strip()
                    raise InputError(
                        f"The queue refused the job (see --dry-run). {reason}"
                    ) from None
                keeper = asyncio.run_coroutine_threadsafe(
                    self._replace_lost_jobs(cluster), cluster.loop.asyncio_loop
                )
                try:
                    yield client
                finally:
                    keeper.cancel()

    def _configured(self, key: str) -> Any:
        return dask.config.get(f"jobqueue.{self.system}.{key}", None)

    def _key_folder(self, suffix: str) -> Path:
        shared = os.path.expandvars(self._configured("shared-temp-directory") or "~")
        return Path(shared).expanduser() / f".copulanet-keys-{suffix}"

    def _job_options(self, keys: Security) -> dict[str, Any]:
        cores = self.cores or self._configured("cores") or 1
        # Part of each task holds the GIL, so a core is best used by a process of its own.
        processes = min(self._configured("processes") or cores, cores)
        memory = self.memory or self._configured("memory") or f"{_GIGABYTES_PER_CORE * cores}GiB"
        extra = self._configured("worker-extra-args") or []
        return {
            "cores": cores,
            "processes": processes,
            "memory": memory,
            "walltime": self.walltime,
            "queue": self.queue,
            "account": self.account,
            "protocol": "tls://",
            "security": keys,
            "worker_command": "copulanet.workers worker",
            "worker_extra_args": ["--nworkers", str(processes), *extra],
        }

    def _scheduler_options(self, keys: Security) -> dict[str, Any]:
        options = self._configured("scheduler-options") or {}
        port = str(options.get("dashboard_address") or 0).rpartition(":")[2]
        safe = {"protocol": "tls://", "security": keys, "dashboard_address": f"{LOOPBACK}:{port}"}
        return options | safe

    async def _submit(self, cluster: Any) -> None:
        cluster.scale(jobs=self.count)
        await cluster

    async def _replace_lost_jobs(self, cluster: Any) -> None:
        """Dask's `adapt` misses a job that had several workers, or that ended before it began."""
        pause = parse_timedelta(dask.config.get("distributed.deploy.lost-worker-timeout"))
        while True:
            await asyncio.sleep(pause)
            if cluster.plan <= cluster.observed and len(cluster.worker_spec) == self.count:
                continue
            try:
                listed = await self._listed_jobs()
                alive = {name for name, job in cluster.workers.items() if job.job_id in listed}
                if lost := cluster.worker_spec.keys() - alive:
                    logger.warning(f"Jobs that left the queue: {len(lost)}. Submitting others.")
                    await cluster.scale_down(lost)
                await self._submit(cluster)
            except (OSError, RuntimeError) as error:  # A busy queue may answer next time.
                logger.warning(f"Could not replace lost jobs: {error}")

    async def _listed_jobs(self) -> list[str]:
        command, pipe = [*_QUEUES[self.system][1], getpass.getuser()], asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe)
        listing, errors = await process.communicate()
        if process.returncode:
            raise RuntimeError(errors.decode().strip())
        return re.findall(r"^\d+", listing.decode(), re.MULTILINE)
