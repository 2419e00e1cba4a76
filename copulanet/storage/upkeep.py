"""Looking after a cache as a whole."""

from pathlib import Path


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
