"""Which of today's Ledger rows are last night's, and which are new."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from kajiya.campaign.campaign import Campaign
from kajiya.campaign.records import FINISHED, Event
from kajiya.names import key
from kajiya.views.events import ledger_rows


@dataclass
class Comparison:
    kept: list[tuple[Event, Event]] = field(default_factory=list)
    edited: list[tuple[Event, Event]] = field(default_factory=list)
    removed: list[Event] = field(default_factory=list)
    backdated: list[Event] = field(default_factory=list)
    new: list[Event] = field(default_factory=list)
    """With the smiths' work that was finished since, in the order in which it all happened."""


def compare(old: Campaign, new: Campaign) -> Comparison:
    """Rows are matched by what they say, since their numbers shift when one is inserted."""
    before = [event for event in ledger_rows(old.events) if event.day <= new.day or not _held_back(new)]
    after = ledger_rows(new.events)
    old_marks, new_marks = list(map(_mark, before)), list(map(_mark, after))
    same = next((n for n, (a, b) in enumerate(zip(old_marks, new_marks, strict=False)) if a != b), None)
    same = min(len(before), len(after)) if same is None else same
    found = Comparison(kept=list(zip(before[:same], after[:same], strict=True)))
    added: list[Event] = []
    matcher = SequenceMatcher(None, old_marks[same:], new_marks[same:], autojunk=False)
    for kind, a, a_end, b, b_end in matcher.get_opcodes():
        gone, come = before[same + a : same + a_end], after[same + b : same + b_end]
        if kind == "equal":
            found.kept += zip(gone, come, strict=True)
        else:
            added += _pair_up(gone, come, found)
    found.backdated = [event for event in added if event.day < old.day]
    fresh = {event for event in added if event.day >= old.day}
    found.new = [e for e in new.events if e in fresh or (e.action == FINISHED and e.day > old.day)]
    return found


def _held_back(campaign: Campaign) -> bool:
    return campaign.system.settings["Today"] is not None


def _mark(event: Event) -> tuple[object, ...]:
    typed = [
        (c, key(str(v))) for c, v in event.row.values.items() if c not in ("Day", "Notes", "Description")
    ]
    return event.day, *sorted(typed)


def _pair_up(gone: Sequence[Event], come: Sequence[Event], found: Comparison) -> list[Event]:
    """Sorts `gone` into edited and removed, and returns the rest of `come`."""
    rest = list(come)
    for event in gone:
        alike = (later for later in rest if _is_an_edit(event, later))
        if successor := next(alike, None):
            rest.remove(successor)
            found.edited.append((event, successor))
        else:
            found.removed.append(event)
    return rest


def _is_an_edit(old: Event, new: Event) -> bool:
    """The same person doing the same thing, on the same day or to the same item."""
    same_deed = old.action == new.action and key(old.row["Who"]) == key(new.row["Who"])
    return same_deed and (old.day == new.day or bool(old.row["Item"] and old.row["Item"] == new.row["Item"]))
