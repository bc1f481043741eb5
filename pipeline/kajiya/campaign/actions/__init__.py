"""The Ledger's actions."""

from kajiya.campaign.actions import corrections, handling, shelves, smithing, trade
from kajiya.campaign.system import System
from kajiya.campaign.turn import Action


def actions_of(system: System) -> dict[str, Action]:
    every = (
        *trade.ACTIONS,
        *handling.ACTIONS,
        *system.actions(),
        *smithing.ACTIONS,
        *shelves.ACTIONS,
        *corrections.ACTIONS,
    )
    return {action.name: action for action in every} | {a.name: a for a in system.actions()}
