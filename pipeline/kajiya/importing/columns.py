"""What each column of a table is for, and whether the table lists gear at all."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from openpyxl.utils import get_column_letter

from kajiya.importing import amounts, vocabulary
from kajiya.importing.sources import Cell
from kajiya.importing.tables import SourceTable, is_figure, one_line
from kajiya.importing.vocabulary import ColumnRole, role_of, words_in
from kajiya.names import key, term
from kajiya.workbook import cells

_SAMPLE = 400
_SENTENCE = re.compile(r"(?:[^\s,;]+ ){7}[^\s,;]")
_NOT_THE_PRICE = {"sell", "selling", "sale", "resale", "total", "repair", "craft", "crafting", "max", "venta"}
_NAME_BONUS = {ColumnRole.NAME: 0.8, ColumnRole.THING: 0.4, None: 0.0}
_LEAST_VARIETY = {ColumnRole.NAME: 0.0, ColumnRole.THING: 0.0, None: 0.12}
"""Different texts for each row, below which a column under such a heading holds no names."""


@dataclass(frozen=True)
class Choices:
    """What the GM said on the command line."""

    sheets: Sequence[str] = ()
    names: Sequence[str] = ()
    prices: Sequence[str] = ()


@dataclass(eq=False)
class GearList:
    """A table whose columns have their jobs."""

    table: SourceTable
    name: int
    prices: list[int] = field(default_factory=list)
    """One column, or one for each coin."""
    coin: int | None = None
    """A column that says which coin each price is in."""
    weight: int | None = None
    description: int | None = None
    notes: int | None = None
    rolls: list[int] = field(default_factory=list)
    stats: dict[int, str] = field(default_factory=dict)
    """The other columns, each with the reason why it is secret, if it is."""

    def heading(self, column: int) -> str:
        return self.table.headings[column] or f"Column {get_column_letter(column + 1)}"

    @property
    def labels(self) -> tuple[str, ...]:
        """What the list is called, nearest first."""
        table = self.table
        return table.headings[self.name], table.title, table.grid.title, Path(table.grid.file).stem


@lru_cache(maxsize=1 << 16)
def is_empty(cell: Cell) -> bool:
    """Blank, or one of the ways of typing that: a dash, None, N/A."""
    if not isinstance(cell, str):
        return cell is None
    return len(cell) < 8 and (cells.is_blank(cell) or key(cell) in ("none", "null", "ninguno", "\u2015"))


def matches(heading: str, given: Sequence[str]) -> bool:
    return any((term(heading) or heading) == (term(wanted) or wanted) for wanted in given)


def assign_columns(table: SourceTable, choices: Choices, taken: Collection[str]) -> GearList | None:
    """None if no column holds names. `taken` are the terms that head the game's own columns."""
    filled = {c: [cell for cell in table.filled(c) if not is_empty(cell)] for c in table.headings}
    samples = {c: found[:: 1 + len(found) // _SAMPLE] for c, found in filled.items() if found}
    roles = {c: None if term(table.headings[c]) in taken else role_of(table.headings[c]) for c in samples}
    hidden = table.grid.marks.hidden_columns

    def name_score(column: int) -> float:
        sample = samples[column]
        texts = [c for c in sample if isinstance(c, str) and len(c) < 80 and _has_a_word(c)]
        fill = len(filled[column]) / len(table.rows)
        variety = fill * len(set(texts)) / len(sample)
        if 2 * len(texts) < len(sample) or variety < _LEAST_VARIETY.get(roles[column], 0.5):
            return -9
        role = vocabulary.role_in_naming(table.headings[column], roles[column])
        score = variety + fill * _NAME_BONUS.get(role, -0.6)
        return score - 0.5 * _is_prose(sample) - 2 * (column in hidden) - 0.03 * list(samples).index(column)

    chosen = [c for c in samples if matches(table.headings[c], choices.names)]
    name = chosen[0] if chosen else max(samples, key=name_score, default=None)
    if name is None or (not chosen and name_score(name) <= -9):
        return None
    found = GearList(table, name)
    free = [c for c in samples if c != name]
    shown = [c for c in free if c not in hidden and roles[c] is not ColumnRole.NOTES]
    found.prices = [c for c in free if matches(table.headings[c], choices.prices)][:1] or _price_columns(
        table, {c: roles[c] for c in shown}, filled
    )
    if len(found.prices) == 1:
        beside = (found.prices[0] + 1, found.prices[0] - 1)
        found.coin = next(
            (c for c in beside if c in shown and _names_coins(table.headings[c], samples[c])), None
        )
    free = [c for c in free if c not in found.prices and c != found.coin]
    found.weight, found.description = (
        next((c for c in free if c in shown and roles[c] is role), None)
        for role in (ColumnRole.WEIGHT, ColumnRole.DESCRIPTION)
    )
    found.notes = next((c for c in free if term(table.headings[c]) in ("notes", "note")), None)
    for column in free:
        if _is_roll(table.headings[column], filled[column]):
            found.rolls.append(column)
        elif column not in (found.weight, found.description, found.notes):
            found.stats[column] = _secrecy(column in hidden, roles[column], samples[column])
    return found


def _has_a_word(text: str) -> bool:
    """10-foot pole has one. 10 gp and 1d8 slashing do not count."""
    if is_figure(text):
        return not amounts.read_amount(text) and bool(re.fullmatch(r"(?i)(?!\d*d\d).*[^\W\d]{4}.*", text))
    return any(map(str.isalpha, text))


def _price_columns(
    table: SourceTable, roles: dict[int, ColumnRole | None], filled: dict[int, list[str | float]]
) -> list[int]:
    headings = table.headings
    headed = [c for c, role in roles.items() if role in (ColumnRole.PRICE, ColumnRole.COIN)]
    unsure = [c for c in headed if may_be_a_stat(headings[c])]
    sure = {roles[c] for c in headed if c not in unsure and not _NOT_THE_PRICE & set(words_in(headings[c]))}
    if sure == {ColumnRole.PRICE}:
        headed = [c for c in headed if c not in unsure]

    def doubts(column: int) -> tuple[bool, ...]:
        """Beside a Price, a Cost may be what the shop pays."""
        words = set(words_in(headings[column]))
        return bool(_NOT_THE_PRICE & words), not _has_sums(filled[column]), "price" not in words

    headed.sort(key=doubts)
    if not headed:
        return [c for c in roles if roles[c] is None and _mostly_coins(filled[c][:_SAMPLE])][:1]

    def without_coin(column: int) -> list[str]:
        return [word for word in words_in(headings[column]) if not amounts.is_coin(word)]

    first = headed[0]
    if term(headings.get(first + 1, "")) in ("s", "shillings") and amounts.coin_in(headings[first]) == "£":
        return []  # the pounds alone would be wrong prices
    spread = {
        coin: c
        for c in reversed(headed)
        if (coin := amounts.coin_in(headings[c])) and without_coin(c) == without_coin(first)
    }
    return sorted(spread.values()) if len(spread) > 1 and first in spread.values() else [first]


def may_be_the_price(heading: str) -> bool:
    return role_of(heading) is ColumnRole.PRICE and not _NOT_THE_PRICE & set(words_in(heading))


def may_be_a_stat(heading: str) -> bool:
    """Alone, SP is as often stopping power as silver."""
    return term(heading) in ("sp", "pp", "cp", "ep", "pc")


def _has_sums(column: Sequence[str | float]) -> bool:
    return any(map(amounts.read_amount, column[:_SAMPLE]))


def _mostly_coins(column: Sequence[str | float]) -> bool:
    sums = filter(None, map(amounts.read_amount, column))
    return 2 * sum(amounts.is_coin(amount[0][1]) for amount in sums) > len(column)


def _names_coins(heading: str, column: Sequence[str | float]) -> bool:
    """Under most headings, Silver is what a thing is made of. Nothing is made of sp."""
    is_headed = term(heading).removesuffix("s") in ("", "coin", "currency", "unit", "denomination", "moneda")
    coins = [text for text in map(one_line, column) if amounts.is_coin(text) and (is_headed or len(text) < 4)]
    return 2 * len(coins) > len(column)


def _is_roll(heading: str, column: Sequence[str | float]) -> bool:
    """Numbers to roll or count rows by, under a heading that says so or counting up under none."""
    if role_of(heading) is ColumnRole.ROLL:
        numbers = list(filter(is_figure, column))  # and any sections' headings
        return 2 * len(numbers) > len(column) and not any("d" in str(cell).lower() for cell in numbers)
    return not heading and len(column) > 2 and all(one_line(c) == str(n) for n, c in enumerate(column, 1))


def _is_prose(sample: Sequence[str | float]) -> bool:
    sentences = [cell for cell in sample if isinstance(cell, str) and _SENTENCE.search(cell)]
    return 4 * len(sentences) >= len(sample) or any(len(text) > 200 for text in sentences)


def _secrecy(is_hidden: bool, role: ColumnRole | None, sample: Sequence[str | float]) -> str:
    if is_hidden:
        return "the column is hidden"
    if role is ColumnRole.NOTES:
        return "it is headed like a GM's notes"
    return "it is prose, and not the description" if _is_prose(sample) else ""


def _first_cells(table: SourceTable) -> list[Cell]:
    """The top of its first column, if no other column has a heading that Kajiya is sure of."""
    first, *others = table.headings
    if any(text and vocabulary.is_surely_heading(text) for text in map(table.headings.get, others)):
        return []
    return [row[first] for row in table.grid.rows[max(0, table.top - 3) : table.top + 12]]


def why_not_gear(found: GearList) -> str | None:
    """The nearest title that says what a list is decides. Without one, its columns do."""
    table = found.table
    if sum(isinstance(cell, str) and vocabulary.is_surely_heading(cell) for cell in _first_cells(table)) > 2:
        return "its headings run down a column. Copy it, and paste it with Transpose"
    faults = sum(table.start <= row < table.end and c in table.headings for row, c in table.grid.marks.faults)
    if faults > len(table.rows) * len(table.headings) / 2:
        return "it is mostly formulas without results"
    has_coins = any(
        amounts.coin_in(table.headings[c]) or _mostly_coins(table.filled(c)[:_SAMPLE]) for c in found.prices
    )
    if not any(table.headings.values()):
        return None if has_coins else "it has no headings"
    has_weight = found.weight is not None
    for label in found.labels[:-1] if table.grid.title else found.labels:
        if (verdict := vocabulary.is_about_gear(label)) is False and not (found.prices and has_weight):
            return f'"{label}" does not sound like gear'
        if verdict and (table.has(ColumnRole.NAME, ColumnRole.THING) or found.prices or has_weight):
            return None
    others = [heading for heading in table.headings.values() if vocabulary.belongs_to_other_lists(heading)]
    if others and not has_coins and not (found.prices and has_weight):
        return f'gear has no column "{others[0]}"'
    is_named = role_of(table.headings[found.name]) is ColumnRole.NAME
    is_priced = any(is_named or term(table.headings[c]) != "value" for c in found.prices)
    is_in_gear_file = is_named and vocabulary.is_about_gear(found.labels[-1])
    if (
        has_coins
        or is_priced
        or has_weight
        or is_in_gear_file
        or table.has(ColumnRole.DAMAGE, ColumnRole.DEFENSE)
    ):
        return None
    return "it has no prices, weights or damage"
