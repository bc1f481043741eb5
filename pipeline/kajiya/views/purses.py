"""A purse's history as its owner may know it: the day, the action, the sum and the item, and no more."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from kajiya import words
from kajiya.campaign import Campaign
from kajiya.model.records import Event
from kajiya.names import key, natural_order

_MOST_NAMED = 3


@dataclass(frozen=True)
class PurseLine:
    day: int
    action: str
    item: str
    sum: str
    """With its sign."""


def purse_history(
    campaign: Campaign, name: str, most: int, until: int | None = None
) -> tuple[PurseLine, ...]:
    """Newest first, and none later than the day `until`."""
    lines = (line for line in _lines(campaign, key(name)) if until is None or line.day <= until)
    return tuple(islice(lines, most))


def _lines(campaign: Campaign, who: str) -> Iterator[PurseLine]:
    state = campaign.state
    names = {who, *(former for former in state.former_names if key(state.name_now(former)) == who)}
    hidden_since: set[str | None] = set()
    for event in reversed(campaign.events):
        paid = event.payments and [payment.amount for payment in event.payments if key(payment.who) in names]
        if paid and (total := sum(paid, Fraction(0))):
            action = "correction" if event.action == "set" else event.action
            item = _item(event, names, hidden_since)
            yield PurseLine(event.day, action, item, campaign.game.money.signed(total))
        if hidden_since or event.action == "set" or event.row["Hidden"]:
            hidden_since.update(_hidden_by_now(event, hidden_since))


def _hidden_by_now(event: Event, later: set[str | None]) -> list[str]:
    """The ids, before an event, of the pieces that it hid or that were hidden later."""
    return [c.source for c in event.changes if c.source and c.after and (c.after.hidden or c.target in later)]


def _item(event: Event, names: set[str], hidden_since: set[str | None]) -> str:
    """From the pieces themselves, since the row's own Item may be a hidden piece's true name."""
    counts: dict[str, int] = {}
    for change in event.changes:
        if not names.isdisjoint((key(change.owner), key(change.new_owner))):
            piece = change.before or change.after
            is_only_moved = change.before and change.after and change.before.slot and event.action == "buy"
            if piece and not is_only_moved:
                is_hidden = change.target in hidden_since or bool(change.after and change.after.hidden)
                name = (
                    (piece.label or piece.entry.base.name) if is_hidden and piece.entry.base else piece.name
                )
                counts[name] = counts.get(name, 0) + piece.qty
    if len(counts) > _MOST_NAMED:
        return words.count(sum(counts.values()), "piece")
    ordered = sorted(counts.items(), key=lambda pair: natural_order(pair[0]))
    return ", ".join(words.times(name, qty) for name, qty in ordered)
