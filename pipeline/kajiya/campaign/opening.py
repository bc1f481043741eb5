"""The campaign as the Ledger starts: its characters and their gear, its shops and their stock."""

from dataclasses import replace
from fractions import Fraction

from kajiya.campaign import placing
from kajiya.campaign.actions.shelves import new_line
from kajiya.campaign.catalogue import read_catalogue
from kajiya.campaign.doubts import Topic
from kajiya.campaign.records import OPENING, Character, Kit, Shop
from kajiya.campaign.sheets import SHOP_SETTINGS
from kajiya.campaign.skipping import attempt
from kajiya.campaign.system import System
from kajiya.campaign.turn import RowError, Turn, World
from kajiya.names import key
from kajiya.problems import Problem
from kajiya.workbook.book import Rows
from kajiya.workbook.cells import CellError
from kajiya.workbook.columns import Sheet
from kajiya.workbook.rows import Row


def open_world(rows: Rows, sheets: tuple[Sheet, ...], system: System, problems: list[Problem]) -> World:
    system.study(rows, problems)
    catalogue, unusable = read_catalogue(rows, system, problems)
    world = World(system, {sheet.name: sheet for sheet in sheets}, catalogue, problems, unusable)
    for row in _usable(rows["Characters"]):
        world.characters[key(row["Name"])] = Character(row["Name"], row, Fraction(row["Money"] or 0))
        if row.unreadable:
            world.doubts.add(Topic.MONEY, row["Name"])
    rates = {setting.name: system.settings[setting.name] for setting in SHOP_SETTINGS}
    for row in _usable(rows["Shops"]):
        world.shops[key(row["Name"])] = Shop(row["Name"], replace(row, values=rates | row.values), {})
    # Kits come last: they fill only the slots that other rows leave free.
    for row in sorted(rows["Gear"], key=lambda row: key(row["Item"] or "") in catalogue.kits):
        attempt(Turn(world, row, 0), OPENING, _own, "Owner", (Topic.OWNS,))
    for row in rows["Stock"]:
        attempt(Turn(world, row, 0), OPENING, _stock, "Shop", (Topic.STOCK,))
    return world


def _usable(rows: list[Row]) -> list[Row]:
    """Rows with a good name, less their bad cells, so that the Ledger can still be checked."""
    return [
        replace(row, values={c: value for c, value in row.values.items() if c not in row.unreadable})
        for row in rows
        if "Name" not in row.unreadable
    ]


def _own(turn: Turn) -> None:
    holder, item = turn.character("Owner"), turn.item()
    stats = [column.name for column in turn.system.columns("Gear")]
    filled = [column for column in (*stats, *placing.DETAILS) if turn[column] is not None]
    if isinstance(item, Kit):
        for column in (*stats, "Price", "Weight"):
            if column in filled:
                raise RowError(column, f"{column} is for one piece, and {item.name} is a Kit.")
    for new in placing.receive(turn, holder, item, turn["Qty"] or 1):
        piece = replace(new, own=tuple(turn.row.own.items()))
        for column in filled:
            try:
                piece = placing.adjusted(turn.system, piece, column, turn[column])
            except CellError as failure:
                raise RowError(column, str(failure)) from failure
        if filled and piece.has_stats and (objection := turn.system.objection(piece)):
            raise RowError(filled[0], objection)
        for placed in placing.destination(turn, holder, piece, displace=False):
            turn.create(holder, placed)
    placing.check_one_of_a_kind(turn, item)


def _stock(turn: Turn) -> None:
    shop, item = turn.shop("Shop"), turn.item()
    turn.shops[key(shop.name)] = shop.with_line(new_line(turn, item, turn.row))
    placing.check_one_of_a_kind(turn, item)
