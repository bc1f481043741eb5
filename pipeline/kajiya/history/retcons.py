"""Edits to the past, and what they did to it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from kajiya import words
from kajiya.campaign.campaign import Campaign
from kajiya.campaign.records import Event
from kajiya.history.ledgers import Comparison
from kajiya.names import key
from kajiya.views import events
from kajiya.workbook import cells
from kajiya.workbook.rows import Row

_NAMING = ("Name", "Setting", "Kit", "Shop", "Owner", "Item")
_NOT_THE_PAST = {"today", "paper", "campaign"}
_NOUNS = {"buy": "purchase", "sell": "sale", "refine": "refinement"}
_BEARS_ON = {
    "buy": ("Price", "Markup", "Smallest coin", "Qty"),
    "sell": ("Price", "Buys at", "Smallest coin"),
    "repair": ("Repair price", "Smallest coin"),
    "refine": ("Refine price", "Refine price per point", "Smallest coin"),
}
Line = tuple[str, str]


@dataclass(frozen=True)
class _Edit:
    row: Row
    names: tuple[str, ...]
    column: str
    """For a setting, its name."""
    old: str
    new: str

    @property
    def subject(self) -> str:
        if not self.names:
            return f"The setting {self.column}"
        return f"{' / '.join(self.names)}'s {'price' if self.column == 'Price' else self.column}"


def _named(rows: list[Row]) -> dict[object, Row]:
    seen: Counter[object] = Counter()
    found: dict[object, Row] = {}
    for row in rows:
        names = tuple(map(key, _names(row)))
        seen[names] += 1
        found[names, seen[names]] = row
    return found


def _names(row: Row) -> tuple[str, ...]:
    return tuple(row[column] for column in _NAMING if row[column])


def _text(value: Any) -> str:
    return (
        "blank" if value is None else cells.prose(value) if isinstance(value, float) else words.shown(value)
    )


class Retcons:
    def __init__(self, old: Campaign, new: Campaign, ledger: Comparison) -> None:
        self._ledger = ledger
        self._edits: list[_Edit] = []
        self._rows: list[Line] = []
        self.additions: list[Line] = []
        """New names, which change nothing that had happened."""
        for setting in new.system.settings.declared:
            before, after = old.system.settings.values.get(setting.name), new.system.settings[setting.name]
            if before != after and key(setting.name) not in _NOT_THE_PAST and new.rows["Settings"]:
                self._edits.append(
                    _Edit(
                        new.rows["Settings"][0], (), setting.name, setting.show(before), setting.show(after)
                    )
                )
        for sheet, rows in new.rows.items():
            if sheet not in ("Ledger", "Settings"):
                self._compare_sheet(sheet, _named(old.rows.get(sheet, [])), _named(rows), old)

    def _compare_sheet(
        self, sheet: str, old: dict[object, Row], new: dict[object, Row], past: Campaign
    ) -> None:
        added = []
        for name, row in new.items():
            if name in old:
                self._edits += [
                    _Edit(row, _names(row), column, _text(old[name][column]), _text(row[column]))
                    for column in old[name].values | row.values
                    if old[name][column] != row[column]
                ]
            elif sheet == "Gear" and key(row["Owner"]) in past.state.characters:
                self._rows.append((row.cell().short, f"{row['Owner']} now starts with {row['Item']}."))
            else:
                added.append(" / ".join(_names(row)))
        if added:
            self.additions.append((sheet, f"New: {', '.join(added)}."))
        self._rows += [
            (sheet, f"{' / '.join(_names(row))} was removed.") for n, row in old.items() if n not in new
        ]

    def lines(self) -> Iterator[Line]:
        for old, new in self._ledger.kept:
            if old.cost != new.cost:
                yield new.row.cell("Action").short, f"{self._cause(new)}, so {_effect(old, new)}."
        for edit in self._edits:
            where = edit.row.cell(edit.column).short if edit.names else "Settings"
            is_prose = max(len(edit.old), len(edit.new)) > 60
            yield (
                where,
                f"{edit.subject} "
                + ("was rewritten." if is_prose else f"changed from {edit.old} to {edit.new}."),
            )
        yield from self._rows
        for old, new in self._ledger.edited:
            changed = [c for c in old.row.values | new.row.values if old.row[c] != new.row[c] and c != "Day"]
            parts = [f"Day {old.day} to {new.day}"] * (old.day != new.day)
            parts += [f"{column} {_text(old.row[column])} to {_text(new.row[column])}" for column in changed]
            effect = f", so {_effect(old, new)}" if old.cost != new.cost else ""
            yield new.row.cell("Action").short, f"{_row(old)} was edited ({', '.join(parts)}){effect}."
        for event in self._ledger.removed:
            yield "Ledger", f"{_row(event)} was removed."
        for event in self._ledger.backdated:
            yield event.row.cell("Action").short, f"{_row(event)} was added to a day already reported."

    def _cause(self, event: Event) -> str:
        pieces = [piece for change in event.changes if (piece := change.before or change.after)]
        involved = {key(name) for name in (event.row["Item"], event.row["With"], event.row["Who"]) if name}
        involved |= {key(piece.known.name) for piece in pieces}
        related = [edit for edit in self._edits if involved.issuperset(map(key, edit.names))]
        direct = [edit for edit in related if edit.column in _BEARS_ON.get(event.action, ())]
        causes = direct or [edit for edit in related if edit.names and edit.row.header.sheet != "Characters"]
        return (
            f"{words.listed(edit.subject for edit in causes)} changed"
            if causes
            else "Something earlier changed"
        )


def _row(event: Event) -> str:
    return f'{events.who(event)}\'s "{events.as_typed(event)}" on day {event.day}'


def _effect(old: Event, new: Event) -> str:
    extra = Fraction(new.cost or 0) - Fraction(old.cost or 0)
    earns = (new.cost or old.cost or 0) < 0
    more = "more" if (extra < 0) == earns else "less"
    subject = f"{events.who(new)}'s {_NOUNS.get(new.action, new.action)} on day {new.day}"
    return f"{subject} now {'brings in' if earns else 'costs'} {words.decimal(abs(extra))} {more}"
