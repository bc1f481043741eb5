"""Why it is so: the rows behind a piece, or behind a purse."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from kajiya import words
from kajiya.campaign import Campaign
from kajiya.model.records import Change, Character, Event, Payment, Piece
from kajiya.names import key
from kajiya.table import Table
from kajiya.views import copies, events, gear


@dataclass(frozen=True)
class PieceHistory:
    piece: Piece
    owner: Character
    gone: bool
    steps: list[tuple[Event, Change]]


def lives(campaign: Campaign, name: str) -> Iterator[PieceHistory]:
    """The pieces with this Label, else this catalogue name or id. Those that are gone come last of all."""
    state = campaign.state
    held = [(piece, owner, False) for owner in state.characters.values() for piece in owner.gear]
    owner_named = cache(partial(copies.last_seen, campaign))
    gone = [
        (change.before, owner, True)
        for event in campaign.events_in_todays_names
        for change in event.changes
        if change.before and not change.after and (owner := owner_named(change.owner))
    ]
    for pieces in (held, gone):
        found = [found for found in pieces if key(found[0].label or "") == key(name)] or [
            found
            for found in pieces
            if key(state.catalogue.name_now(name))
            in (key(found[0].entry.name), key(found[0].name), found[0].id)
        ]
        if found:
            latest = {piece.id: (piece, owner, is_gone) for piece, owner, is_gone in found}
            past = _Past(campaign)
            yield from (PieceHistory(*one, past.steps(one[0])) for one in latest.values())
            return


class _Past:
    """Every change to every piece, found by the ids that it touched."""

    def __init__(self, campaign: Campaign) -> None:
        self._changes = [
            (event, change) for event in campaign.events_in_todays_names for change in event.changes
        ]
        self._places: dict[str | None, list[int]] = {}
        for place, (_, change) in enumerate(self._changes):
            for piece_id in {change.source, change.target}:
                self._places.setdefault(piece_id, []).append(place)

    def steps(self, piece: Piece) -> list[tuple[Event, Change]]:
        """Followed backwards, through the stacks that it was split from or merged with."""
        ids = {piece.id}
        places = set(self._places.get(piece.id, ()))
        latest_first = sorted(-place for place in places)
        while latest_first:
            place = -heapq.heappop(latest_first)
            _, change = self._changes[place]
            if change.target in ids and change.source and change.source not in ids:
                ids.add(change.source)
                for earlier in self._places[change.source]:
                    if earlier < place and earlier not in places:
                        places.add(earlier)
                        heapq.heappush(latest_first, -earlier)
        return [self._changes[place] for place in sorted(places)]


def life_table(campaign: Campaign, life: PieceHistory) -> Table:
    return Table(
        f"{gear.title(life.piece)}, {'last owned' if life.gone else 'owned'} by {life.owner.name}",
        ["Day", "Cell", "Row", "What changed", campaign.game.money.unit or "Money"],
        [
            [
                event.day or None,
                _cell(campaign, event),
                events.as_typed(event),
                events.what_changed(campaign.game_on(event.day), change),
                events.cost(campaign.game, event),
            ]
            for event, change in life.steps
        ],
        words.dotted(*gear.secret_effects(life.piece), "A cost is that of the whole row."),
    )


def life_facts(campaign: Campaign, life: PieceHistory) -> list[dict[str, Any]]:
    return [
        {**events.event_facts(event), "change": events.what_changed(campaign.game_on(event.day), change)}
        for event, change in life.steps
    ]


def purse_table(campaign: Campaign, character: Character) -> Table:
    money = campaign.game.money
    payments = _payments(campaign, character)
    start = character.money - sum(payment.amount for _, payment in payments)
    return Table(
        f"{character.name}'s purse",
        ["Day", "Cell", "Row", "Change", money.unit or "Purse"],
        [
            [character["Joins"], character.row.cell("Money").short, "at the start", None, money.cell(start)],
            *(
                [
                    event.day,
                    _cell(campaign, event),
                    _row(campaign, event, character),
                    money.signed(p.amount),
                    money.cell(p.balance),
                ]
                for event, p in payments
            ),
        ],
    )


def purse_facts(campaign: Campaign, character: Character) -> list[dict[str, Any]]:
    return [
        {**events.event_facts(event), "change": words.exact(p.amount), "money": words.exact(p.balance)}
        for event, p in _payments(campaign, character)
    ]


def _payments(campaign: Campaign, character: Character) -> list[tuple[Event, Payment]]:
    """A copy's start with the row that made it, since an earlier copy may have had its name."""
    homes = {name for name, e in campaign.state.encounters.items() if character.name in e.copies}
    found: list[tuple[Event, Payment]] = []
    for event in campaign.events_in_todays_names:
        if event.action == "begin" and key(events.who(event)) in homes:
            found.clear()
        found += [(event, payment) for payment in event.payments if payment.who == character.name]
    return found


def _row(campaign: Campaign, event: Event, character: Character) -> str:
    own = key(campaign.state.name_now(events.who(event))) == key(character.name)
    return events.as_typed(event) if own else f"{events.who(event)}: {events.as_typed(event)}"


def _cell(campaign: Campaign, event: Event) -> str:
    where = event.row.cell("Action")
    return where.short if len(campaign.files) == 1 else str(where)
