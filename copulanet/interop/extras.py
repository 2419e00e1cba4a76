"""Libraries that are not installed with copulanet."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports, so that a missing or outdated library is answered with its command."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"This needs a recent {extra}. Install it with: pip install 'copulanet[{extra}]'"
        ) from error
