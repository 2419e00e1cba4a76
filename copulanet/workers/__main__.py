"""Start Dask's scheduler or workers with mutual TLS, and their dashboards on loopback.

    python -m copulanet.workers scheduler DIR [options of `dask scheduler`]
    python -m copulanet.workers worker DIR [options of `dask worker`]

The scheduler keeps new keys and scheduler.json in DIR while it runs. Workers read them there, and
so does `copulanet learn --scheduler DIR/scheduler.json --tls DIR`.
"""

import signal
import sys
from itertools import product
from pathlib import Path

import dask
from distributed import Security
from distributed.cli import dask_scheduler, dask_worker

from copulanet.errors import InputError
from copulanet.workers.clients import read_address
from copulanet.workers.keys import new_keys, read_keys
from copulanet.workers.settings import ANY_LOOPBACK_PORT, FOR_WORKERS, tuned, worker_preloads

_START_SECONDS = 60


def scheduler(folder: str, *options: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Until Dask takes it over.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with new_keys(Path(folder)) as keys:
        _configure(keys)
        defaults = ["--protocol", "tls", "--port", "0", "--dashboard-address", ANY_LOOPBACK_PORT]
        file = Path(folder, "scheduler.json")
        try:
            dask_scheduler.main([*defaults, f"--scheduler-file={file}", *options])
        finally:
            file.unlink(missing_ok=True)


def worker(place: str, *options: str) -> None:
    """In place of a folder, dask-jobqueue gives an address, and the keys among the options."""
    address = place
    if not place.startswith("tls://"):
        address = read_address(Path(place, "scheduler.json"), _START_SECONDS)
        _configure(read_keys(Path(place)))
    defaults = ["--nthreads", "1", "--death-timeout", str(_START_SECONDS), "--no-dashboard"]
    defaults += [f"--preload={each}" for each in worker_preloads()]
    dask.config.set(FOR_WORKERS)
    dask_worker.main([address, *defaults, "--dashboard-address", ANY_LOOPBACK_PORT, *options])


def _configure(keys: Security) -> None:
    """As settings, since a scheduler that is given its keys as options refuses `--interface`."""
    files = keys.get_tls_config_for_role("worker")
    settings = {"require-encryption": True, "tls.ca-file": files["ca_file"]}
    for role, part in product(["scheduler", "worker"], ["key", "cert"]):
        settings[f"tls.{role}.{part}"] = files[part]
    dask.config.set({f"distributed.comm.{key}": value for key, value in settings.items()})


def main() -> None:
    roles = {"scheduler": scheduler, "worker": worker}
    if len(sys.argv) < 3 or sys.argv[1] not in roles or sys.argv[2].startswith("-"):
        sys.exit(__doc__)
    try:
        with tuned():
            roles[sys.argv[1]](*sys.argv[2:])
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
