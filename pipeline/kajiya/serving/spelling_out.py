"""A row rewritten as what happened, so that a later edit of the catalogue cannot change it.

Each rewriting is tried, and is kept only if it does just what the row did.
"""

from collections.abc import Iterator

from kajiya.ledger.actions.encounters import name_to_loot
from kajiya.ledger.actions.smithing import on_a_budget
from kajiya.ledger.apply import apply, on_day
from kajiya.ledger.choosing import names_for, with_lasting_mark
from kajiya.ledger.entry import LedgerEntry
from kajiya.ledger.everyone import party
from kajiya.ledger.names import encounters, means
from kajiya.ledger.state import LedgerState
from kajiya.ledger.step import Step
from kajiya.model.attacks import HIT
from kajiya.model.records import Event
from kajiya.model.sheets import EVERYONE, STOWED
from kajiya.names import key
from kajiya.problems import has_errors
from kajiya.workbook.rows import Row


def spelled_out(state: LedgerState, row: Row) -> list[Row]:
    """`row` has its Day. One that has errors comes back as it is."""
    state = on_day(state, row["Day"])
    event = _done(state, row)[1]
    if event is None:
        return [row]
    rows, events = [], []
    for part in _parts(state, row, event):
        after, done = _done(state, part)
        if done is None:
            return [row]
        if part is row or _effects(done) != _effects():
            rows.append(_filled(state, part, done))
            events.append(done)
            state = after
    return rows if rows and _effects(*events) == _effects(event) else [row]


def _done(state: LedgerState, row: Row) -> tuple[LedgerState, Event | None]:
    after, event, problems = apply(state, LedgerEntry.of(row["Day"], row))
    return after, None if has_errors(problems) else event


def _effects(*events: Event) -> object:
    """The same for one row of everyone's as for a row each. A job holds its row, so only its work counts."""
    changes = [change for event in events for change in event.changes]
    return (
        [(c.owner, c.new_owner, c.source, c.target) for c in changes],
        [c.after for c in changes if c.after and not c.after.stay],
        [(job.work, job.ready) for c in changes if c.after for job in c.after.jobs],
        [(p.who, p.amount) for event in events for p in event.payments if p.amount],
        {w.after.name: (w.after.health_lost, w.after.bleeding) for event in events for w in event.wounds},
        [event.blow for event in events if event.blow][-1:],
    )


def _parts(state: LedgerState, row: Row, event: Event) -> list[Row]:
    """A row for each body that is looted, and for each of the party where their figures may differ."""
    if event.action == "loot" and (encounter := encounters(state).get(key(row["With"]))):
        owners = [change.owner for change in event.changes] + [p.who for p in event.payments if p.amount < 0]
        order = {key(name): place for place, name in enumerate(encounter.fighters)}
        bodies = sorted(dict.fromkeys(owners), key=lambda name: order.get(key(name), 0))
        return [row.changed("With", name_to_loot(state, encounter.name, body)) for body in bodies]
    if means(state, LedgerEntry.of(row["Day"], row), EVERYONE) and any(_figures(row, event)):
        names = party(Step(state, LedgerEntry.of(row["Day"], row)))
        return [row.changed("Who", name) for name in names if key(name) != key(row["With"] or "")]
    return [row]


def _filled(state: LedgerState, row: Row, event: Event) -> Row:
    effects = _effects(event)
    for column, values in (*_names(state, row, event), *_figures(row, event)):
        for value in values:
            done = _done(state, row.changed(column, value))[1]
            if done and _effects(done) == effects:
                row = row.changed(column, value)
                break
    return row


def _figures(row: Row, event: Event) -> Iterator[tuple[str, list[object]]]:
    is_budget = event.action == "repair" and on_a_budget(row["Amount"])
    if (row["Total"] is None or is_budget) and event.payments:
        yield "Total", [abs(event.payments[0].amount)]
    elif row["Total"] is None and event.action == "loot":
        yield "Total", [0]
    if is_budget:
        yield "Amount", [c.after.jobs[-1].work.points for c in event.changes if c.after and c.after.jobs]
    elif row["Amount"] is None:
        if event.blow and HIT in event.blow.results:
            yield "Amount", [event.blow.damage]
        elif event.action == "heal" and event.wounds:
            yield "Amount", [event.wounds[0].before.health_lost - event.wounds[0].after.health_lost]


def _names(state: LedgerState, row: Row, event: Event) -> Iterator[tuple[str, list[object]]]:
    """In place of a piece's id or its points left, and of the blank that means the weapon in hand."""
    step = Step(state, LedgerEntry.of(row["Day"], row))
    for column, owner in (("Item", "Who"), ("Detail", "With")):
        holding = state.characters.get(key(state.name_now(row[owner] or "")))
        if holding and row[column] and key(row[column]) in holding.gear:
            piece = holding.gear[key(row[column])]
            name, *marked = names_for(step, piece, piece.entry.name)
            by_slot = f"{name} ({piece.slot or STOWED})"  # which no edit of the catalogue changes
            marked = [with_lasting_mark(step, piece, each) for each in marked]
            yield column, [*filter(None, [piece.label]), name, by_slot, *marked]
        elif holding and "(" in (row[column] or ""):
            theirs = (change.before for change in event.changes if change.owner == holding.name)
            if first := next(filter(None, theirs), None):
                yield column, [with_lasting_mark(step, first, row[column])]
    if event.blow and not row["Item"]:
        yield "Item", [event.blow.attack]
