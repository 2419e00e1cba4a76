"""TLS sockets that fail alone.

A write to a peer that has gone leaves its error in OpenSSL's queue for the thread. Python does not
clear that, and gives the error to the next socket that has nothing to read yet. So one lost worker
would break the scheduler's sound connections. See https://github.com/python/cpython/issues/148594.
"""

import ssl
from collections.abc import Callable
from typing import Any


def _clearing(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(socket: ssl.SSLSocket, *arguments: Any, **keywords: Any) -> Any:
        try:
            return method(socket, *arguments, **keywords)
        except OSError as error:
            if not isinstance(error, ssl.SSLError):  # Beginning a connection clears the queue.
                socket.context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), socket.server_side)
            raise

    return call


class _Socket(ssl.SSLSocket):
    do_handshake = _clearing(ssl.SSLSocket.do_handshake)
    read = _clearing(ssl.SSLSocket.read)
    send = _clearing(ssl.SSLSocket.send)


def dask_setup(_server: object = None) -> None:
    """Use them in this process from now on. Dask calls this in a module that it preloads."""
    if ssl.SSLContext.sslsocket_class is ssl.SSLSocket:
        ssl.SSLContext.sslsocket_class = _Socket
