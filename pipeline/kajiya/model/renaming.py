"""Records of earlier days, told in the names of a later one."""

from collections.abc import Callable
from dataclasses import replace

from kajiya.model.records import Catalogue, Entry, Event, Piece, Shop, State, Wound
from kajiya.names import key


def piece_at_renamed_shops(piece: Piece, name_now: Callable[[str], str]) -> Piece:
    if not piece.stay:
        return piece
    jobs = tuple(replace(job, shop=name_now(job.shop)) for job in piece.jobs)
    return replace(piece, jobs=jobs, stay=replace(piece.stay, shop=name_now(piece.stay.shop)))


def restocked(shop: Shop, catalogue: Catalogue) -> Shop:
    """With its lines under the names that the catalogue now has for them."""
    if all(catalogue.name_now(line.item) == line.item for line in shop.stock.values()):
        return shop
    lines = (replace(line, item=catalogue.name_now(line.item)) for line in shop.stock.values())
    return replace(shop, stock={key(line.item): line for line in lines})


def in_names_of(state: State, event: Event) -> Event:
    """What an event did, with everyone and everything named as in `state`. Its row stays as it was typed."""
    catalogue, now = state.catalogue, state.name_now
    if not state.former_names and not catalogue.former_names:
        return event

    def entry(old: Entry) -> Entry:
        return replace(old, name=catalogue.name_now(old.name), base=old.base and entry(old.base))

    def piece(old: Piece | None) -> Piece | None:
        if old and any(key(each.name) in catalogue.former_names for each in (old.entry, old.known)):
            old = replace(old, entry=entry(old.entry))
        return old and piece_at_renamed_shops(old, now)

    def shop(old: Shop) -> Shop:
        return replace(restocked(old, catalogue), name=now(old.name))

    return replace(
        event,
        changes=tuple(
            c._replace(
                before=piece(c.before),
                after=piece(c.after),
                owner=now(c.owner),
                new_owner=now(c.new_owner),
            )
            for c in event.changes
        ),
        payments=tuple(payment._replace(who=now(payment.who)) for payment in event.payments),
        shops=tuple((shop(before), shop(after)) for before, after in event.shops),
        wounds=tuple(
            Wound(*(replace(who, name=now(who.name)) for who in (wound.before, wound.after)))
            for wound in event.wounds
        ),
    )
