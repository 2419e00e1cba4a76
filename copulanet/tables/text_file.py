"""A file of text in any usual encoding, gzipped or not."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BufferedIOBase, TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import Self, TextIO

import chardet
import numpy as np

from copulanet.errors import InputError, blaming
from copulanet.tables.limits import check_expansion, check_line, check_size

# A table has too few letters to tell one Latin code page from another, so only one is on offer.
# Those of other scripts are too, if a word has more bytes beyond ASCII than Latin words do.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
OTHER_SCRIPTS = [*map("cp{}".format, (1251, 1253, 1255, 1256, 874, 932, 949)), "gb18030", "big5"]
BLOCK_BYTES = 1 << 18  # Which a core's cache holds from one count to the next.
HEAD_BYTES = 1 << 20

_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}")
_NO_LETTERS = re.compile(rb"[\0-?]+")  # No code page uses these as the second byte of a letter.


@dataclass(frozen=True)
class TextFile:
    """A file that can be read again and again, so that a large one need not be held in memory."""

    path: Path
    encoding: str
    is_guessed: bool = field(default=False, kw_only=True)  # Unicode is known, not guessed.

    @classmethod
    def at(cls, path: str | PathLike[str], encoding: str | None = None) -> Self:
        """The file at `path`, in the given encoding or else the one that its first bytes show."""
        path = Path(path).expanduser()
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a {'folder' if path.is_dir() else 'stream'}, not a file.")
        with _open_bytes(path) as stream:
            head = stream.read(HEAD_BYTES)
        given, encoding = encoding, encoding or _detect(head)
        if encoding is None:
            raise InputError(
                f"{path} is not a text file. Save the table as CSV or .xlsx or, if it is text, "
                "pass --encoding."
            )
        unknown = f'There is no encoding "{encoding}". Pass one such as --encoding cp1250.'
        with blaming(unknown, LookupError):
            "".encode(encoding)
        return cls(
            path, encoding, is_guessed=not (given or head.isascii() or "utf" in encoding.lower())
        )

    @property
    def is_plain(self) -> bool:
        """Whether the bytes on disk are UTF-8 as they stand."""
        return self.encoding.lower() in ("utf-8", "utf-8-sig") and not _is_gzipped(self.path)

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """The text, with every kind of line end as a newline."""
        with _open_bytes(self.path) as stream:
            try:
                yield TextIOWrapper(stream, self.encoding)  # type: ignore[type-var]
            except UnicodeError as error:
                raise InputError(
                    f"{self.path} is not all {self.encoding} text. "
                    "Save it as UTF-8, or name its encoding, as in --encoding cp1252."
                ) from error

    def read(self, characters: int = -1) -> str:
        with self.open() as text:
            return text.read(characters)

    @property
    def notes(self) -> list[str]:
        if not self.is_guessed:
            return []
        return [
            f"The file is not Unicode, and is read as {self.encoding}. If names look wrong, pass "
            "another code page, as in --encoding cp1250."
        ]

    def measure(self, separator: str, width: int) -> int:
        """How many bytes have the code of `separator`. On the way, refuse a file that is too large.

        One block is in memory at a time, and reading stops at the first limit that is passed.
        """
        packed, size, lines, unended, separators = self.path.stat().st_size, 0, 0, 0, 0
        with _open_bytes(self.path) as stream:
            while block := stream.read(BLOCK_BYTES):
                ends = _count(block, "\n") or _count(block, "\r")
                size, lines = size + len(block), lines + ends
                unended = 0 if ends else unended + len(block)
                separators += _count(block, separator)
                check_expansion(self, packed, size)
                check_line(self, unended)
                check_size(self, lines - 1, width)
        return separators

    def __str__(self) -> str:
        return str(self.path)

    def place(self, line: int) -> str:
        return f"line {line}"

    def or_separator(self, separator: str) -> str:
        """The end of a remedy, for a fault that a mistaken separator would also cause."""
        return f", or pass --separator if it is not {separator!r}"

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self}, {self.place(line)}: {message}")


def _detect(head: bytes) -> str | None:
    """The encoding of a file's first bytes, or None if they are not text."""
    offered = ENCODINGS
    if b"\0" not in head and _OTHER_SCRIPT.search(head):
        words = (word for word in _NO_LETTERS.split(head) if not word.isascii())
        head, offered = b" ".join(words), ENCODINGS + OTHER_SCRIPTS  # Digits would drown them.
    return chardet.detect(head, include_encodings=offered)["encoding"]


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _open_bytes(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if _is_gzipped(path) else path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is damaged, cut short or not a gzip file.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
