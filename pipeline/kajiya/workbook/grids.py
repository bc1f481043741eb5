"""An .xlsx file's sheets as grids of raw values. The only module that reads through openpyxl."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import openpyxl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS

from kajiya.problems import CampaignError, Where, error
from kajiya.workbook.cells import Fault, Percent
from kajiya.workbook.files import SAVE_AS, File

MAX_UNZIPPED_MB = 500
MAX_ROWS = 250_000
_MERGE_TAG = f"{{{SHEET_MAIN_NS}}}mergeCell"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # the container of .xls files and of encrypted .xlsx files
_UNSAVED = Fault(
    "This formula has no saved result. Open the workbook in Excel or LibreOffice and save it, "
    "or type the value."
)


@dataclass
class Grid:
    """One sheet's filled cells, by row number and then column number."""

    file: str
    title: str
    rows: dict[int, dict[int, object]] = field(default_factory=dict)
    banners: set[int] = field(default_factory=set)
    """Rows that have cells merged sideways."""
    sums: set[int] = field(default_factory=set)
    """Rows that have a SUM or SUBTOTAL formula."""


class Xlsx:
    """An open workbook. Anything that makes it unreadable is raised as a `CampaignError`."""

    def __init__(self, file: File) -> None:
        self.name = file.name
        with self._explained():
            self._screen(file.data)
            self._book = openpyxl.load_workbook(BytesIO(file.data), read_only=True, keep_links=False)
        self.titles = [sheet.title for sheet in self._book.worksheets]

    def grid(self, title: str) -> Grid:
        # openpyxl's row iterator gives a formula or its result but never both, trusts the size
        # that the sheet declares, and drops merged ranges. Its parser has none of these limits.
        sheet: Any = self._book[title]
        grid = Grid(self.name, title)
        with self._explained(), sheet._get_source() as source:
            parser = _Parser(sheet, source, grid)
            for _, element in iterparse(source):
                if element.tag == ROW_TAG:
                    parser.add_row(element)
                    element.clear()
                    if len(grid.rows) > MAX_ROWS + 1:  # and the header
                        raise self._refusal(
                            f"This sheet has more than {MAX_ROWS:,} filled rows, the most that "
                            "Kajiya reads. Split it between workbooks in one folder.",
                            title,
                        )
                elif element.tag == _MERGE_TAG:
                    _spread(grid, element.attrib["ref"])
        return grid

    def _refusal(self, message: str, sheet: str | None = None) -> CampaignError:
        return CampaignError([error(Where(self.name, sheet), message)])

    def _screen(self, data: bytes) -> None:
        if not data:
            raise self._refusal("This file is empty. Save it again, or restore a backup.")
        if data.startswith(_OLD_OFFICE):
            raise self._refusal(
                "This file is password-protected, or is an old .xls file under a new name. "
                f"Remove any password (File > Info > Protect Workbook). {SAVE_AS}"
            )
        with zipfile.ZipFile(BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNZIPPED_MB * 2**20:
                raise self._refusal(
                    f"Unzipped, this file is over {MAX_UNZIPPED_MB} MB, the most that Kajiya "
                    "reads. Delete unused rows and sheets, or split it into several workbooks."
                )
            for name in archive.namelist():
                if name.endswith((".xml", ".rels")):
                    _refuse_entities(archive, name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # about features that are not read
                yield
        except CampaignError:
            raise
        except DefusedXmlException as failure:
            raise self._refusal(
                "This file declares XML entities, which no spreadsheet program writes and Kajiya "
                "refuses to expand. Copy its cells into a new workbook."
            ) from failure
        except Exception as failure:  # openpyxl raises almost anything on a damaged file
            raise self._refusal(
                "This file is damaged, or is not really an Excel workbook. Open it in Excel and "
                "save it as .xlsx, or restore a backup."
            ) from failure


def _refuse_entities(archive: zipfile.ZipFile, name: str) -> None:
    """Entities are declared before a part's first tag, so that is as far as this reads."""
    with archive.open(name) as part:
        try:
            next(iterparse(part, events=("start",)))
        except ParseError:
            return  # matters only if the part is needed, and is reported then


class _Parser(WorkSheetParser):
    def __init__(self, sheet: Any, source: Any, grid: Grid) -> None:
        book = sheet.parent
        super().__init__(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        self._grid = grid
        self._percent_styles = {
            style
            for style in range(len(book._cell_styles))
            if "%" in (ReadOnlyCell(sheet, 1, 1, None, style_id=style).number_format or "")
        }

    def add_row(self, row: Any) -> None:
        number, parsed = self.parse_row(row)
        self.row_dimensions.clear()
        filled: dict[int, object] = {}
        for element, cell in zip(row, parsed, strict=True):
            value = cell["value"]
            if (formula := element.find(FORMULA_TAG)) is not None:
                if (formula.text or "").upper().startswith(("SUM(", "SUBTOTAL(")):
                    self._grid.sums.add(number)
                saved_as_empty = element.get("t") == "str" and element.find(VALUE_TAG) is not None
                if value is None and not saved_as_empty:
                    value = _UNSAVED
            if cell["data_type"] == "e" and value is not _UNSAVED:
                value = Fault(f"This cell shows the error {value}. Mend its formula, or type a value.")
            elif cell["style_id"] in self._percent_styles and type(value) in (int, float):
                value = Percent(value)
            if value is not None and not (isinstance(value, str) and not value.strip()):
                filled[cell["column"]] = value
        if filled:
            self._grid.rows[number] = filled


def _spread(grid: Grid, merged: str) -> None:
    """Give a value that is merged down to each row that has something of its own."""
    left, top, right, bottom = range_boundaries(merged)
    if not (left and top and right and bottom) or left not in grid.rows.get(top, {}):
        return
    if right > left:
        grid.banners.add(top)
    for number in range(top + 1, bottom + 1):
        if number in grid.rows:
            grid.rows[number][left] = grid.rows[top][left]
