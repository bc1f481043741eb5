"""A CSV file's text as rows, and the rows in which a stray comma or quotation mark may have moved cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice, pairwise
from typing import NamedTuple

from kajiya.importing.vocabulary import FIGURE, is_surely_heading

_THOUSANDS = re.compile(r"[$€£¥]?[1-9]\d?\d?,\d{3}( ?[^\W\d]+\.?)?")
_SWALLOWED = "A quotation mark has made one cell of several rows. Close or delete it, and import again."
_TOO_LONG = "This row has more cells than headings, so check it. A comma in a cell needs quotes."
_SPLIT = "This row is left out, since a comma may have cut a figure in two. Put quotes round it."


class SuspectRow(NamedTuple):
    row: int
    why: str
    found: str


def read_rows(text: str) -> tuple[list[list[str]], list[SuspectRow]]:
    """A row whose figures cannot be trusted is blank."""

    def rows_by(delimiter: str) -> Iterator[list[str]]:
        return csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)

    def evenness(delimiter: str) -> int:
        """`csv.Sniffer` gives up on titles and section rows."""
        widths = Counter(len(row) for row in islice(rows_by(delimiter), 200) if len(row) > 1)
        return max(widths.values(), default=0)

    delimiter = max("\t;,|", key=evenness)
    rows = list(rows_by(delimiter))
    doubts = list(_swallowing(rows, delimiter)) if '"' in text else []
    doubts += _too_long(rows) if delimiter == "," else []
    for doubt in doubts:
        if doubt.why == _SPLIT:
            rows[doubt.row] = []
    return rows, doubts


def _swallowing(rows: list[list[str]], delimiter: str) -> Iterator[SuspectRow]:
    """Prose has a space after its commas, and a row has a figure straight after one."""
    for number, row in enumerate(rows):
        for cell in (cell for cell in row if "\n" in cell):
            later_cells = (part for line in cell.splitlines()[1:] for part in line.split(delimiter)[1:])
            if any(FIGURE.match(part) and not re.match(r"\s|000", part) for part in later_cells):
                yield SuspectRow(number, _SWALLOWED, cell)


def _too_long(rows: list[list[str]]) -> Iterator[SuspectRow]:
    """If most rows end in a comma, that is only a habit."""
    widths, width = Counter(map(len, rows)), None
    for number, row in enumerate(rows if len(widths) > 1 else ()):
        if (
            len(row) > 1
            and not any(map(FIGURE.match, row))
            and any(map(is_surely_heading, filter(None, row)))
        ):
            width = len(row)
        elif width and len(row) > width:
            has_more = any(row[width:])
            may_be_split = any(_THOUSANDS.fullmatch(",".join(pair)) for pair in pairwise(row))
            if may_be_split and (has_more or widths[len(row)] < widths[width]):
                yield SuspectRow(number, _SPLIT, ",".join(row))
            elif has_more:
                yield SuspectRow(number, _TOO_LONG, ",".join(row))
