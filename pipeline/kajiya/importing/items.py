"""A list's rows as items: which rows are gear, and of which kind."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise

from kajiya.importing.amounts import coin_in_title, read_amount
from kajiya.importing.columns import GearList, is_empty, may_be_a_stat, may_be_the_price
from kajiya.importing.log import CHANGED, DECIDED, LEFT_OUT, TO_CHECK, Log
from kajiya.importing.sources import Cell, Date
from kajiya.importing.tables import is_figure, one_line
from kajiya.importing.vocabulary import (
    PROMPT,
    ColumnRole,
    is_a_secret_category,
    is_a_secret_title,
    is_not_for_players,
    kind_of,
    mentions_the_gm,
    names_a_disguise,
    names_a_kind,
    role_of,
    sounds_like_a_section,
    words_that_hide,
)
from kajiya.model.records import ARMOR, GOODS, WEAPONS
from kajiya.names import key
from kajiya.problems import Where
from kajiya.words import count, listed
from kajiya.workbook import cells, decoration

Field = tuple[str, bool]
"""A stat's heading in the source, and whether it is secret."""
Value = str | int | float
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_LONGEST_NAME = 100


@dataclass(eq=False, slots=True)
class Item:
    source: GearList
    row: int
    name: str
    section: str
    secret_part: str = ""
    """The heading over its section, if that keeps all below it from players."""
    coin: str = ""
    """The one that the heading of its section names."""
    kind: str = GOODS
    is_hidden: bool = False
    """Its row or its sheet is, or it is secret."""
    secrecy: str = ""
    """What says that players may not see it, if anything does."""
    price: Fraction | None = None
    weight: Fraction | None = None
    description: str | None = None
    notes: str | None = None
    stats: dict[Field, Value] = field(default_factory=dict)

    def cell(self, column: int | None) -> Cell:
        """None for a dash too."""
        found = None if column is None else self.source.table.grid.rows[self.row][column]
        return None if is_empty(found) else found

    def where(self, column: int | None = None) -> Where:
        return self.source.table.grid.where(self.row, self.source.name if column is None else column)


def read_items(source: GearList, log: Log) -> list[Item]:
    """With names, kinds and stats. Prices and weights wait until every list's units are known."""
    _fill_merged(source, log)
    items = _rows_of_gear(source, log)
    _fill_groups(source, items, log)
    _find_secrets(source, items)
    _log_columns(source, log)
    _log_blanks(source, items, log)
    _log_possible_secrets(source, items, log)
    fields: dict[int, Field] = {}
    for column, secrecy in source.stats.items():
        heading = source.heading(column)
        same = sum(source.heading(other) == heading for other in fields)
        fields[column] = (f"{heading} {same + 1}" if same else heading, bool(secrecy))
    sections = {item.section for item in items if item.section}
    has_sections = len(sections) > 1 and not all(key(s).rstrip("s") in ("weapon", "armor") for s in sections)
    for item in items:
        if has_sections and item.section:
            item.stats["Section", False] = item.section
        for column, stat in fields.items():
            if (cell := item.cell(column)) is not None:
                item.stats[stat], change = _value(cell)
                if change:
                    log.add(
                        TO_CHECK if isinstance(cell, Date) else CHANGED, item.where(column), change, str(cell)
                    )
        item.description, item.notes = (
            None if (cell := item.cell(column)) is None else cell if isinstance(cell, str) else one_line(cell)
            for column in (source.description, source.notes)
        )
    _sort_into_kinds(source, items, log)
    return items


@lru_cache(maxsize=1 << 14, typed=True)
def _value(cell: str | float) -> tuple[Value, str]:
    """A stat's value, and what was changed, if anything."""
    if isinstance(cell, Date):
        return str(cell), "This is a date, as Excel makes of 3-5 or 1/2. It is kept as text."
    if isinstance(cell, str) and (
        not _PLAIN_NUMBER.fullmatch(cell) or re.fullmatch(r"[1-9]\d?\d?\.\d{3}", cell)
    ):
        return cell, ""
    shown = f"{float(cell):.15g}"
    if not abs(number := float(shown)) < cells.LARGEST:
        return shown, ""
    change = "" if number == float(cell) else f"This is read as {shown}, as Excel shows it."
    return int(number) if number.is_integer() else number, change


