"""Finding the tables on a sheet: stacked or side by side, under one header row or two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile

from kajiya.importing.sources import Cell, SourceSheet
from kajiya.importing.vocabulary import (
    FIGURE,
    ColumnRole,
    is_a_secret_title,
    is_a_word_for_names,
    is_surely_heading,
    role_of,
    sounds_like_a_section,
    stands_for_a_figure,
)
from kajiya.names import term
from kajiya.problems import Where
from kajiya.workbook import cells
from kajiya.workbook.other_headers import says_secret

_LOOK_AHEAD = 6
_NAMING = (ColumnRole.NAME, ColumnRole.THING)


@dataclass(eq=False)
class SourceTable:
    grid: SourceSheet
    top: int
    """The first row of its header."""
    start: int
    """The first row under its header."""
    end: int
    headings: dict[int, str]
    """By column. A column without a heading has an empty one."""
    title: str = ""
    rows: list[int] = field(default_factory=list)
    """Those that have something in them."""

    def where(self, column: int | None = None) -> Where:
        return self.grid.where(self.top, min(self.headings) if column is None else column)

    def filled(self, column: int) -> list[str | float]:
        return [cell for row in self.rows if (cell := self.grid.rows[row][column]) is not None]

    def has(self, *roles: ColumnRole) -> bool:
        return any(role_of(heading) in roles for heading in self.headings.values())


def is_figure(cell: Cell) -> bool:
    """A number, or a short text such as 10 gp or 1d8."""
    return isinstance(cell, float) or (cell is not None and len(cell) < 20 and bool(FIGURE.match(cell)))


def one_line(cell: Cell) -> str:
    return "" if cell is None else " ".join(cell.split()) if isinstance(cell, str) else cells.prose(cell)


def find_tables(grid: SourceSheet, given: Sequence[str] = ()) -> list[SourceTable]:
    """A table runs down to the next header in its columns. The GM has named the `given` headings."""
    tables: list[SourceTable] = []
    open_at: dict[int, SourceTable] = {}
    named = {term(heading) for heading in given}
    after_gap = True
    for number, row in enumerate(grid.rows):
        is_blank = row.count(None) == len(row)
        if not is_blank and (
            after_gap or not tables or any(isinstance(c, str) and is_surely_heading(c) for c in row)
        ):
            for table in _headed_at(grid, number, open_at, named):
                for above in {open_at[column] for column in table.headings if column in open_at}:
                    above.end = min(above.end, _top_of_titles(table))
                open_at = {c: t for c, t in open_at.items() if t.end > number}
                open_at |= dict.fromkeys(table.headings, table)
                tables.append(table)
        after_gap = is_blank or (after_gap and row.count(None) == len(row) - 1)
    tables = tables or _without_header(grid)
    for table in tables:
        _find_rows(table)
    return [table for table in _rejoined(tables) if table.rows]


def _find_rows(table: SourceTable) -> None:
    rows, columns = table.grid.rows, table.headings
    table.rows = [r for r in range(table.start, table.end) if any(rows[r][c] is not None for c in columns)]


def _blocks(grid: SourceSheet, number: int, depth: int = _LOOK_AHEAD) -> Iterator[range]:
    """The stretches of columns between those that are empty here and just below."""
    used = [
        any(cell is not None for cell in column)
        for column in zip(*grid.rows[number : number + depth], strict=True)
    ]
    for is_used, run in groupby(range(len(used)), used.__getitem__):
        if is_used and (columns := list(run)):
            yield range(columns[0], columns[-1] + 1)


def _headed_at(
    grid: SourceSheet, number: int, open_at: dict[int, SourceTable], named: set[str]
) -> Iterator[SourceTable]:
    blocks = [
        b for b in _blocks(grid, number) if not any(c in open_at and open_at[c].start > number for c in b)
    ]
    above = {b: [open_at[c].headings[c] for c in b if c in open_at] for b in blocks}
    headers = [b for b in blocks if _is_header(grid, number, b, above[b], named)]
    for block in blocks if headers else ():
        labels = _labels(grid, number, block)
        is_annex = (
            labels
            and not any(map(is_figure, labels))
            and not any(c in open_at and open_at[c].end > number for c in block)
        )
        if block in headers or is_annex:
            yield from _split(_table(grid, number, block))


def _labels(grid: SourceSheet, number: int, block: range) -> list[Cell]:
    row = grid.rows[number] if 0 <= number < len(grid.rows) else None
    return [row[column] for column in block if row and row[column] is not None]


def _is_header(grid: SourceSheet, number: int, block: range, above: list[str], named: set[str]) -> bool:
    """`above` are the headings of any table that it would end."""
    labels, is_in_table = _labels(grid, number, block), bool(above)
    texts = [cell for cell in labels if isinstance(cell, str) and not is_figure(cell) and len(cell) < 80]
    if not texts:
        return False
    roles = [role_of(one_line(text)) for text in texts]
    sure = sum(is_surely_heading(text) or term(text) in named for text in texts)
    known = len(texts) - roles.count(None)
    odd = [cell for cell in labels if cell not in texts and role_of(one_line(cell)) is not ColumnRole.ROLL]
    if odd:
        return sure > 1 and len(odd) < len(texts) + 2 * (not is_in_table)
    below = grid.rows[number + 1 : number + _LOOK_AHEAD]
    if len(labels) == 1:
        is_alone = len(block) == 1 and not is_in_table and len(below) > 0
        return is_alone and (roles[0] in _NAMING or term(texts[0]) in named)
    over_figures = sum(
        grid.rows[number][c] is not None and any(is_figure(row[c]) for row in below) for c in block
    )
    if not is_in_table:
        is_title = not sure and any(_sure_count(grid, number + down, block) > 1 for down in (1, 2, 3))
        is_full = 2 * len(labels) > len(block)
        return not is_title and bool(
            sure or (is_full and (over_figures or known > 1 or ColumnRole.THING in roles))
        )
    if is_surely_heading(texts[0]) and not is_a_word_for_names(texts[0]) and term(texts[0]) not in named:
        sure -= 1  # as of an item called Name Tag
    if sure:
        return (2 * known >= len(texts) > 1 and (known > 1 or bool(over_figures))) or over_figures > 1
    is_distinct = len(set(texts)) == len(texts) and not any(map(cells.is_blank, texts))
    is_apart = len(_labels(grid, number - 1, block)) < 2
    return is_distinct and over_figures > 1 and is_apart and not _may_be_an_item(texts, above)


def _may_be_an_item(texts: list[str], above: list[str]) -> bool:
    """As "Spell scroll, Varies, Negligible" is, although it has no figure."""
    if any(text in above for text in texts) or len(texts) > len(above):
        return False
    would_bare_notes = ColumnRole.NOTES in map(role_of, above[: len(texts)]) and not sounds_like_a_section(
        texts[0]
    )
    return would_bare_notes or any(map(stands_for_a_figure, texts[1:]))


def _sure_count(grid: SourceSheet, number: int, block: range) -> int:
    return sum(isinstance(cell, str) and is_surely_heading(cell) for cell in _labels(grid, number, block))


def _table(grid: SourceSheet, number: int, block: range) -> SourceTable:
    def line(row: int) -> dict[int, str]:
        return {c: one_line(grid.rows[row][c]) if 0 <= row < len(grid.rows) else "" for c in block}

    above, here, below = line(number - 1), line(number), line(number + 1)
    table = SourceTable(grid, number, number + 1, len(grid.rows), here)
    if _is_second_row(here, below):
        table.start, table.headings = number + 2, _joined(here, below)
    elif _is_row_of_groups(above, here):
        table.top, table.headings = number - 1, _joined(above, here)
    table.title = _title(table)
    return table


def _lines_above(table: SourceTable) -> list[str]:
    """The titles, remarks and blank rows over a header, nearest first."""

    def is_a_line(found: list[Cell]) -> bool:
        return len(found) < 2 or (is_a_secret_title(one_line(found[0])) and not any(map(is_figure, found)))

    block = range(min(table.headings), max(table.headings) + 1)
    rows = (_labels(table.grid, table.top - up, block) for up in range(1, 6))
    return [one_line(found[0]) if found else "" for found in takewhile(is_a_line, rows)]


def _title(table: SourceTable) -> str:
    """The nearest line above a header. One further up counts too, if it keeps the table from players."""
    lines = _lines_above(table)
    nearest = next(filter(None, lines[:2]), "")
    secret = next(filter(is_a_secret_title, lines), nearest)
    return ": ".join(filter(None, dict.fromkeys((secret, nearest))))


def _top_of_titles(table: SourceTable) -> int:
    """Lines that a blank row parts from the table above are none of its items."""
    blanks = [up for up, line in enumerate(_lines_above(table)[:4]) if not line]
    return table.top - max(blanks, default=0)


def _is_row_of_groups(line: dict[int, str], under: dict[int, str]) -> bool:
    """Whether a row over the header names groups of columns, as Cost does over gp and sp."""
    labels = [text for text in line.values() if text]
    if not labels or any(map(is_figure, labels)) or max(map(len, labels)) > 30:
        return False
    if next(iter(line.values())):
        # Over a second column of names, "GM only" is the title of another table.
        return any(says_secret(line[c]) and role_of(under[c]) not in _NAMING for c in list(line)[2:])
    return any(role_of(text) not in (None, *_NAMING) for text in labels)


def _is_second_row(upper: dict[int, str], lower: dict[int, str]) -> bool:
    labels = [text for text in lower.values() if text]
    if not labels or any(map(is_figure, labels)) or max(map(len, labels)) > 30:
        return False
    first = next((c for c, text in upper.items() if role_of(text) in _NAMING), min(upper))
    fills_gaps = any(lower[column] and not upper[column] for column in upper)
    if not lower[first]:
        return (fills_gaps and len(labels) > 1) or all(t[0] in "([" or len(t) < 5 for t in labels)
    return fills_gaps and any(map(is_surely_heading, labels))


def _joined(upper: dict[int, str], lower: dict[int, str]) -> dict[int, str]:
    """An upper heading covers the columns to its right, for as long as they have only lower ones."""
    headings, group = {}, ""
    repeated = [text for text in lower.values() if [*lower.values()].count(text) > 1]
    for column, text in lower.items():
        group = upper[column] or (group if text else "")
        stands_alone = role_of(group) in (None, *_NAMING) or (text and is_surely_heading(text))
        if text and stands_alone and text not in repeated and role_of(group) is not ColumnRole.NOTES:
            headings[column] = text
        else:
            headings[column] = f"{group} {text}".strip()
        group = group if text else ""
    return headings


def _split(table: SourceTable) -> Iterator[SourceTable]:
    """Tables that touch: each has names, and the headings after the names repeat."""
    headings = table.headings
    starts = [c for c, text in headings.items() if role_of(text) in _NAMING and c + 1 in headings]
    after = [term(headings[column + 1]) for column in starts]
    starts = [column for column, text in zip(starts, after, strict=True) if text and after.count(text) > 1]
    lead = starts[0] - min(headings) if starts else 0
    edges = [min(headings), *(max(b - lead, a + 2) for a, b in pairwise(starts)), max(headings) + 1]
    for left, right in pairwise(edges):
        part = {column: headings[column] for column in range(left, right)}
        split = SourceTable(table.grid, table.top, table.start, table.end, part)
        split.title = _title(split) or table.title
        yield split


def _rejoined(tables: list[SourceTable]) -> list[SourceTable]:
    """An empty column may be only a spacer, if what follows it has no names and keeps to the same rows."""
    joined: list[SourceTable] = []
    for table in tables:
        left = joined[-1] if joined else None
        if left and left.start == table.start and _is_one_table(left, table):
            left.headings |= table.headings
            _find_rows(left)
        else:
            joined.append(table)
    return joined


def _is_one_table(left: SourceTable, right: SourceTable) -> bool:
    if any(left.has(*roles) and right.has(*roles) for roles in (_NAMING, (ColumnRole.PRICE,))):
        return False
    if len(left.headings) == 1 and left.has(ColumnRole.ROLL):
        return True
    is_short_block = (
        len(right.headings) > 1
        and right.rows == left.rows[: len(right.rows)]
        and len(right.rows) < 0.8 * len(left.rows)
    )
    return set(right.rows) <= set(left.rows) and not is_short_block


def _without_header(grid: SourceSheet) -> list[SourceTable]:
    blocks = _blocks(grid, 0, len(grid.rows))
    return [SourceTable(grid, 0, 0, len(grid.rows), dict.fromkeys(block, "")) for block in blocks]
