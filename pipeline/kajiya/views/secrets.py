"""A character as the players know it. Handouts are made from this alone, so they cannot leak."""

from collections.abc import Mapping
from dataclasses import replace

from kajiya.campaign.looks import Pairs
from kajiya.campaign.records import Character, Piece, State
from kajiya.campaign.system import System
from kajiya.names import key

UNNAMED_SMITH = "a smith"


def as_players_know(character: Character, state: State, system: System) -> Character:
    return replace(character, gear=tuple(_known(piece, state, system) for piece in character.gear))


def _known(piece: Piece, state: State, system: System) -> Piece:
    stay = piece.stay
    if stay and state.shops[key(stay.shop)]["Hidden"]:
        stay = replace(stay, shop=UNNAMED_SMITH)
    return replace(
        piece,
        entry=piece.known,
        hidden=False,
        stats=system.public_stats(piece) if piece.has_stats else None,
        details=tuple(detail for detail in piece.open_details if detail[0] != "Notes"),
        stay=stay,
        id="",
        cell=None,
    )


def own_columns(system: System, *sources: Mapping[str, str], gm: bool) -> Pairs:
    """The GM's own columns. Players get only those that the settings name as public."""
    merged = {heading: text for source in sources for heading, text in source.items()}
    return tuple(pair for pair in merged.items() if gm or system.is_public(pair[0]))