def _fill_merged(source: GearList, log: Log) -> None:
    table, rows = source.table, source.table.grid.rows
    for (top, left), (bottom, right) in table.grid.marks.merges:
        if table.start <= top < bottom and left == right and left in table.headings and top < table.end:
            for row in range(top + 1, min(bottom + 1, table.end)):
                rows[row][left] = rows[top][left]
            if rows[top][left] is not None:
                why = f"This merged cell is copied to each of its {bottom - top + 1} rows."
                log.add(CHANGED, table.grid.where(top, left), why, one_line(rows[top][left]))


def _fill_groups(source: GearList, items: list[Item], log: Log) -> None:
    """A category before the names may be typed only on the first row of each group."""
    table, rows = source.table, source.table.grid.rows
    for column in (
        c for c in source.stats if c < source.name and role_of(table.headings[c]) is ColumnRole.CATEGORY
    ):
        typed = [rows[item.row][column] for item in items if rows[item.row][column] is not None]
        if 1 < len(set(typed)) == len(typed) <= 0.7 * len(items) and items[0].cell(column) is not None:
            for above, item in pairwise(items):
                rows[item.row][column] = rows[item.row][column] or rows[above.row][column]
            why = "Each blank cell in this column is taken to repeat the one above it."
            log.add(CHANGED, table.where(column), why, table.headings[column])


def _find_secrets(source: GearList, items: list[Item]) -> None:
    flags = {c: words for c in source.stats if (words := words_that_hide(source.table.headings[c]))}
    kinds = [c for c in source.stats if role_of(source.table.headings[c]) is ColumnRole.CATEGORY]
    disguises = [
        c for c, text in source.table.headings.items() if c != source.name and names_a_disguise(text)
    ]
    titles = source.labels[:3]
    is_secret, is_secret_kind = cache(is_not_for_players), cache(is_a_secret_category)
    for item in items:
        labels = [*filter(is_secret, (item.section, item.secret_part, *titles))]
        labels += filter(is_secret_kind, (one_line(item.cell(column)) for column in kinds))
        reasons = [f'it is under "{label}"' for label in labels]
        for column, words in flags.items():
            if key(text := one_line(item.cell(column))) in words:
                reasons.append(f'{source.heading(column)} is "{text}"')
        reasons += [f"{source.heading(c)} is filled in" for c in disguises if _is_a_name(item.cell(c))]
        if reasons:
            item.is_hidden, item.secrecy = True, reasons[0]


def _is_a_name(cell: Cell) -> bool:
    return not (_is_unused(cell) or is_figure(cell))


