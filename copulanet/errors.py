"""The errors that a user can act on."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from difflib import get_close_matches
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """A mistake in the data or the options. The message says what, where, and what to do."""


class MissingExtraError(InputError, ImportError):
    """A library that is not installed with copulanet is needed."""


class AnswerWarning(UserWarning):
    """An answer was given, but something leaves it in doubt."""


@contextmanager
def needing(library: str, extra: str = "", options: str = "") -> Iterator[None]:
    """Around imports, so that a missing or outdated library is answered with its command.

    That names the library, since copulanet is not on PyPI and its source may not be at hand.
    """
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {library}, of the extra [{extra or library}]. "
            f"Run: pip install --upgrade {library} {options}".rstrip()
        ) from error


@contextmanager
def blaming(message: str, *errors: type[Exception]) -> Iterator[None]:
    """Around a library's call, so that what it raises on bad input becomes this message."""
    try:
        yield
    except InputError, MemoryError, PermissionError:
        raise
    except errors as error:
        raise InputError(message) from error


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, suggesting the nearest that is.

    >>> print(unknown_name("column", "ph", ["pH", "alcohol"]))
    There is no column "ph". Did you mean "pH"?
    """
    spellings = {str(other).casefold(): other for other in known}
    nearest = get_close_matches(str(name).casefold(), spellings, n=1, cutoff=0.5)
    if nearest:
        advice = f'Did you mean "{spellings[nearest[0]]}"?'
    else:
        advice = f"Choose from {quoted(spellings.values())}."
    return InputError(f'There is no {kind} "{name}". {advice}')


def check_name(kind: str, name: object, known: Collection[object]) -> None:
    if name not in known:
        raise unknown_name(kind, name, known)


def quoted(names: Iterable[object], most: int = 12) -> str:
    """List names in a message, leaving out those past the first `most`.

    >>> quoted("abc", most=2)
    '"a", "b" and 1 more'
    """
    texts = [f'"{name}"' for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def passed_settings(
    methods: Mapping[str, Any], name: str, settings: Mapping[str, Any], spell: Callable[[str], str]
) -> dict[str, Any]:
    """Those that are not None. Each must be a field of the named method's dataclass."""
    passed = {setting: value for setting, value in settings.items() if value is not None}
    check_name("method", name, methods)
    known = [field.name for field in fields(methods[name])]
    for setting in sorted(set(passed).difference(known)):
        raise InputError(
            f"The method {name} does not use {spell(setting)}. "
            f"It takes {', '.join(map(spell, known))}."
        )
    return passed


def check_count(what: str, value: object, least: int, most: int) -> None:
    """Refuse anything but a whole number in a range."""
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value}.")
