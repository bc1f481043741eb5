"""A Weapon, an Armour or a Force Field as it was built: its level, its cost, and whether it is legal."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kajiya.names import term
from kajiya.systems.besm.modifiers import ARMOUR, ENHANCEMENT, FORCE_FIELD, LIMITER, WEAPON, Modifier, Rules
from kajiya.words import count, listed

COST_PER_LEVEL = {WEAPON: 2, ARMOUR: 2, FORCE_FIELD: 4}
AR_PER_LEVEL = {ARMOUR: 5, FORCE_FIELD: 10}
_NEEDS = {"Indirect": ("Range",), "Stoppable": ("Range",), "Selective": ("Area", "Aura", "Spreading")}
_EXCLUDES = {
    "Aura": ("Range",),
    "Linked": ("Accurate", "Inaccurate", "Range"),
    "Non-Penetrating": ("Insidious", "Quake"),
}
_USEFUL_WITHOUT_DAMAGE = ("Drain", "Flare", "Incapacitating", "Irritant", "Quake", "Tangle")


@dataclass(frozen=True)
class Design:
    attribute: str
    level: int
    modifiers: tuple[Modifier, ...]
    cost_per_level: int
    innate: bool = False

    def __getitem__(self, name: str) -> int:
        """A modifier's assignments, whatever they are about."""
        return sum(modifier.count for modifier in self.modifiers if modifier.name == name)

    def of_kind(self, kind: str) -> list[Modifier]:
        return [modifier for modifier in self.modifiers if modifier.kind == kind]

    def assignments(self, kind: str) -> int:
        return sum(modifier.count for modifier in self.of_kind(kind) if not modifier.free)

    @property
    def effective_level(self) -> int:
        return self.level - self.assignments(ENHANCEMENT) + self.assignments(LIMITER)

    @property
    def points(self) -> int:
        """No modifier changes them but Alt-Munition, which halves them."""
        return self.level * self.cost_per_level // (2 if self["Alt-Munition"] else 1)

    @property
    def cost(self) -> int:
        """An Item costs half its points, rounded down (p.101). Innate gear costs them all."""
        return self.points if self.innate else self.points // 2


class Flaw(NamedTuple):
    severity: Literal["error", "warning"]
    column: str
    message: str


def flaws(name: str, design: Design, rules: Rules, level_limit: int | None) -> Iterator[Flaw]:
    """The book's own tables go past some of its maximums, so only an impossible level is an error."""
    effective, lowest = design.effective_level, -1 if design.attribute == WEAPON else 1
    if design.level < 1:
        yield Flaw("error", "Level", f"{name}'s level would be {design.level}; the lowest is 1.")
    elif effective < lowest:
        message = (
            f"{name}'s effective level is {effective}, and the lowest for {design.attribute} is {lowest}. "
            f"Add {count(lowest - effective, 'level')}, or take off enhancements."
        )
        yield Flaw("error", "Level", message)
    elif effective == -1 and not any(design[useful] for useful in _USEFUL_WITHOUT_DAMAGE):
        useful = listed(_USEFUL_WITHOUT_DAMAGE, "or")
        yield Flaw(
            "warning", "Level", f"At effective level -1, {name} does no damage, and it has no {useful}."
        )
    if design.attribute == WEAPON and level_limit is not None and effective > level_limit:
        yield Flaw(
            "warning", "Level", f"{name}'s effective level is {effective}, above the limit of {level_limit}."
        )
    for modifier in design.modifiers:
        for message in _objections(modifier, design, rules):
            yield Flaw("warning", f"{modifier.kind.title()}s", message)


def _objections(modifier: Modifier, design: Design, rules: Rules) -> Iterator[str]:
    name, rule = modifier.name, rules[term(modifier.name)]
    too_many = rule.most is not None and modifier.count > max(1, rule.most)
    if too_many or modifier.count < rule.least or (modifier.count - rule.least) % rule.step:
        if rule.most in (None, rule.least):
            allowed = f"{rule.least} or more" if rule.most is None else f"exactly {rule.least}"
        else:
            allowed = f"{rule.least} {'or' if rule.step > 1 else 'to'} {rule.most}"
        yield f"{name} takes {allowed}; this has {modifier.count}."
    if rule.only_on not in (None, design.attribute):
        yield f"{name} is only for {rule.only_on}."
    if name in _NEEDS and not any(design[needed] for needed in _NEEDS[name]):
        yield f"{name} needs {listed(_NEEDS[name], 'or')}."
    for other in _EXCLUDES.get(name, ()):
        if design[other]:
            yield f"{name} cannot go with {other}."
