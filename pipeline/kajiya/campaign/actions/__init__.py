"""The Ledger's actions."""

from kajiya.campaign.actions import corrections, handling, shelves, smithing, trade
from kajiya.campaign.system import System
from kajiya.campaign.turn import Action


def actions_of(system: System) -> dict[str, Action]:
    """A game's action replaces a common one of the same name."""
    common = (*trade.ACTIONS, *handling.ACTIONS, *smithing.ACTIONS, *shelves.ACTIONS, *corrections.ACTIONS)
    return {action.name: action for action in (*common, *system.actions())}
