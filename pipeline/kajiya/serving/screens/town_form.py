"""The form for any Ledger row, made from its action's declaration, and the preview of what it would do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kajiya.campaign import Campaign
from kajiya.ledger.action import Action, Holds
from kajiya.ledger.state import LedgerState
from kajiya.problems import Problem
from kajiya.serving.screens import descriptions
from kajiya.serving.screens.town_choices import Choice, choices
from kajiya.serving.session import Cells, TriedRows
from kajiya.views import events
from kajiya.workbook.cells import FLAG, WHOLE


@dataclass(frozen=True)
class FormField:
    name: str
    help: str
    value: str
    choices: Sequence[Choice]
    control: str
    """select, text, number or checkbox."""
    is_needed: bool
    is_rare: bool
    """Whether it waits behind More."""


def fields(state: LedgerState, action: Action, row: Mapping[str, str]) -> list[FormField]:
    """One for each column that the action uses or the row fills. Override comes with the preview."""
    found = []
    for column in state.sheets["Ledger"].columns:
        name, value = column.name, row.get(column.name, "")
        if name in ("Day", "Action", "Override") or not (value or action.uses(name) or name == "Notes"):
            continue
        holds, offered = action.held_in(name), choices(state, action, name, row)
        if column.kind is FLAG:
            control = "checkbox"
        elif offered and (isinstance(holds, tuple) or not holds & (Holds.TEXT | Holds.CATALOGUE)):
            control = "select"
            if value and all(choice.value != value for choice in offered):
                offered.insert(0, Choice(value))
        else:
            control = "number" if column.kind is WHOLE else "text"
        is_needed = name == "Who" or name in action.needs
        is_aside = name in ("Detail", "Notes") and not offered and name not in action.sample
        is_rare = (column.rare or is_aside) and not is_needed
        found.append(FormField(name, column.help, value, offered, control, is_needed, is_rare))
    return found


def row_in(campaign: Campaign, action: Action, query: Mapping[str, str]) -> dict[str, str]:
    """The cells in a URL, without those that are left over from another action."""
    names = [column.name for column in campaign.ledger_state.sheets["Ledger"].columns]
    kept = [name for name in names if action.uses(name) or name in ("Override", "Notes")]
    return {name: query[name] for name in kept if query.get(name, "").strip()} | {"Action": action.name}


class Preview(NamedTuple):
    row: Mapping[str, str]
    missing: Sequence[str] = ()
    """The needed columns that are still blank."""
    lines: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    price: str = ""
    can_record: bool = False
    can_override: bool = False


def preview(trying: Callable[[Cells], TriedRows], action: Action, row: Mapping[str, str]) -> Preview:
    if missing := [name for name in ("Who", *action.needs) if name not in row]:
        return Preview(row, missing)
    trial = trying(row)
    can_override = "Override" in row or (
        trial.is_refused and not trying({**row, "Override": "yes"}).is_refused
    )
    game = trial.campaign.game
    cost = sum(event.cost or 0 for event in events.ledger_rows(trial.events))
    price = game.money.show(abs(cost)) if cost else ""
    lines = descriptions.results(game, trial.events)
    return Preview(row, (), lines, trial.problems, price, not trial.is_refused, can_override)
