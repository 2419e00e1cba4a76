"""How a table lies in a file: its separator, its header, and the lines that its rows are on."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice, takewhile

from copulanet.errors import InputError
from copulanet.tables.cells import MISSING, is_numeral, tidy
from copulanet.tables.limits import MAX_COLUMNS, MAX_LINE, check_line, check_size
from copulanet.tables.text_file import TextFile

SEPARATORS = "\t;|, "  # Earlier ones win ties, as they are less likely to stand inside a cell.
_TITLED = 0.6  # What a separator's fit is worth if it takes the first line for a title.
SAMPLE_CHARACTERS = 1 << 15
SAMPLE_ROWS = 5  # The least that is looked at, however long the lines.
MAX_PREAMBLE = 1_000_000  # Lines.

_COMMENT = re.compile(r"\s*#(#|\s|$)")  # But "#id" and "#" can be the names of columns.


@dataclass(frozen=True)
class Row:
    """The cells of a row, with the lines where it starts and ends: a quoted cell can span lines."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [j for j, cell in enumerate(self.cells) if cell]


@dataclass(frozen=True)
class Layout:
    """Where the table of a file is, and its first rows."""

    file: TextFile
    separator: str
    header: Row
    names: list[str]  # One for each cell of a row; empty where the header gives none.
    sample: list[Row]

    @property
    def first(self) -> int:
        """The table's first column. In a sheet, empty ones often come before it."""
        return min(row.filled[0] for row in (self.header, *self.sample))

    def rows(self) -> Iterator[Row]:
        """Every row below the header. Slow: this is for finding what is wrong, and where."""
        with self.file.open() as text:
            start = self.header.last_line
            yield from _split(self.file, islice(text, start, None), self.separator, start, True)

    def check_widths(self, rows: Iterable[Row]) -> None:
        """Refuse a row with too few cells or too many, since its values may have slipped."""
        width = len(self.names)
        for row in rows:
            if len(row.cells) < width or any(row.cells[width:]):
                raise self.file.error(
                    row.line,
                    f"the number of cells is {len(row.cells)}, "
                    f"but the header on {self.file.place(self.header.line)} calls for {width}.\n"
                    f"Correct the row{self.file.or_separator(self.separator)}.",
                )


def find_layout(file: TextFile, separator: str | None, transposed: bool) -> Layout:
    """Work out the layout from the top of a file. If `transposed`, names are those of rows."""
    lines = _top(file)
    separator = separator or _guess_separator(file, lines)
    rows = list(_split(file, lines, separator))
    if not rows:
        raise InputError(f"{file} is empty.")
    header = _find_header(file, lines, rows, separator)
    sample = [row for row in rows if row.line > header.last_line]
    if not sample:
        raise InputError(f"{file} has a header on {file.place(header.line)}, but no rows below it.")
    names = _names(header, sample, transposed or lines[sample[0].line - 1].startswith('"'))
    layout = Layout(file, separator, header, names, sample)
    layout.check_widths(sample[:-1] or layout.rows())  # The last may be cut inside a quoted cell.
    first: dict[str, int] = {}
    for column, name in enumerate([] if transposed else header.cells, start=1):
        name = tidy(name)
        if name and first.setdefault(name, column) != column:
            raise file.error(
                header.line, f'columns {first[name]} and {column} are both "{name}". Rename one.'
            )
    return layout


def _top(file: TextFile) -> list[str]:
    """The first lines of a file. Comments do not count towards the sample."""
    lines, size, count, whole = [], 0, 0, 0
    with file.open() as text:
        while line := text.readline(MAX_LINE + 1):
            check_line(file, len(line))
            if len(line) > MAX_COLUMNS:  # Splitting it may take far more memory than it does.
                check_size(file, 1, 1 + max(map(line.count, SEPARATORS.strip(" "))))
            lines.append(line)
            whole += len(line)
            if len(lines) > MAX_PREAMBLE or whole > (SAMPLE_ROWS + 1) * MAX_LINE:
                raise InputError(f"{file} has no table near its top. Delete the lines above it.")
            if line.strip() and not _COMMENT.match(line):
                size, count = size + len(line), count + 1
            if size > SAMPLE_CHARACTERS and count > SAMPLE_ROWS:
                break
    return lines


