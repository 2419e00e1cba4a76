"""How every kernel is compiled.

A kernel indexes the rows of a matrix. numba takes rows that are iterated over for strided, which
keeps the loops over them scalar.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.ccallback import CFunc
from numba.core.runtime import rtsys
from numba.extending import register_jitable

_ARITHMETIC = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}
_IN_ORDER = {"error_model": "numpy", "fastmath": {"contract"}}


def _kernels[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """Compile on first call to serial code, and keep the machine code on disk.

    Its name there covers this file, `arithmetic`, `arrays`, `lanes` and the files of the kernel's
    folder that import this one. A kernel calls nothing else.
    """
    jit = numba.njit(no_cfunc_wrapper=True, **options)
    return lambda function: _kept(jit(_renamed(function)), function)


def _subroutines[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """Compile into the kernels that call it, which is quicker. From Python it runs as Python."""
    return register_jitable(no_cfunc_wrapper=True, **options)


kernel = _kernels(nogil=True, **_ARITHMETIC)  # It releases the GIL, so that Dask supplies threads.
brief_kernel = _kernels(**_ARITHMETIC)  # For microseconds, less than handing over the GIL takes.
subroutine = _subroutines(**_ARITHMETIC)
# A lean one makes and returns no array, and so need not count references to any.
lean_subroutine = _subroutines(_nrt=False, **_ARITHMETIC)

# These keep the order of their sums, for work in which a rounding grows, such as training.
# Otherwise a process that compiles a kernel may round unlike one that loads it from disk.
ordered_kernel = _kernels(nogil=True, **_IN_ORDER)
ordered_subroutine = _subroutines(**_IN_ORDER)
lean_ordered_subroutine = _subroutines(_nrt=False, **_IN_ORDER)


@cache
def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile now, to a function with an `address`, which kernels in other folders can call."""
    types = signature.args, signature.return_type
    compiled = _kept(CFunc(_renamed(function), types, {}, dict(_ARITHMETIC)), function)
    compiled.compile()
    return compiled


class _OnDisk(FunctionCache):
    """numba's cache: beside the source or, if that is read-only, in the user's cache folder.

    A file is named by what it holds. numba would number it through an index, and then workers that
    compile at once could each enter the other's code, for other types or another processor.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it compiles with. Loading needs only its runtime.
        rtsys.initialize(context)
        with suppress(Exception):  # The file is absent, or was cut short.
            stored = self._cache_file._load_data(self._file_name(signature, context.codegen()))
            return self._impl.rebuild(context, stored)
        _announce("Later runs skip this.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._impl.check_cachable(compiled):
            name = self._file_name(signature, compiled.codegen)
            with suppress(OSError):  # A full disk costs the next run a compilation, and no more.
                self._cache_file._save_data(name, self._impl.reduce(compiled))

    def _file_name(self, signature: Any, codegen: Any) -> str:
        source = self._impl.locator.get_source_stamp()
        key = repr((numba.__version__, source, self._index_key(signature, codegen)))
        return f"{self._impl.filename_base}.{blake2b(key.encode(), digest_size=8).hexdigest()}.nbc"


class _Nowhere(NullCache):
    def load_overload(self, signature: Any, context: Any) -> None:
        _announce("So that later runs skip this, set NUMBA_CACHE_DIR to a folder you can write to.")


def _kept(compiled: Any, function: Callable[..., Any]) -> Any:
    try:
        compiled._cache = _OnDisk(function)
    except RuntimeError:  # No folder is writable.
        compiled._cache = _Nowhere()
    return compiled


@cache
def _announce(prospect: str) -> None:
    """Once in a process. Unless logging is set up otherwise, a warning goes to standard error."""
    message = f"Compiling for this machine, which can take a minute. {prospect}"
    logging.getLogger(__name__).warning(message)


def _renamed[F: Callable[..., Any]](function: F) -> F:
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    return function


@cache
def _fingerprint(folder: Path) -> str:
    names = "compiled", "arithmetic", "arrays", "lanes"
    shared = [Path(__file__).with_stem(name).read_bytes() for name in names]
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    compiled = [source for source in sources if b"copulanet.compiled" in source]
    return blake2b(b"".join(shared + compiled), digest_size=4).hexdigest()
