"""Applying one row. Its changes are staged, so that a row which is refused leaves no trace."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from kajiya import words
from kajiya.campaign.doubts import Doubts, Topic
from kajiya.campaign.records import (
    Catalogue,
    Change,
    Character,
    Entry,
    Event,
    Kit,
    Payment,
    Piece,
    Shop,
    State,
    evolved,
)
from kajiya.campaign.system import BROKEN, System
from kajiya.names import did_you_mean, key
from kajiya.problems import Problem, error, warning
from kajiya.workbook.cells import CellError
from kajiya.workbook.columns import Column, Sheet
from kajiya.workbook.rows import Row


class RowError(Exception):
    """The row cannot be applied. With `follows`, the cause has been reported at another cell."""

    def __init__(self, column: str, message: str, *, follows: bool = False) -> None:
        super().__init__(message)
        self.column = column
        self.follows = follows


@dataclass(frozen=True)
class Action:
    """One declaration drives an action's checks, its dropdown entry and its page in the manual."""

    name: str
    help: str
    apply: Callable[["Turn"], None]
    sample: Mapping[str, object]
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    affects: tuple[Topic, ...] = ()
    """What becomes unknown when such a row is skipped."""


@dataclass
class World:
    """The campaign while it is being replayed."""

    system: System
    sheets: Mapping[str, Sheet]
    catalogue: Catalogue
    problems: list[Problem]
    unusable: Mapping[str, str]
    """The keys of items whose own rows have errors, each with its sheet."""
    characters: dict[str, Character] = field(default_factory=dict)
    shops: dict[str, Shop] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    doubts: Doubts = field(default_factory=Doubts)
    due: list[tuple[int, str]] = field(default_factory=list)
    """A heap of the days on which smiths finish, each with the owner's key."""
    _ids: Counter[str] = field(default_factory=Counter)

    def state(self, day: int) -> State:
        return State(day, self.catalogue, dict(self.characters), dict(self.shops))

    def new_id(self, stem: str) -> str:
        """Counted within the stem alone, so that unrelated rows change no id."""
        self._ids[stem] += 1
        return f"{stem}.{self._ids[stem]}"


class Holder:
    """A character in the middle of a row."""

    def __init__(self, character: Character) -> None:
        self.name = character.name
        self.row = character.row
        self.money = character.money
        self.gear = {piece.id: piece for piece in character.gear}

    @property
    def character(self) -> Character:
        return Character(self.name, self.row, self.money, tuple(self.gear.values()))

    def in_slot(self, slot: str) -> Piece | None:
        return next((piece for piece in self.gear.values() if piece.slot == slot), None)


