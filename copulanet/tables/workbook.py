"""Reading a sheet of an Excel workbook.

People lay a sheet out as they do a CSV file, with titles, notes and numbers typed as text. So the
sheet is written as delimited text, and read by the same rules.
"""

import csv
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, ParseError, iterparse

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from copulanet.errors import InputError, check_name, quoted
from copulanet.tables.delimited import read_delimited
from copulanet.tables.limits import MIN_ROWS, check_expansion, most_unpacked
from copulanet.tables.options import Options
from copulanet.tables.remarks import remark
from copulanet.tables.text_file import TextFile
from copulanet.tables.writing import with_newlines

_ZIP_FAULTS = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError
_CELL_BYTES = 20  # The least XML with which a cell refers to a text.


@dataclass(frozen=True)
class _SheetText(TextFile):
    """A sheet as text, whose messages speak of the workbook and its rows."""

    name: str
    starts: list[int]  # The line on which each row starts.

    def __str__(self) -> str:
        return self.name

    def place(self, line: int) -> str:
        return f"row {bisect_right(self.starts, line)}"

    def or_separator(self, separator: str) -> str:
        return ""


def read_workbook(path: Path, name: str | None, options: Options) -> pd.DataFrame:
    sheet, notes = _open_sheet(path, name)
    with TemporaryDirectory() as folder:
        text = Path(folder, "sheet.csv")
        starts, has_fractions = _write_text(sheet, text, options.decimal or ".")
        if has_fractions:  # We wrote their decimal mark, so it is not to be guessed.
            options = replace(options, decimal=options.decimal or ".")
        file = _SheetText(text, "utf-8", f'{path}, sheet "{sheet.name}"', starts)
        return remark(read_delimited(file, ",", options), notes=notes)


def _open_sheet(path: Path, name: str | None) -> tuple[CalamineSheet, list[str]]:
    try:
        _check_archive(path)
        with CalamineWorkbook.from_path(path) as workbook:
            if name is None:
                return _only_table(path, workbook)
            check_name("sheet", name, workbook.sheet_names)
            return _load(workbook, name), []
    except InputError, PermissionError:
        raise
    except (*_ZIP_FAULTS, CalamineError, ParseError, IndexError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook: {error}.\n"
            "Save the table again, by itself and without a password, as .xlsx or CSV."
        ) from error


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        packed, unpacked = path.stat().st_size, sum(part.file_size for part in archive.infolist())
        check_expansion(path, packed, unpacked)
        if part := archive.testzip():  # Which also fails if a part is longer than it says.
            raise zipfile.BadZipFile(f"{part} fails its checksum")
        # A shared text is stored once, but calamine copies it for each cell that refers to it.
        # Walking the cells is slow, and needless unless some text is very long.
        lengths = [len("".join(si.itertext())) for si in _elements(archive, "sharedstrings", "si")]
        if max(lengths, default=0) * unpacked // _CELL_BYTES > most_unpacked(packed):
            rows = _elements(archive, "sheets/", "row")
            cells = (cell.text for row in rows for cell in row.iterfind("{*}c[@t='s']/{*}v"))
            check_expansion(path, packed, sum(lengths[int(cell)] for cell in cells if cell))


def _elements(archive: zipfile.ZipFile, part: str, tag: str) -> Iterator[Element]:
    """Those of the XML files that have `part` in their path, one in memory at a time."""
    for name in archive.namelist():
        if part in name.lower() and name.lower().endswith(".xml"):
            with archive.open(name) as file:
                for _, element in iterparse(file):
                    if element.tag.rpartition("}")[2] == tag:
                        yield element
                        element.clear()


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    """calamine refuses a sheet that spans over 100 million cells, before it allocates them."""
    return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _only_table(path: Path, workbook: CalamineWorkbook) -> tuple[CalamineSheet, list[str]]:
    """The one visible sheet that holds anything, or else the one that is as large as a table."""
    shown = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    names = [each.name for each in workbook.sheets_metadata if (each.typ, each.visible) == shown]
    filled, best, tables = [], None, 0
    for name in names:  # One by one, as each may be large.
        if (sheet := _load(workbook, name)).height:
            is_table = sheet.height > MIN_ROWS and sheet.width > 1
            filled.append(sheet.name)
            best, tables = sheet if is_table or best is None else best, tables + is_table
    if best is None:
        raise InputError(f"{path} is empty.")
    if len(filled) == 1:
        return best, []
    if tables != 1:
        raise InputError(f"{path} has the sheets {quoted(filled)}. Choose one with --sheet.")
    return best, [f'Of the sheets {quoted(filled)}, only "{best.name}" is read. See --sheet.']


def _write_text(sheet: CalamineSheet, path: Path, decimal: str) -> tuple[list[int], bool]:
    """Give the line on which each row starts, and whether any number has a fraction."""
    has_fractions = False

    def spell(cell: object) -> str:
        nonlocal has_fractions
        if isinstance(cell, timedelta):
            cell = cell.total_seconds()
        if isinstance(cell, float):
            has_fractions |= not cell.is_integer()
            return repr(cell).removesuffix(".0").replace(".", decimal)
        return with_newlines(cell.value if isinstance(cell, CellError) else str(cell))

    margin, starts = [""] * (sheet.start or (0, 0))[1], [1]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for row in sheet.iter_rows(preserve_errors=True):  # From row 1, but not from column A.
            writer.writerow(cells := [*margin, *map(spell, row)])
            starts.append(starts[-1] + 1 + "".join(cells).count("\n"))
    return starts, has_fractions
