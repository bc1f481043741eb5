"""Each item's price and weight, in one currency and one unit. What is no plain figure is kept as text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby, pairwise

from kajiya.importing import amounts
from kajiya.importing.amounts import Amount, Currency, read_amount
from kajiya.importing.columns import GearList
from kajiya.importing.items import Item
from kajiya.importing.log import CHANGED, DECIDED, TO_CHECK, Log
from kajiya.importing.tables import one_line
from kajiya.words import decimal, is_decimal
from kajiya.workbook import cells, units

PRICE_TEXT, WEIGHT_TEXT = ("Listed price", False), ("Listed weight", False)
_Read = tuple[Item, int, Amount | None]
"""An item, the column of one of its cells, and what that says."""


def _by_list(items: Sequence[Item]) -> Iterator[tuple[GearList, list[Item]]]:
    return ((source, list(group)) for source, group in groupby(items, lambda item: item.source))


def _read_column(items: Sequence[Item], column: int, log: Log) -> Iterator[_Read]:
    filled = [(item, cell) for item in items if (cell := item.cell(column)) is not None]
    distinct = {cell for _, cell in filled}
    mark = amounts.decimal_mark(distinct)
    doubtful = {cell for cell in distinct if amounts.is_read_one_way_of_two(cell)}
    for item, cell in filled:
        amount = read_amount(cell, mark)
        if amount and cell in doubtful:
            read = " ".join(f"{decimal(number)} {unit}".strip() for number, unit in amount)
            log.add(CHANGED, item.where(column), f"This is read as {read}.", str(cell))
        yield item, column, amount


def read_prices(items: Sequence[Item], log: Log) -> Currency:
    columns = [
        list(_in_coins(source, column, group, log))
        for source, group in _by_list(items)
        for column in source.prices
    ]
    used = [Counter(coin for _, _, amount in column for n, coin in amount or () if n) for column in columns]
    money = amounts.choose_money(sum(used, Counter()))
    sums: dict[Item, list[tuple[int, Fraction | None]]] = {}
    for column, coins in zip(columns, used, strict=True):
        worth = {**money.worth}
        if coins[""] and money.currency:
            first = next(read for read in column if read[2] and not read[2][0][1])
            named = [coin for coin in coins if coin]
            bare = money.currency if 2 * coins[""] > coins.total() else named[0] if len(named) == 1 else None
            del worth[""]
            if bare in worth:
                worth[""] = worth[bare]
                log.add(
                    TO_CHECK, first[0].where(first[1]), f"This column's bare numbers are taken as {bare}."
                )
        for item, place, amount in column:
            sums.setdefault(item, []).append((place, _total(amount, worth)))
    for item, parts in sums.items():
        _set_price(item, parts, money, log)
    return money


def _in_coins(source: GearList, column: int, items: Sequence[Item], log: Log) -> Iterator[_Read]:
    """Each number gets its coin: its own, or that beside it, or that of its section, heading or title."""
    headed = amounts.coin_in(source.table.headings[column])
    if not headed and (title := next(filter(amounts.coin_in_title, source.labels[1:3]), "")):
        headed = amounts.coin_in_title(title)
        log.add(DECIDED, source.table.where(column), f"This column's bare numbers are in {headed}.", title)
    for item, _, amount in _read_column(items, column, log):
        usual = one_line(item.cell(source.coin)) or item.coin or headed if amount else ""
        if amount and not (usual or amount[0][1]) and "/" in one_line(item.cell(column)):
            amount = None  # 1/2 may be a shilling and two pence
        elif amount:
            amount = tuple((number, amounts.coin_named(coin or usual)) for number, coin in amount)
        elif one_line(item.cell(column)).casefold() in ("free", "gratis"):
            log.add(CHANGED, item.where(column), "This is read as 0.", one_line(item.cell(column)))
            amount = ((Fraction(0), ""),)
        yield item, column, amount


def _total(amount: Amount | None, worth: dict[str, Fraction]) -> Fraction | None:
    if not amount or any(coin not in worth and number for number, coin in amount):
        return None
    if len(amount) > 1 and any(worth.get(a, 0) <= worth.get(b, 0) for (_, a), (_, b) in pairwise(amount)):
        return None  # 3 cp, 5 sp are two prices
    parts = [number if (rate := worth.get(coin, 1)) == 1 else number * rate for number, coin in amount]
    total = sum(parts[1:], parts[0])
    return total if _is_storable(total) else None


def _is_storable(number: Fraction) -> bool:
    """Whether a cell, which keeps 15 digits, holds it exactly."""
    if number.denominator == 1:
        return number.numerator < cells.LARGEST
    return is_decimal(number) and len(decimal(number).lstrip("0.")) <= 16 and number.denominator <= 10**15


def _set_price(item: Item, parts: list[tuple[int, Fraction | None]], money: Currency, log: Log) -> None:
    headings = item.source.table.headings
    sums = [(column, total) for column, total in parts if total]
    is_read = all(total is not None for _, total in parts)
    if is_read and len(sums) > 1 and len({total for _, total in sums}) == 1:
        item.price = sums[0][1]
        log.add(
            DECIDED, item.where(parts[0][0]), "The coin columns give the same price, so it is counted once."
        )
    elif is_read and (len(sums) < 2 or _is_one_sum(sums, headings, money)):
        item.price = sums[0][1] if len(sums) == 1 else sum((total for _, total in sums), Fraction(0))
    else:
        coin = one_line(item.cell(item.source.coin))
        item.stats[PRICE_TEXT] = text = " ".join(
            f"{one_line(item.cell(c))} {coin or amounts.coin_in(headings[c])}".strip() for c, _ in parts
        )
        why = "This is not one sum in a known coin. It is kept as text, and the item has no price."
        log.add(TO_CHECK, item.where(parts[0][0]), why, text)


def _is_one_sum(sums: list[tuple[int, Fraction]], headings: dict[int, str], money: Currency) -> bool:
    """2 gp and 5 sp are. 2 gp and 25 sp may be one price twice, rounded."""
    by_worth = sorted(
        (money.worth.get(amounts.coin_in(headings[column]), 0), total) for column, total in sums
    )
    return all(total < larger_coin for (_, total), (larger_coin, _) in pairwise(by_worth))


def money_settings(money: Currency, items: Sequence[Item], log: Log) -> dict[str, object]:
    """Currency, Coins, and a Smallest coin by which no price is rounded."""
    settings: dict[str, object] = {}
    priced = [item for item in items if item.price is not None]
    where = (
        priced[0].source.table.where(priced[0].source.prices[0])
        if priced and priced[0].source.prices
        else None
    )
    if money.currency:
        settings["Currency"] = money.currency
        log.add(DECIDED, where, f"Currency is {money.currency}, and every Price counts in it.")
    elif priced:
        log.add(TO_CHECK, where, "The prices name no coin. Type your own as Currency, on Settings.")
    if money.coins:
        settings["Coins"] = money.coins
        electrum = " Two electrum pieces count as one of gold."
        log.add(DECIDED, where, f"Coins is {money.coins}, the usual rates.{electrum}")
    usual = smallest = 100 if money.coins else 1
    for denominator in {item.price.denominator for item in priced if item.price}:
        while smallest % denominator:
            smallest *= 10
    if smallest > usual:
        settings["Smallest coin"] = coin = Fraction(1, smallest)
        log.add(DECIDED, where, f"Smallest coin is {decimal(coin)}, so that no price is rounded.")
    return settings


def read_weights(items: Sequence[Item], log: Log) -> None:
    """Kajiya converts no weights, so those in a rarer unit stay text."""
    found: list[tuple[Item, int, Fraction | None, str | None]] = []
    unit_of = cache(lambda word: units.unit_named(word, units.WEIGHT))
    for source, group in _by_list(items):
        if source.weight is not None:
            headed = units.unit_in(source.table.headings[source.weight], units.WEIGHT) or ""
            for item, column, amount in _read_column(group, source.weight, log):
                number, word = amount[0] if amount and len(amount) == 1 else (None, "")
                found.append((item, column, number, unit_of(word) if word else headed))
    usual = max(seen := Counter(unit for *_, unit in found if unit), key=seen.__getitem__, default="")
    for item, column, number, unit in found:
        if number is not None and unit in (usual, "") and _is_storable(number):
            item.weight = number
        else:
            text = one_line(item.cell(column))
            item.stats[WEIGHT_TEXT] = text if not unit or not text[-1].isdecimal() else f"{text} {unit}"
            why = f"This is no plain weight{f' in {usual}' * bool(usual)}. It is kept as text."
            log.add(TO_CHECK, item.where(column), why, text)
    if usual:
        item, column = next((item, column) for item, column, _, unit in found if unit == usual)
        log.add(DECIDED, item.where(column), f"Every Weight counts in {usual}, and is typed without it.")
