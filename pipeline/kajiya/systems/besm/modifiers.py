"""Enhancements and Limiters: which exist, and reading them as the book prints them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from kajiya.names import did_you_mean, term
from kajiya.workbook.cells import CellError, is_blank

ENHANCEMENT, LIMITER = "enhancement", "limiter"
WEAPON, ARMOUR, FORCE_FIELD = "Weapon", "Armour", "Force Field"


@dataclass(frozen=True)
class Rule:
    """A modifier as the book, or the GM's Modifiers sheet, defines it."""

    name: str
    kinds: tuple[str, ...]
    least: int = 1
    most: int | None = None
    step: int = 1
    only_on: str | None = None
    description: str | None = None


def _rules(kind: str, least: int, most: int | None, names: str, only_on: str | None = None) -> list[Rule]:
    return [Rule(name, (kind,), least, most, only_on=only_on) for name in names.split(", ")]


# fmt: off
BOOK = (
    *_rules(ENHANCEMENT, 1, 1, "Aura, Helper, Indirect, Linked, Multidimensional, Muscle, Reach, "
            "Selective, Stun, Trap"),
    *_rules(ENHANCEMENT, 1, 2, "Accurate, Contact, Homing"),
    *_rules(ENHANCEMENT, 1, 3, "Blight, Contagious, Drain, Flare, Flexible, Incurable, Irritant, Targetted"),
    *_rules(ENHANCEMENT, 1, 4, "Quake"),
    *_rules(ENHANCEMENT, 1, None, "Continuing, Enervation, Penetrating, Piercing, Spreading, Tangle"),
    *(Rule(name, (ENHANCEMENT,), 2, 4, step=2) for name in ("Incapacitating", "Vampiric")),
    *_rules(ENHANCEMENT, 3, 3, "Autofire, Inconspicuous, Insidious"),
    *_rules(ENHANCEMENT, 4, 4, "Psychic"),
    *_rules(ENHANCEMENT, 1, 6, "Area, Duration, Potent"),
    *_rules(ENHANCEMENT, 0, 7, "Range"),
    *_rules(ENHANCEMENT, 1, 1, "Blocks Incorporeal, Blocks Teleport, Field-Penetrating, Offensive, "
            "Regenerating", FORCE_FIELD),
    *_rules(LIMITER, 0, 0, "Alt-Munition"),
    *_rules(LIMITER, 1, 1, "Fieldless, Hands, Ingest"),
    *_rules(LIMITER, 1, 2, "Backblast, Inaccurate, Toxic"),
    *_rules(LIMITER, 1, 3, "Exclusive, Unreliable, Activation, Assisted, Backlash, Charges, Concentration, "
            "Consumable, Delay, Dependent, Deplete, Emotional, Environmental, Equipment, Localised, Object, "
            "Unpredictable"),
    *_rules(LIMITER, 1, 4, "Ammo, Stoppable"),
    *_rules(LIMITER, 1, None, "Non-Penetrating"),
    *_rules(LIMITER, 1, 1, "Emphasised", ARMOUR),
    *_rules(LIMITER, 2, 2, "Optimised", ARMOUR),
    *_rules(LIMITER, 1, 1, "Both Directions, Internal", FORCE_FIELD),
    Rule("Unique", (ENHANCEMENT, LIMITER)),
)
# fmt: on
Rules = Mapping[str, Rule]
"""By the `term` of each name."""


@dataclass(frozen=True)
class Modifier:
    name: str
    kind: str
    count: int
    """Its assignments."""
    note: str = ""
    """What it is about: the Sight of "Flare (Sight) 2"."""
    free: bool = False
    """It takes no assignments, as Alt-Munition does not, so `count` only says that it is there."""

    def __str__(self) -> str:
        number = "" if self.count == 1 and self.name != "Range" else f" {self.count}"
        return f"{self.name}{f' ({self.note})' if self.note else ''}{number}"


_SEPARATOR = re.compile(r"[,;\n](?![^()]*\))")
_BRACKETS = re.compile(r"\(([^()]*)\)")
_NUMBER = r"[-+\u2013\u2212x\u00d7]? ?(\d+)"
_HEAD = re.compile(rf"(.*?) ?{_NUMBER}")
_TAIL = re.compile(rf"(?:(.*) )?{_NUMBER}")
_LONGEST = 200


def split(text: str) -> list[str]:
    parts = _SEPARATOR.split(unicodedata.normalize("NFKC", text))
    return [" ".join(part.split()) for part in parts if not is_blank(part) and term(part) != "none"]


def dissect(part: str) -> tuple[str, int | None, str]:
    """The name, the number if there is one, and the note. Raises `CellError`."""
    if len(part) > _LONGEST:
        raise CellError(
            "This is too long to be a modifier. Put commas between them, and prose in Description."
        )
    notes = [note.strip() for note in _BRACKETS.findall(part)]
    head, _, tail = " ".join(_BRACKETS.sub(" ", part).rstrip(". ").split()).partition(":")
    if "(" in head + tail or ")" in head + tail:
        raise CellError(f'"{part}" has a bracket without its partner. Write it like Flare (Sight) 2.')
    name, tail, number = head.strip(), tail.strip(), None
    if found := _HEAD.fullmatch(name):
        name, number = found[1], found[2]
    elif found := _TAIL.fullmatch(tail):
        tail, number = found[1] or "", found[2]
    elif notes and (found := re.fullmatch(_NUMBER, notes[-1])):
        number = found[1]
        notes.pop()
    if any(map(str.isdecimal, name[-2:])):
        raise CellError(f'"{part}" needs one whole number of assignments, as in Range 3.')
    return name, None if number is None else int(number), ", ".join(filter(None, (*notes, tail)))


def look_up(name: str, rules: Rules) -> Rule:
    if term(name) not in rules:
        hint = did_you_mean(name, [rule.name for rule in rules.values()], "Add it to the Modifiers sheet.")
        raise CellError(f'"{name}" is not a known modifier.{hint}')
    return rules[term(name)]


def parse(text: str, kind: str, rules: Rules) -> tuple[tuple[Modifier, ...], list[str]]:
    """The modifiers of one cell, and what is wrong with the parts that give none."""
    found, errors = [], []
    for part in split(text):
        try:
            name, number, note = (
                (part, None, "") if term(part) in rules and part[-1].isalnum() else dissect(part)
            )
            rule = look_up(name or part, rules)
            if kind not in rule.kinds:
                other = rule.kinds[0]
                article = "an" if other == ENHANCEMENT else "a"
                raise CellError(f"{rule.name} is {article} {other}. Move it to the {other.title()}s column.")
        except CellError as failure:
            errors.append(str(failure))
        else:
            count = default_count(rule) if number is None or rule.most == 0 else number
            found.append(Modifier(rule.name, kind, count, note, rule.most == 0))
    return combined(found), errors


def default_count(rule: Rule) -> int:
    """No number means 1, or the least allowed if that is more."""
    return max(1, rule.least)


def combined(modifiers: Iterable[Modifier]) -> tuple[Modifier, ...]:
    """One modifier for each name, kind and note, with the assignments added up."""
    total: dict[tuple[str, str, str], Modifier] = {}
    for modifier in modifiers:
        same = modifier.name, modifier.kind, term(modifier.note)
        earlier = total.get(same)
        total[same] = replace(earlier, count=earlier.count + modifier.count) if earlier else modifier
    return tuple(total.values())
