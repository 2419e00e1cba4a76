"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call to serial code that releases the GIL, so that Dask supplies threads.

    The machine code is kept on disk. numba notices a change in the kernel's own file only, so the
    name under which it is kept covers the whole folder. A kernel calls none in another folder.
    """
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    dispatcher = njit(nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz"})(
        function
    )
    with suppress(RuntimeError):  # No folder is writable: each process compiles for itself.
        dispatcher.enable_caching()
    return dispatcher


@cache
def _fingerprint(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return blake2b(b"".join(s for s in sources if b"@kernel" in s), digest_size=4).hexdigest()
