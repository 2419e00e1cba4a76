"""How large a table may be. Each reader asks here before it spends the memory."""

from copulanet.errors import InputError

MIN_ROWS = 10
MAX_ROWS = 100_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 2_000_000_000
MAX_RANKS = 20_000_000_000  # Cells that are sparse or in memory already, and cost only their ranks.
MAX_VARIABLES = 50_000  # Of a causal graph, whose learners keep something for every pair.
MAX_CATEGORIES = 10_000
MAX_LINE = 32_000_000  # Characters.

# Deflate can reach 1,032 to one. Counts that are nearly all zero stay well below this.
MAX_EXPANSION = 300
SAFE_BYTES = 256_000_000  # Whatever they were packed into.


def check_size(table: object, rows: int, columns: int, ranks_only: bool = False) -> None:
    """Refuse a table, named as the message should name it, that is past a limit."""
    check_limit(table, rows, MAX_ROWS, "rows")
    check_limit(table, columns, MAX_COLUMNS, "columns")
    check_limit(table, rows * columns, MAX_RANKS if ranks_only else MAX_CELLS, "cells")


def check_limit(table: object, count: int, most: int, unit: str) -> None:
    if count > most:
        raise InputError(f"{table} is past the limit of {most:,} {unit}. Use a part of it.")


def most_unpacked(packed: int) -> int:
    return max(SAFE_BYTES, MAX_EXPANSION * packed)


def check_expansion(file: object, packed: int, unpacked: int) -> None:
    """Refuse a compressed file that holds far more bytes than its size leads one to expect."""
    if unpacked > most_unpacked(packed):
        raise InputError(
            f"{file} unpacks to more than {MAX_EXPANSION} times its size. "
            "If you trust it, save the table as plain CSV."
        )


def check_line(file: object, length: int) -> None:
    if length > MAX_LINE:
        raise InputError(
            f"{file} has a line past the limit of {MAX_LINE:,} characters. "
            "Check that it is a table, with a line for each row."
        )
