"""What shops ask and pay. A unit's price rounds up to the smallest coin, and its payout down."""

from fractions import Fraction
from math import ceil, floor

from kajiya.model.game import Game
from kajiya.model.records import Catalogue, Entry, Kit, Piece, Shop, StockLine


def rounded_up(game: Game, amount: Fraction) -> Fraction:
    coin: Fraction = game.settings["Smallest coin"]
    return -(-amount // coin) * coin


def rounded_down(game: Game, amount: Fraction) -> Fraction:
    coin: Fraction = game.settings["Smallest coin"]
    return amount // coin * coin


def list_price(catalogue: Catalogue, item: Entry | Kit) -> Fraction | None:
    parts = catalogue.contents(item)
    if any(entry["Price"] is None for entry, _ in parts):
        return None
    return Fraction(sum(entry["Price"] * qty for entry, qty in parts))


def shelf_price(
    game: Game, catalogue: Catalogue, shop: Shop, line: StockLine, item: Entry | Kit
) -> Fraction | None:
    if line["Price"] is not None:
        return rounded_up(game, line["Price"])
    price = list_price(catalogue, item)
    return None if price is None else rounded_up(game, price * (1 + (shop["Markup"] or 0)))


def payout(game: Game, shop: Shop, piece: Piece) -> Fraction | None:
    """What a shop pays for one."""
    worth = game.gear.value(piece)
    if worth is None:
        return None
    durability = game.wear.durability(game.gear.as_known(piece))
    share = Fraction(durability.left, durability.full) if durability else 1
    return rounded_down(game, shop["Buys at"] * worth * share)


def repair_price(game: Game, shop: Shop, piece: Piece, points: int) -> Fraction:
    """What it costs to restore so many points of one piece."""
    return rounded_up(game, points * _price_of_a_point(game, shop, piece))


def _price_of_a_point(game: Game, shop: Shop, piece: Piece) -> Fraction:
    """`Repair share` goes by what players take the piece for. One with no value pays `Repair price`."""
    known = piece.dormant
    if shop["Repair share"] is not None:
        worth, full = game.gear.value(known), _full_points(game, known)
        if worth is not None and full:
            return Fraction(shop["Repair share"] * worth) / full
    return Fraction(shop["Repair price"])


def _full_points(game: Game, piece: Piece) -> int:
    if game.smith.full_points:
        return game.smith.full_points(piece)
    durability = game.wear.durability(piece)
    return durability.full if durability else 0


def repair_days(shop: Shop, points: int) -> int:
    return ceil(points / Fraction(shop["Repair speed"]))


def repair_quote(game: Game, shop: Shop, piece: Piece, points: int) -> tuple[Fraction, int]:
    """The price and the days."""
    return repair_price(game, shop, piece, points), repair_days(shop, points)


def points_within(game: Game, shop: Shop, piece: Piece, budget: Fraction) -> int | None:
    """The most points that a budget repairs; None where repairs are free."""
    each = _price_of_a_point(game, shop, piece)
    return floor(rounded_down(game, budget) / each) if each else None


def refine_quote(game: Game, shop: Shop, points: int) -> tuple[Fraction, int]:
    price = rounded_up(game, shop["Refine price"] + points * shop["Refine price per point"])
    return price, max(0, shop["Refine days"] + game.smith.resource_days.get(shop["Resources"], 0))