def _rows_of_gear(source: GearList, log: Log) -> list[Item]:
    table, grid = source.table, source.table.grid
    columns = [column for column in table.headings if column not in source.rolls]
    filled = {row: _filled_columns(source, grid.rows[row]) for row in table.rows}
    lone = {row for row, found in filled.items() if len(found) == 1}
    banners = {top for (top, left), (_, right) in grid.marks.merges if left < right and left in columns}
    failed = {row for row, column in grid.marks.faults if column in table.headings}
    is_sparse = 2 * len(lone) > len(filled)
    items: list[Item] = []
    section, secret_part, coin = "", "", ""
    for row, found in filled.items():
        coin = coin if row - 1 in filled else ""
        line = grid.rows[row]
        name, why = one_line(line[source.name]), None
        if row in lone and row not in failed:
            text = one_line(line[found[0]])
            is_in_a_run = any({r, r + 1, r + 2} <= lone for r in (row - 2, row - 1, row))
            leads = row + 1 in filled or row + 2 in filled or row + 1 == table.end < len(grid.rows)
            stands_out = row in banners or decoration.looks_like_heading(text) or coin_in_title(text)
            # Under rows that have no section, a name alone is more likely an item without a price.
            is_item = is_sparse or is_in_a_run
            is_item |= bool(items and not section and row - 1 in filled and not sounds_like_a_section(text))
            if len(text) > 60 or (len(text.split()) > 4 and text[-1] in ".!"):
                why = "This row is a remark."
            elif stands_out or (leads and not is_empty(text) and not (name and is_item)):
                if is_not_for_players(section) and not (items and items[-1].section == section):
                    secret_part = section  # it has sections of its own, and nothing tells where they end
                section, why = text.strip("-=*#~_:\u2013\u2014 "), "This row is a section heading."
                if coin := coin_in_title(text) if len(source.prices) == 1 else "":
                    doubt = f"Bare prices are taken as {coin}, down to the next heading or blank row."
                    log.add(TO_CHECK, grid.where(row, found[0]), doubt, text)
        if why := why or _why_no_item(
            name, [line[c] for c in found if c != source.name], table.headings[source.name]
        ):
            quote = " | ".join(one_line(line[c]) for c in table.headings if line[c] is not None)
            log.add(LEFT_OUT, grid.where(row, found[0] if found else source.name), why, quote)
        else:
            is_hidden = grid.is_hidden or row in grid.marks.hidden_rows
            items.append(Item(source, row, name, section, secret_part, coin, is_hidden=is_hidden))
    return items


def _filled_columns(source: GearList, line: list[Cell]) -> list[int]:
    """A section's row may have dashes, zeros or a remark beside its heading. Those do not count."""
    found = [c for c in source.table.headings if line[c] is not None]
    found = [c for c in found if c not in source.rolls or not is_figure(line[c])]
    if len(found) < 2 or not all(is_empty(line[c]) for c in source.prices):
        return found
    first, *others = (line[c] for c in found)
    said = [cell for cell in others if not _is_unused(cell)]
    is_secret = is_a_secret_title(one_line(first)) and not any(map(is_figure, said))
    return found[:1] if is_secret or (not said and names_a_kind(one_line(first))) else found


def _is_unused(cell: Cell) -> bool:
    return is_empty(cell) or _is_zero(cell) or key(one_line(cell)) in ("no", "false")


def _why_no_item(name: str, others: list[Cell], heading: str) -> str | None:
    if (
        not any(map(str.isalpha, name))
        or is_empty(name)
        or PROMPT.fullmatch(name)
        or key(name) in ("no", "false")
    ):
        if all(map(_is_unused, others)):
            return "This is a spare row."
        if not name or is_empty(name) or key(name) in ("0", "no", "false"):
            return "This row has no name."
    if decoration.is_total(name):
        return "This is a totals row."
    if key(name) in (key(heading), "name"):
        return "This row repeats the headings."
    return "This row is a remark." if len(name) > _LONGEST_NAME and not others else None


def _is_zero(cell: Cell) -> bool:
    amount = None if cell is None else read_amount(cell)
    return amount is not None and not any(number for number, _ in amount)


def _log_columns(source: GearList, log: Log) -> None:
    table = source.table
    jobs: dict[int | None, str] = {
        source.name: "This column has the names.",
        **dict.fromkeys(source.prices, "This column has the prices."),
        source.coin: "This column says which coin each price is in.",
        source.weight: "This column has the weights.",
        source.description: "This column is the Description, which players see.",
        source.notes: "This column is Notes, which players never see.",
    }
    for column, heading in table.headings.items():
        if column in jobs:
            log.add(DECIDED, table.where(column), jobs[column], heading)
        elif column in source.rolls:
            log.add(LEFT_OUT, table.where(column), "This column only numbers the rows.", heading)
        elif secrecy := source.stats.get(column):
            log.add(DECIDED, table.where(column), f"This column is secret, because {secrecy}.", heading)
        elif column in source.stats:
            log.add(DECIDED, table.where(column), "This column is shown to players.", heading)
        elif heading:
            log.add(LEFT_OUT, table.where(column), "This column is empty.", heading)
    if not source.prices:
        why = "This list has no prices that players may see. If it has, name their column with --price."
        log.add(TO_CHECK, table.where(), why)
    elif len(source.prices) == 1:
        heading = table.headings[source.prices[0]]
        others = [source.heading(c) for c in source.stats if may_be_the_price(table.headings[c])]
        if others or may_be_a_stat(heading) or role_of(heading) not in (ColumnRole.PRICE, ColumnRole.COIN):
            rival = f", and not {listed(others, 'or')}," if others else ""
            why = f"This column{rival} is taken for the prices. If that is wrong, use --price or rename it."
            log.add(TO_CHECK, table.where(source.prices[0]), why, heading)


