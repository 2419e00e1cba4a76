"""How to reach the dashboard, and what to keep of it."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from distributed import Client, performance_report

from copulanet.tables.writing import replacing
from copulanet.workers.health import ask
from copulanet.workers.settings import LOOPBACK, is_configured

logger = logging.getLogger(__name__)


def directions(client: Client, on_loopback: bool) -> str:
    """The dashboard's address. If it listens on the loopback of a remote node, also the tunnel."""
    if not on_loopback or is_configured("distributed.dashboard.link"):
        return f"Dashboard: {client.dashboard_link}"
    port = client.scheduler_info(n_workers=0)["services"]["dashboard"]
    link = f"Dashboard: http://{LOOPBACK}:{port}/status"
    host = ask(client, client.run_on_scheduler, socket.gethostname)
    login = os.environ.get("SLURM_SUBMIT_HOST") or os.environ.get("PBS_O_HOST")
    if host == socket.gethostname() and not login and "SSH_CONNECTION" not in os.environ:
        return link
    jump = f"-J {login} " if login and login.partition(".")[0] != host.partition(".")[0] else ""
    return f"{link}\nFrom your own machine, first: ssh -L {port}:{LOOPBACK}:{port} {jump}{host}"


@contextmanager
def reporting(client: Client, path: Path) -> Iterator[None]:
    """Save Dask's performance report of the block, as one page that needs no network."""
    report = performance_report(mode="inline")
    with client.as_current():
        report.__enter__()
    yield
    try:
        with replacing(path) as draft, client.as_current():
            report.filename = str(draft)
            report.__exit__(None, None, None)
    except Exception as error:  # No fault at the last step may cost the result.
        logger.warning(f"Could not save the performance report {path}: {error}")
