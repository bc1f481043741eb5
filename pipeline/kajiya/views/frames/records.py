"""What each row of each frame is made from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from kajiya.campaign import Campaign
from kajiya.model.attacks import Attack, Guard, Matchup
from kajiya.model.game import Game
from kajiya.model.records import Catalogue, Character, Entry, Event, Kit, Payment, Piece, Shop, StockLine
from kajiya.model.wear import Durability
from kajiya.views.events import ledger_rows
from kajiya.views.gear import in_slot_order
from kajiya.views.matchups import ordered_attacks


@dataclass
class Person:
    game: Game
    character: Character

    @cached_property
    def seen(self) -> object:
        """What the game works out a character's stats from."""
        return self.game.stats.see_character(self.character)

    @cached_property
    def durabilities(self) -> list[Durability]:
        return list(filter(None, map(self.game.wear.durability, self.character.gear)))


@dataclass
class Owned:
    game: Game
    owner: Character
    piece: Piece

    @cached_property
    def stats(self) -> dict[str, object]:
        return dict(self.game.stats.history(self.piece, self.owner))

    @cached_property
    def durability(self) -> Durability | None:
        return self.game.wear.durability(self.piece)


class AtSmith(NamedTuple):
    owner: Character
    piece: Piece
    shop: str
    work: str
    left: int | None
    ready: int


class OnShelf(NamedTuple):
    game: Game
    catalogue: Catalogue
    shop: Shop
    line: StockLine
    item: Entry | Kit


class Paid(NamedTuple):
    event: Event
    payment: Payment


class MatchupRow(NamedTuple):
    attacker: str
    attack: Attack[Any]
    target: str | None
    guard: Guard[Any]
    result: Matchup


def people(campaign: Campaign) -> Iterator[Person]:
    return (Person(campaign.game, character) for character in campaign.state.characters.values())


def owned(campaign: Campaign) -> Iterator[Owned]:
    for owner in campaign.state.characters.values():
        yield from (Owned(campaign.game, owner, piece) for piece in in_slot_order(campaign.game, owner))


def at_smith(campaign: Campaign) -> Iterator[AtSmith]:
    for it in owned(campaign):
        owner, piece = it.owner, it.piece
        yield from (AtSmith(owner, piece, j.shop, j.work.text, j.left, j.ready) for j in piece.jobs)
        if piece.stay and not piece.jobs:
            yield AtSmith(owner, piece, piece.stay.shop, "done; to collect", None, piece.stay.ready)


def on_shelves(campaign: Campaign) -> Iterator[OnShelf]:
    catalogue = campaign.state.catalogue
    for shop in campaign.state.shops.values():
        for line in shop.stock.values():
            if item := catalogue.find(line.item):
                yield OnShelf(campaign.game, catalogue, shop, line, item)


def payments(campaign: Campaign) -> Iterator[Paid]:
    for event in ledger_rows(campaign.events_in_todays_names):
        yield from (Paid(event, payment) for payment in event.payments)


def blows_at_nobody(campaign: Campaign) -> Iterator[MatchupRow]:
    combat = campaign.game.combat
    bare = combat.guard_of(None)
    for character in campaign.state.active():
        for attack in ordered_attacks(campaign, character):
            yield MatchupRow(character.name, attack, None, bare, combat.matchup(attack, bare))


def blows_between_sides(campaign: Campaign) -> Iterator[MatchupRow]:
    combat = campaign.game.combat
    matchup = cache(combat.matchup)  # foes come in bands that are armed alike
    party, foes = campaign.state.active("pc"), campaign.state.active("npc")
    for attackers, targets in ((party, foes), (foes, party)):
        guards = [(target.name, combat.guards(target)[0]) for target in targets]
        for attacker in attackers:
            for attack in (attack for attack in ordered_attacks(campaign, attacker) if attack.ready):
                for target, guard in guards:
                    yield MatchupRow(attacker.name, attack, target, guard, matchup(attack, guard))
