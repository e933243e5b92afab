"""A workbook's sheet as tab-separated text, so that it follows the rules of text tables."""

import csv
import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from graphspec.io.input import InputFile, damaged
from graphspec.io.tables.columns import quoted_list, simplified
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option

# The parser holds a sheet as a full rectangle, however few of its cells are filled.
_BYTES_PER_CELL = 32
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_EDGE_SHEETS = ("edges", "edge", "edgelist", "links", "connections")


def sheet_as_text(file: InputFile, sheet: str | int | None) -> tuple[InputFile, str]:
    """One line a row of the wanted sheet, and a phrase that names the sheet."""
    try:
        if file.data.startswith(b"PK"):
            _check_extent(file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        names = workbook.sheet_names
        candidates = _by_promise(names) if sheet is None else [_find(sheet, names, file.name)]
        for name in candidates:
            found = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if rows := found.to_python(skip_empty_area=False):
                break
        else:
            raise InputError(
                file.name, "the sheet is empty", ("choose another with ", Option("sheet"))
            )
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise damaged(file.name, "workbook", error) from None
    margin = min(next((i for i, cell in enumerate(row) if cell != ""), len(row)) for row in rows)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_text, row[margin:]) for row in rows)
    others = [other for other in names if other != name] if sheet is None else []
    note = Note(f"The workbook also has {quoted_list(others)}", (Option("sheet"), " chooses"))
    notes = (note,) if others else ()
    return replace(file, data=text.getvalue().encode(), notes=notes), f"sheet {name!r}"


def _by_promise(names: list[str]) -> list[str]:
    return sorted(names, key=lambda name: simplified(name) not in _EDGE_SHEETS)


def _find(sheet: str | int, names: list[str], place: str) -> str:
    by_name = {name.casefold(): name for name in names}
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number if isinstance(sheet, int) else by_number | by_name
    if str(sheet).casefold() not in known:
        raise InputError(place, f"no sheet {sheet!r}", f"choose from {quoted_list(names)}")
    return known[str(sheet).casefold()]


def _check_extent(file: InputFile) -> None:
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    for member in archive.namelist():
        if member.startswith("xl/worksheets/") and (cells := _CELL.findall(archive.read(member))):
            letters = max({letters for letters, _ in cells}, key=lambda text: (len(text), text))
            width = sum((code - ord("@")) * 26**i for i, code in enumerate(reversed(letters)))
            height = max(int(row) for _, row in cells)
            what = f"{file.name} (a sheet that reaches {letters.decode()}{height})"
            require_memory(_BYTES_PER_CELL * width * height, what, "clear the stray cells")


def _text(cell: Any) -> str:
    """Workbooks store 7 as 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