def _split(
    file: TextFile, lines: Iterable[str], separator: str, start: int = 0, strict: bool = False
) -> Iterator[Row]:
    """The rows that hold anything, in lines that follow line `start`."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    elif strict:  # A strict reader catches an unclosed quote, but would also refuse padding.
        padding = re.compile(rf'" +(?={re.escape(separator)}|$)')
        lines = (padding.sub('"', line) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = start + 1
    try:
        for cells in reader:
            if any(cells := list(map(str.strip, cells))):
                yield Row(line, start + reader.line_num, cells)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise file.error(
            line, 'a cell has no end. Check its quotes ("), or pass --separator.'
        ) from error


def _guess_separator(file: TextFile, lines: list[str]) -> str:
    lines = [line for line in lines if line.strip() and not _COMMENT.match(line)][:100]
    # Where there are tabs, or a first line of one word, spaces are part of the cells.
    spaced = lines and "\t" not in lines[-1] and " " in lines[0].strip()
    fits = {s: _fit(file, lines, s) for s in SEPARATORS if spaced or s != " "}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else ","


def _fit(file: TextFile, lines: list[str], separator: str) -> float:
    """How well a separator explains the lines: rows are equally wide, and cells hold no rival.

    csv.Sniffer looks only at the first, so it splits "1,5;2,5" at the commas.
    """
    try:
        rows = list(_split(file, lines, separator))
    except InputError:
        return 0
    if not rows or (width := _usual_width(rows)) == 1:
        return 0
    rivals = set(SEPARATORS) - {separator, " "}
    cells = (cell for row in rows for cell in row.cells)
    unsplit = sum(not rivals.isdisjoint(cell) and not is_numeral(cell) for cell in cells)
    even = sum(len(row.cells) == width for row in rows) / len(rows)
    # Counted by row, or a list inside one column would win by making many clean cells.
    return even / (1 + unsplit / len(rows)) * (1 if len(rows[0].cells) == width else _TITLED)


def _usual_width(rows: list[Row]) -> int:
    """The commonest number of cells. Later rows win ties, since titles come first."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _find_header(file: TextFile, lines: list[str], rows: list[Row], separator: str) -> Row:
    """The row of names, below any titles and comments."""
    table = list(dropwhile(lambda row: _COMMENT.match(lines[row.line - 1]), rows)) or rows
    width = _usual_width(table)
    body = [row for row in table if len(row.cells) == width]
    used = len({j for row in body for j in row.filled})
    numeric = [j for j in range(min(width, 100)) if _is_numeric([r.cells[j] for r in body[-20:]])]

    def numerals(row: Row) -> int:
        return sum(is_numeral(row.cells[j]) for j in numeric if j < len(row.cells))

    def words(row: Row) -> int:
        cells = (row.cells[j] for j in numeric if j < len(row.cells))
        return sum(cell not in MISSING and not is_numeral(cell) for cell in cells)

    # A title fills few cells. One that fills many is told by the full row of words below it.
    broad = [row for row in table if 2 * len(row.filled) > used] or table
    wordy = takewhile(lambda row: not numerals(row), broad)
    if full := [r for r in wordy if len(r.cells) == width and 0 < words(r) == len(numeric)]:
        starts = {row.line for row in table}
        return max(full, key=lambda row: (len(row.filled), row.last_line + 1 in starts))
    first = broad[0]
    if len(first.cells) < width or words(first) or not numerals(first) or _counts_up(first):
        return first
    if first.line > 1 and (above := lines[first.line - 2].lstrip()).startswith("#"):
        for row in _split(file, [above.lstrip("# ")], separator, first.line - 2):
            if len(row.cells) == width:  # numpy.savetxt writes its header as a comment.
                return row
    raise file.error(
        first.line,
        "the table starts with numbers where the names of its columns should be.\n"
        f"Add a line of names{file.or_separator(separator)}.",
    )


def _is_numeric(cells: list[str]) -> bool:
    present = [cell for cell in cells if cell not in MISSING]
    return 0 < len(present) <= 2 * sum(map(is_numeral, present))


def _counts_up(row: Row) -> bool:
    """Whether a row reads 0, 1, 2 or 2019, 2020, 2021, and so names columns."""
    numbers = [int(cell) for cell in row.cells if cell.isdecimal()]
    if len(numbers) < max(3, len(row.cells) - 1):
        return False
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _names(header: Row, sample: list[Row], has_labels: bool) -> list[str]:
    """The header's names, lined up with the cells of the rows."""
    names = [tidy(cell) for cell in header.cells[: header.filled[-1] + 1]]
    if names[0] == "Unnamed: 0":  # An index that pandas wrote, read and wrote again.
        names[0] = ""
    width = _usual_width(sample)
    wide = [row for row in sample if len(row.cells) == width]
    if width <= len(header.cells) or not any(any(r.cells[len(header.cells) :]) for r in wide):
        return names + [""] * (width - len(names))
    # R names no column for its row labels. But other numbers there may be a name left out.
    labels = [row.cells[0] for row in wide]
    counting = labels == [str(i + 1) for i in range(len(labels))]
    are_labels = has_labels or counting or not any(map(is_numeral, labels))
    are_row_names = are_labels and len(set(labels)) == len(sample)
    return ["", *names] if are_row_names and width - 1 == len(names) > 1 else names


def read_rows(file: TextFile) -> Iterator[Row]:
    """Every row of a small file whose cells are all text, with any titles and its header."""
    separator = _guess_separator(file, _top(file))
    with file.open() as text:
        yield from _split(file, text, separator, strict=True)