def _log_possible_secrets(source: GearList, items: list[Item], log: Log) -> None:
    """What players will see, although it mentions the GM or a filter hid it."""
    if shown := [item for item in items if not item.is_hidden]:
        labels = dict.fromkeys((*source.labels[:3], *(item.section for item in shown)))
        for label in filter(mentions_the_gm, labels):
            why = "Players will see the items under this. If they are secret, make them Hidden on Stock."
            log.add(TO_CHECK, source.table.where(), why, label)
    if filtered := [item for item in items if item.row in source.table.grid.marks.filtered_rows]:
        rows = count(len(filtered), "row")
        why = f"A filter hides {rows} of this list. Make any secret one Hidden on Stock."
        log.add(TO_CHECK, filtered[0].where(), why, ", ".join(item.name for item in filtered))


def _log_blanks(source: GearList, items: list[Item], log: Log) -> None:
    table, grid = source.table, source.table.grid
    for (row, column), fault in grid.marks.faults.items():
        if table.top <= row < table.end and column in table.headings:
            why = "This formula has no result, so it is left blank. Mend it, or save the file in Excel."
            log.add(TO_CHECK, grid.where(row, column), why, fault)
    for column in table.headings:
        dashes = [i for i in items if (cell := grid.rows[i.row][column]) is not None and is_empty(cell)]
        for at in range(0, len(dashes), 100):
            first, *others = dashes[at : at + 100]
            also = f" So are {listed(str(item.where(column).cell) for item in others)}." if others else ""
            log.add(
                CHANGED,
                first.where(column),
                f"This is read as blank.{also}",
                str(grid.rows[first.row][column]),
            )


def _sort_into_kinds(source: GearList, items: list[Item], log: Log) -> None:
    """A row's category or section decides, then the list's titles, then whether it has damage or defense."""
    roles = {column: role_of(source.table.headings[column]) for column in source.stats}
    categories = [column for column, role in roles.items() if role in (ColumnRole.CATEGORY, ColumnRole.THING)]
    telling = [
        (c, k)
        for r, k in ((ColumnRole.DAMAGE, WEAPONS), (ColumnRole.DEFENSE, ARMOR))
        for c in roles
        if roles[c] is r
    ]
    label = next((label for label in source.labels if kind_of(label)), None)

    def judge(item: Item) -> tuple[str, str]:
        for column in categories:
            if kind := kind_of(text := one_line(item.cell(column)), is_category=not label):
                return kind, f'{source.heading(column)} is "{text}"'
        if kind := kind_of(item.section, is_category=not label):
            return kind, f'the section is "{item.section}"'
        if label:
            return kind_of(label) or GOODS, f'the list is called "{label}"'
        for column, kind in telling:
            if item.cell(column) is not None and not _is_zero(item.cell(column)):
                return kind, f"{source.heading(column)} is filled in"
        return GOODS, "nothing says weapon or armor"

    groups: dict[tuple[str, str], list[Item]] = {}
    for item in items:
        item.kind, why = judge(item)
        groups.setdefault((item.kind, why), []).append(item)
    for (kind, why), group in groups.items():
        log.add(
            DECIDED,
            group[0].where(),
            f"{kind}: {count(len(group), 'row')} from here on, where {why}.",
            group[0].name,
        )