class Turn:
    def __init__(self, world: World, row: Row, day: int) -> None:
        self.world = world
        self.system = world.system
        self.settings = world.system.settings
        self.row = row
        self.day = day
        self.shops: dict[str, Shop] = {}
        self._holders: dict[str, Holder] = {}
        self._changes: list[Change] = []
        self._payments: list[Payment] = []
        self._waived: list[str] = []

    def __getitem__(self, column: str) -> Any:
        return self.row.values.get(column)

    def commit(self, action: str) -> None:
        for name, holder in self._holders.items():
            self.world.characters[name] = holder.character
        shops = tuple((self.world.shops[name], shop) for name, shop in self.shops.items())
        self.world.shops.update(self.shops)
        done = tuple(self._changes), tuple(self._payments), tuple(self._waived), shops
        self.world.events.append(Event(self.day, action, self.row, *done))

    # Problems

    def limit(self, column: str, message: str, *, follows: bool = False) -> None:
        """The row breaks a limit. It is still applied, so that later rows are judged fairly."""
        if self["Override"]:
            self._waived.append(message)
        elif not follows:
            self.world.problems.append(error(self.row.cell(column), message))

    def warn(self, column: str, message: str, *, follows: bool = False) -> None:
        if not follows and not self["Override"]:
            self.world.problems.append(warning(self.row.cell(column), message))

    def in_doubt(self, holder: Holder, piece: Piece) -> bool:
        """Whether a skipped row may have changed this piece."""
        names = piece.label, piece.entry.name, piece.known.name, piece.slot
        return self.world.doubts.cover(Topic.STATE, holder.name, *names)

    # Reading the row

    def amount(self, meaning: Column) -> Any:
        """The Amount, read as what it means to this action."""
        try:
            value = meaning.read(self["Amount"], self.settings["Currency"])
        except CellError as failure:
            raise RowError("Amount", str(failure)) from failure
        if caution := meaning.caution(self["Amount"], value):
            self.warn("Amount", caution)
        return meaning.default if value is None else value

    def holder(self, name: str) -> Holder:
        if key(name) not in self._holders:
            self._holders[key(name)] = Holder(self.world.characters[key(name)])
        return self._holders[key(name)]

    def character(self, column: str = "Who") -> Holder:
        name = self[column]
        if key(name) in self.world.characters:
            return self.holder(name)
        known = [character.name for character in self.world.characters.values()]
        raise RowError(column, self._wrong_name(column, "a character", "Characters", known))

    def shop(self, column: str = "With") -> Shop:
        name = key(self[column])
        if name in self.world.shops:
            return self.shops.get(name) or self.world.shops[name]
        known = [shop.name for shop in self.world.shops.values()]
        raise RowError(column, self._wrong_name(column, "a shop", "Shops", known))

    def _wrong_name(self, column: str, wanted: str, sheet: str, known: list[str]) -> str:
        name = self[column]
        hint = did_you_mean(name, known, f"Name one from the {sheet} sheet.")
        return f'{column} must be {wanted} here, and "{name}" is not one.{hint}'

    def item(self, column: str = "Item") -> Entry | Kit:
        name = self[column]
        if found := self.world.catalogue.find(name):
            return found
        hint = did_you_mean(name, self.world.catalogue.names, "Add it to Weapons, Armor or Goods.")
        message = f'"{name}" is not in the catalogue.{hint}'
        raise RowError(column, message, follows=key(name) in self.world.unusable)

    # Money

    def money(self, amount: Fraction) -> str:
        return f"{words.decimal(amount)} {self.settings['Currency']}"

    def purse(self) -> Holder:
        return self.character("Purse" if self["Purse"] else "Who")

    def credit(self, holder: Holder, amount: Fraction) -> None:
        holder.money += amount
        self._payments.append(Payment(holder.name, amount, holder.money))

    def charge(self, cost: Fraction) -> None:
        purse = self.purse()
        if cost and cost > purse.money:
            self.limit(
                "Item" if self["Total"] is None else "Total",
                f"This costs {self.money(cost)} and {purse.name} has {words.decimal(purse.money)}: "
                f"{words.decimal(cost - purse.money)} short. Add the missing income, name another "
                "Purse, or set Override to yes.",
                follows=self.world.doubts.cover(Topic.MONEY, purse.name),
            )
        self.credit(purse, -cost)

    # Pieces

    def create(self, holder: Holder, piece: Piece) -> Piece:
        stem = "-".join(re.findall(r"\w+", f"{holder.name} {piece.entry.name} d{self.day}".casefold()))
        piece = evolved(piece, id=self.world.new_id(stem), cell=self.row.cell("Item"))
        stack = self._put(holder, piece)
        self._changes.append(Change(None, piece, holder.name, holder.name, None, stack.id))
        return stack

    def remove(self, holder: Holder, piece: Piece) -> None:
        """`piece` is one of the holder's, with the Qty that is to go."""
        self._take(holder, piece)
        self._changes.append(Change(piece, None, holder.name, holder.name, piece.id, None))

    def change(self, holder: Holder, before: Piece, after: Piece, to: Holder | None = None) -> Piece:
        """Replace `before.qty` of a stack. Returns the piece or the stack that they became."""
        to = to or holder
        split = self._take(holder, before)
        broken = after.slot and self.system.status(after) == BROKEN
        after = evolved(
            after,
            id=self.world.new_id(before.id) if split else before.id,
            slot=None if broken else after.slot,
            cell=self.row.cell("Item"),
        )
        stack = self._put(to, after)
        self._changes.append(Change(before, after, holder.name, to.name, before.id, stack.id))
        return stack

    def _take(self, holder: Holder, piece: Piece) -> bool:
        """Whether some of the stack stayed behind."""
        stack = holder.gear[piece.id]
        if stack.qty > piece.qty:
            holder.gear[piece.id] = evolved(stack, qty=stack.qty - piece.qty)
            return True
        del holder.gear[piece.id]
        return False

    def _put(self, holder: Holder, piece: Piece) -> Piece:
        if not piece.stay and (piece.slot is None or self.system.slots_are_shared):
            for stack in holder.gear.values():
                if stack.entry is piece.entry and stack == piece:
                    piece = evolved(stack, qty=stack.qty + piece.qty)
                    break
        holder.gear[piece.id] = piece
        return piece
