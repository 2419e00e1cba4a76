"""How every kernel is compiled.

A kernel indexes the rows of a matrix. numba takes rows that are iterated over for strided, which
keeps the loops over them scalar.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

from numba import cfunc, njit
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}
_IN_ORDER = {"error_model": "numpy", "fastmath": {"contract"}}


def kernel(
    function: Function, nogil: bool = True, options: dict[str, Any] = _ARITHMETIC
) -> Function:
    """Compile on first call to serial code that releases the GIL, so that Dask supplies threads.

    The machine code is kept on disk. numba notices a change in the kernel's own file only, so the
    name under which it is kept covers the whole folder, `arithmetic` and `lanes`. A kernel calls
    nothing else.
    """
    dispatcher = njit(nogil=nogil, no_cfunc_wrapper=True, **options)(_renamed(function))
    with suppress(RuntimeError):  # No folder is writable: each process compiles for itself.
        dispatcher.enable_caching()
    return dispatcher


def brief_kernel(function: Function) -> Function:
    """A kernel of a few microseconds. It keeps the GIL, as handing that over would take longer."""
    return kernel(function, nogil=False)


def subroutine(function: Function) -> Function:
    """Compile into the kernels that call it, which is quicker. From Python it runs as Python."""
    return register_jitable(no_cfunc_wrapper=True, **_ARITHMETIC)(function)


def ordered_kernel(function: Function) -> Function:
    """A kernel whose sums keep their order, for work in which a rounding grows, such as training.

    Otherwise a process that compiles a kernel may round unlike one that loads it from disk.
    """
    return kernel(function, options=_IN_ORDER)


def ordered_subroutine(function: Function) -> Function:
    """What an `ordered_kernel` calls."""
    return register_jitable(no_cfunc_wrapper=True, **_IN_ORDER)(function)


def lean_subroutine(function: Function) -> Function:
    """A subroutine that makes and returns no array, and so need not count references to any."""
    return register_jitable(no_cfunc_wrapper=True, _nrt=False, **_ARITHMETIC)(function)


def lean_ordered_subroutine(function: Function) -> Function:
    """Both of those."""
    return register_jitable(no_cfunc_wrapper=True, _nrt=False, **_IN_ORDER)(function)


@cache
def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile now, to a function with an `address`, which kernels in other folders can call."""
    try:
        return cfunc(signature, cache=True, **_ARITHMETIC)(_renamed(function))
    except RuntimeError:  # No folder is writable.
        return cfunc(signature, **_ARITHMETIC)(function)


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


def _renamed(function: Function) -> Function:
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    return function


@cache
def _fingerprint(folder: Path) -> str:
    shared = [Path(__file__).with_name(name).read_bytes() for name in ("arithmetic.py", "lanes.py")]
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    compiled = [source for source in sources if b"copulanet.compiled" in source]
    return blake2b(b"".join(shared + compiled), digest_size=4).hexdigest()
