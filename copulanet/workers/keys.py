"""The keys of mutual TLS. Whoever reaches a Dask scheduler without it can run code as its user.

A folder of keys holds `key.pem`, `cert.pem` and, unless that signs itself, `ca.pem`.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from distributed import Security

from copulanet.errors import InputError


@contextmanager
def new_keys(folder: Path) -> Iterator[Security]:
    """Make keys that only this user can read. Afterwards remove them, and the folder if empty."""
    made = Security.temporary().get_tls_config_for_role("worker")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if taken := next(folder.glob("*.pem"), None):
        raise InputError(f"{taken} exists. Remove it if no scheduler runs, or name a new folder.")
    with ExitStack() as cleanup:
        cleanup.callback(_remove_if_empty, folder)
        for part in "key", "cert":
            path = folder / f"{part}.pem"
            path.touch(mode=0o600, exist_ok=False)
            cleanup.callback(path.unlink, missing_ok=True)
            path.write_text(made[part])
        yield read_keys(folder)


def read_keys(folder: Path) -> Security:
    for name in "key.pem", "cert.pem":
        if not (folder / name).is_file():
            raise InputError(
                f"There is no {name} in {folder}. Name the scheduler's folder of keys."
            )
    return keys_in(folder)


def keys_in(folder: Path) -> Security:
    """The settings that refer to a folder's keys. Nothing is read yet."""
    key, cert, authority = (folder.absolute() / f"{part}.pem" for part in ("key", "cert", "ca"))
    files = {"tls_ca_file": str(authority if authority.exists() else cert)}
    for role in "client", "scheduler", "worker":
        files |= {f"tls_{role}_key": str(key), f"tls_{role}_cert": str(cert)}
    return Security(require_encryption=True, **files)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
