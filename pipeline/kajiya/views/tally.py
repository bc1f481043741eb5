"""The GM's sheet for the table: what to count during a fight, in the Ledger's order."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from kajiya import words
from kajiya.campaign.campaign import Campaign
from kajiya.campaign.records import Character, Piece
from kajiya.campaign.system import BROKEN, OK
from kajiya.views import gear


def tally(campaign: Campaign, party: Sequence[Character]) -> dict[str, Any]:
    system = campaign.system
    return {
        "characters": [_character(campaign, character) for character in party],
        "actions": list(dict.fromkeys(action for actions in system.tallies.values() for action in actions)),
        "written": system.written_tallies,
    }


def _character(campaign: Campaign, character: Character) -> dict[str, Any]:
    system = campaign.system
    pieces = [
        piece
        for piece in gear.in_slot_order(system, character)
        if piece.has_stats and piece.slot and system.durability(piece) and system.status(piece) != BROKEN
    ]
    names = Counter(piece.name for piece in pieces)
    lines = [_line(campaign, piece, has_twin=names[piece.name] > 1) for piece in pieces]
    return {"name": character.name, "pieces": lines}


def _line(campaign: Campaign, piece: Piece, *, has_twin: bool) -> dict[str, Any]:
    """A piece is called what the Ledger's Item can call it."""
    system = campaign.system
    status = "roll due" if system.roll_due(piece) else system.status(piece)
    truth = f"really {piece.entry.name}" if piece.hidden else ""
    return {
        "name": piece.name if system.slots_are_shared or not has_twin else piece.slot,
        "left": gear.durability(system, piece),
        "remark": words.dotted(status if status != OK else "", truth),
        "actions": system.tallies[piece.entry.sheet],
    }
