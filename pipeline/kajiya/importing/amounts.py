"""Prices and weights as they are typed: numbers with units, and the coins that a source counts in."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import gcd

from kajiya.importing.sources import Date
from kajiya.importing.vocabulary import words_in
from kajiya.workbook import cells, units

Amount = tuple[tuple[Fraction, str], ...]
"""Numbers, each with its unit or none: 2 gp 5 sp has two."""
_NUMBER = r"(?:\d[\d.,'\u2019/\u2044 ]*|\.\d+)?[\d\u00bc-\u00be\u2150-\u215e](?:[eE]-\d\d?)?"
_TERM = re.compile(
    rf"([$€£¥]|[Cc][Rr])? ?({_NUMBER}|\.\d) ?([^\W\d_]+|[$€£¥#])?\.?(?i: pieces?| coins?)?(?:,? |$|(?=\d))"
)
_DOTTED = re.compile(r"(?i)(?<![^\W\d])([pgesc])\. ?p\b")
"""As in g.p."""
_THREE_PLACES = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_COIN_IN_TITLE = re.compile(
    r"(?i:(?:\b(?:price[sd]?|costs?|values?)\b.*?\b|\()in (\w+)(?: pieces| coins)?)(?! ?\w)"
    r"|\(([pgesc]p|GP)(?: each| per \w+)?\)"
)
"""In capitals, SP is as often stopping power."""
_NO_UNITS = {"k", "m", "x", "d", "to", "or", "ish", "each", "ea", "per", "and", "up", "day", "hour", "mile"}
_WORTH = (Fraction(10), Fraction(1), Fraction(1, 2), Fraction(1, 10), Fraction(1, 100))
_METALS = (
    "pp gp ep sp cp",
    "ppt po pe pp pc",
    "pp po pe pa pc",
    "mpt mo me mp mc",
    "mp mo me ma mr",
    "platino oro electro plata cobre",
)
"""The usual five coins, in English, Spanish, French and Italian."""
_SHORT = {"g": "gp", "s": "sp", "c": "cp", "gps": "gp"}


def decimal_mark(column: Iterable[object]) -> str:
    """The mark before the decimals that a column's texts are seen to use, if they agree."""
    text = "\n".join(cell for cell in column if isinstance(cell, str))
    decimals = Counter(re.findall(r"\d([.,])\d\d?(?![\d.,])", text))
    thousands = Counter(re.findall(r"\d([.,])000(?!\d)", text))  # so that one slip does not outvote them
    marks = {*(decimals - thousands), *re.findall(r"\b0([.,])\d", text)}
    return marks.pop() if len(marks) == 1 else ""


def is_read_one_way_of_two(cell: str | float) -> bool:
    """As 1,500 is, and 0.15000000000000002, of which Excel shows only 15 digits."""
    if isinstance(cell, float):
        return float(f"{cell:.15g}") != cell
    return any(_THREE_PLACES.fullmatch(n) or len(n) > 16 for n in re.findall(r"[\d.,]*\d", cell))


@lru_cache(maxsize=1 << 14, typed=True)
def read_amount(cell: str | float, mark: str = "") -> Amount | None:
    """None for anything but plain sums, such as 25+, 3-5 or "varies"."""
    try:
        if isinstance(cell, float):
            return ((cells.number(cell), ""),) if cell >= 0 else None
        terms, at, text = [], 0, _DOTTED.sub(r"\1p", re.sub(r"(?i) (each|ea\.?)$", "", cell))
        while at < len(text):
            if isinstance(cell, Date) or not (found := _TERM.match(text, at)):
                return None
            unit = found[1] or found[3] or ""
            if unit.lower() in _NO_UNITS or coin_named(unit) != coin_named(found[3] or unit):  # as in $2K
                return None
            terms.append((_number(found[2], mark), unit))
            at = found.end()
    except cells.CellError:
        return None
    return tuple(terms) if len(terms) == 1 or all(unit for _, unit in terms) else None


def _number(digits: str, mark: str) -> Fraction:
    """1,500 is fifteen hundred unless the column has decimal commas. 1.500 needs the column's evidence."""
    if (doubtful := _THREE_PLACES.fullmatch(digits)) and (mark or doubtful[1] == ","):
        return Fraction(int(digits.replace(doubtful[1], "")), 1000 if doubtful[1] == mark else 1)
    if parts := re.search(r"(\d{1,15}) ?/ ?(\d{1,15})$", digits):
        above, below = map(int, parts.groups())
        if above >= below or gcd(above, below) > 1:
            raise cells.CellError("This is two numbers, as shillings and pence are.")
    if re.fullmatch(r"\d+\.\d{15,}", digits):
        return cells.number(float(digits))
    return cells.number(digits)


@lru_cache(maxsize=256)
def coin_named(word: str) -> str:
    """One spelling for each coin: gp for GP, g and gold. A sign or an unknown word stays as it is."""
    word = _SHORT.get(word.casefold(), word.casefold())
    known = units.unit_named(word, units.MONEY)
    return known if known and known in f"{_METALS[0]} $ € £ ¥ credits".split() else word


def is_coin(word: str) -> bool:
    return bool(units.unit_named(word, units.MONEY)) or any(word.lower() in m.split() for m in _METALS)


def coin_in(heading: str) -> str:
    """The coin that a heading names: Cost (gp), Gold, Price in $, or one word in brackets."""
    known = [word for word in (*words_in(heading), *re.findall("[$€£¥]", heading)) if is_coin(word)]
    bracket = re.findall(r"\((?:in )?([^\W\d_]+)\)", heading.lower())
    others = [word for word in bracket if word not in {*_NO_UNITS, "base", "buy", "sell", "new", "unit"}]
    return coin_named((known or others or [""])[0])


@lru_cache(maxsize=256)
def coin_in_title(title: str) -> str:
    """The coin that a title says its prices are in: Food (cp), but not Prices in Silver Creek."""
    found = _COIN_IN_TITLE.search(title)
    return coin_named(word) if found and is_coin(word := found[1] or found[2]) else ""


@dataclass(frozen=True)
class Currency:
    """What the new campaign counts in."""

    currency: str
    worth: dict[str, Fraction]
    """Each coin that can be counted, in the currency."""
    coins: str = ""
    """The setting Coins, if there are several."""


def choose_money(used: Counter[str]) -> Currency:
    """The usual metal coins at their usual rates, or else the one unit that is used most."""
    named = Counter({coin: times for coin, times in used.items() if coin})
    if not named:
        return Currency("", {"": Fraction(1)})
    family = max((metals.split() for metals in _METALS), key=lambda coins: sum(named[c] for c in coins))
    [(commonest, times)] = named.most_common(1)
    metals = {coin for coin in family if named[coin]}
    bare_are_gold = metals and used[""] > named.total() and family[1] not in metals
    if sum(named[coin] for coin in metals) < times or (len(metals) < 2 and not bare_are_gold):
        return Currency(commonest, {commonest: Fraction(1), "": Fraction(1)})
    platinum, gold, _, silver, copper = family
    coins = f"1 {gold} = 10 {silver} = 100 {copper}"
    if platinum in metals:
        coins = f"1 {platinum} = 10 {gold} = 100 {silver} = 1000 {copper}"
    return Currency(gold, {**dict(zip(family, _WORTH, strict=True)), "": Fraction(1)}, coins)
