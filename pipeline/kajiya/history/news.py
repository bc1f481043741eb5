"""What a run of new events came to: gear, wear, money and stock."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from kajiya import words
from kajiya.campaign.campaign import Campaign
from kajiya.campaign.records import Change, Event, Shop
from kajiya.history.retcons import Line
from kajiya.views import events


def news(campaign: Campaign, new: Sequence[Event]) -> Iterator[Line]:
    """A line for each character and each shop."""
    found: dict[str, list[str]] = {}
    for who, text in (*_money(campaign, new), *_gear(campaign, new), *_stock(new), *_corrections(new)):
        found.setdefault(who, []).append(text)
    for who, texts in found.items():
        yield who, " ".join(f"{text}." for text in texts)


def _money(campaign: Campaign, new: Sequence[Event]) -> Iterator[Line]:
    purses: dict[str, tuple[Fraction, Fraction]] = {}
    for payment in (payment for event in new for payment in event.payments):
        first, _ = purses.get(payment.who, (payment.balance - payment.amount, 0))
        purses[payment.who] = first, payment.balance
    for who, (first, last) in purses.items():
        if first != last:
            sums = f"{words.decimal(first)} to {words.decimal(last)} {campaign.currency}"
            yield who, f"Purse {sums} ({words.signed(last - first)})"


def _gear(campaign: Campaign, new: Sequence[Event]) -> Iterator[Line]:
    counts: Counter[tuple[str, str]] = Counter()
    followed: dict[str, Change] = {}
    for change in (change for event in new for change in event.changes):
        before, after = change.before, change.after
        if before:
            counts[change.owner, before.known.name] -= before.qty
        if after:
            counts[change.new_owner, after.known.name] += after.qty
        earlier = followed.pop(change.source or "", None) if not after or after.id == change.source else None
        if before and after:
            followed[after.id] = replace(
                change, before=earlier.before if earlier else before, owner=change.new_owner
            )
    for verb, sign in (("Got", 1), ("Parted with", -1)):
        names: dict[str, list[str]] = {}
        for (who, name), count in counts.items():
            if count * sign > 0:
                names.setdefault(who, []).append(name + f" {words.TIMES}{abs(count)}" * (abs(count) > 1))
        yield from ((who, f"{verb} {words.listed(things)}") for who, things in names.items())
    for change in followed.values():
        if change.after and (text := events.what_changed(campaign.system, change)) != "no change":
            yield change.owner, f"{change.after.name}: {text}"


def _stock(new: Sequence[Event]) -> Iterator[Line]:
    shops: dict[str, tuple[Shop, Shop]] = {}
    for before, after in (pair for event in new for pair in event.shops):
        shops[after.name] = shops.get(after.name, (before,))[0], after
    for name, (before, after) in shops.items():
        for item, line in after.stock.items():
            was = before.stock[item]["Qty"] if item in before.stock else 0
            if was != line["Qty"] and None not in (was, line["Qty"]):
                yield name, f"{line.item}: {was} to {line['Qty']} in stock"


def _corrections(new: Sequence[Event]) -> Iterator[Line]:
    """Rows that touch neither a piece nor a purse."""
    for event in new:
        if event.action in ("set", "reveal", "note") and not event.changes and not event.payments:
            typed = events.as_typed(event).rstrip(".")
            yield events.who(event), typed[0].upper() + typed[1:]
