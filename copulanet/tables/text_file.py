"""A file of text in any usual encoding, gzipped or not."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import Self, TextIO

import chardet
import numpy as np

from copulanet.errors import InputError

# A table has too few letters to tell one code page from another, so only one is on offer.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class TextFile:
    """A file that can be read again and again, so that a large one need not be held in memory."""

    path: Path
    encoding: str

    @classmethod
    def at(cls, path: Path, encoding: str | None = None) -> Self:
        """The file at `path`, in the given encoding or else the one that its first bytes show."""
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a {'folder' if path.is_dir() else 'stream'}, not a file.")
        with _open_bytes(path) as stream:
            head = stream.read(BLOCK_BYTES)
        encoding = encoding or chardet.detect(head, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise InputError(
                f"{path} is not a text file. Save the table as CSV or, if it is, pass --encoding."
            )
        try:
            "".encode(encoding)
        except LookupError:
            raise InputError(
                f'There is no encoding "{encoding}". Pass one such as --encoding cp1250.'
            ) from None
        return cls(path, encoding)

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

    def count(self, character: str) -> int:
        """How many of the file's bytes have the code of `character`."""
        with _open_bytes(self.path) as stream:
            blocks = iter(lambda: stream.read(BLOCK_BYTES), b"")
            code = ord(character)
            return sum(int(np.count_nonzero(np.frombuffer(b, np.uint8) == code)) for b in blocks)

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")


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
