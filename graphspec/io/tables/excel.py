"""A workbook's sheet as tab-separated text, so that it follows the rules of text tables."""

import csv
import io
import re
import zipfile
from dataclasses import replace
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from graphspec.io.input import ZIP_DAMAGE, InputFile, damaged, members_for
from graphspec.io.tables.columns import quoted_list
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option

# The parser holds a sheet as a full rectangle, however few of its cells are filled.
_BYTES_PER_CELL = 32
_JUDGED_ROWS = 50
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def sheet_as_text(file: InputFile, sheet: str | int | None, role: str) -> tuple[InputFile, str]:
    """One line a row of the wanted sheet, and a phrase that names the sheet.

    By default it is the first visible one with a table, and one named for the ``role`` is first.
    """
    try:
        if file.data.startswith(b"PK"):
            _check_extent(file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        names, shown = workbook.sheet_names, SheetVisibleEnum.Visible
        visible = [one.name for one in workbook.sheets_metadata if one.visible == shown]
        candidates = members_for(role, visible) + visible
        filled = {}
        for name in candidates if sheet is None else [_find(sheet, names, file.name)]:
            found = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if rows := found.to_python(skip_empty_area=False, preserve_errors=True):
                filled[name] = rows
            if sum(sum(cell != "" for cell in row) > 1 for row in rows[:_JUDGED_ROWS]) > 1:
                break
        else:
            name = max(filled, key=lambda name: len(filled[name][0]), default="")
    except InputError:
        raise
    except (CalamineError, *ZIP_DAMAGE) as error:
        raise damaged(file.name, "workbook", error) from None
    if not (rows := filled.get(name, [])):
        raise InputError(file.name, "the sheet is empty", ("choose another with ", Option("sheet")))
    margin = min(next((i for i, cell in enumerate(row) if cell != ""), len(row)) for row in rows)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_text, row[margin:]) for row in rows)
    others = [other for other in names if other != name] if sheet is None else []
    note = Note(f"The workbook also has {quoted_list(others)}", (Option("sheet"), " chooses"))
    notes = (note,) if others else ()
    return replace(file, data=text.getvalue().encode(), notes=notes), f"sheet {name!r}"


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
    """Workbooks store 7 as 7.0. They keep 15 digits, so a longer number is shown as rounded."""
    if not isinstance(cell, float):
        return str(cell).replace("\t", " ")
    return f"{cell:.14E}" if abs(cell) >= 1e15 else str(cell).removesuffix(".0")
