"""How every kernel is compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def kernel(function: Function, nogil: bool = True) -> Function:
    """Compile on first call to serial code that releases the GIL, so that Dask supplies threads.

    The machine code is kept on disk. numba notices a change in the kernel's own file only, so the
    name under which it is kept covers the whole folder. A kernel calls nothing in another folder.
    """
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    dispatcher = njit(nogil=nogil, no_cfunc_wrapper=True, **_ARITHMETIC)(function)
    with suppress(RuntimeError):  # No folder is writable: each process compiles for itself.
        dispatcher.enable_caching()
    return dispatcher


def brief_kernel(function: Function) -> Function:
    """A kernel of a few microseconds. It keeps the GIL, as handing that over would take longer."""
    return kernel(function, nogil=False)


def subroutine(function: Function) -> Function:
    """Compile into the kernels that call it, which is quicker. From Python it runs as Python."""
    return register_jitable(no_cfunc_wrapper=True, **_ARITHMETIC)(function)


@contextmanager
def announcing_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if, within the block, a kernel is not on disk and must be compiled."""
    once = cache(announce)

    class Herald(event.Listener):
        def on_start(self, _: object) -> None:
            once()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Herald()):
        yield


@cache
def _fingerprint(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    compiled = b"".join(source for source in sources if b"copulanet.compiled" in source)
    return blake2b(compiled, digest_size=4).hexdigest()
