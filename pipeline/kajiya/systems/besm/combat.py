"""An attack's damage, and what is left of it behind a Force Field and Armour."""

from collections.abc import Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple

from kajiya import words
from kajiya.campaign.combat import Attack, Combat, Guard, Matchup
from kajiya.campaign.records import ARMOR, WEAPONS, Catalogue, Character, Piece
from kajiya.systems.besm import characters, dice
from kajiya.systems.besm.columns import MELEE, THROWN
from kajiya.systems.besm.design import Design
from kajiya.systems.besm.gear import Armoury
from kajiya.systems.besm.modifiers import ENHANCEMENT, FORCE_FIELD, LIMITER, WEAPON, Modifier

UNARMED = Design(WEAPON, 0, (Modifier("Stun", ENHANCEMENT, 1), Modifier("Non-Penetrating", LIMITER, 1)), 0)
_NEEDS_MUSCLE = (
    "Contagious",
    "Flare",
    "Indirect",
    "Insidious",
    "Irritant",
    "Psychic",
    "Range",
    "Tangle",
    "Trap",
)
_NOT_ADDED = ("Blight", "Continuing", "Drain", "Enervation", "Targetted", "Vampiric")


class Strike(NamedTuple):
    design: Design
    multiplier: int
    bonus: int
    """What is added to level times multiplier."""
    acv: int | None
    """None for a weapon in nobody's hands."""
    sum_text: str

    @property
    def damage(self) -> int:
        level = self.design.effective_level
        return 0 if level < 0 else level * self.multiplier + self.bonus

    @property
    def edge(self) -> int:
        design = self.design
        return dice.net(
            design["Accurate"] + design["Homing"] - design["Inaccurate"] - bool(design["Indirect"])
        )


class Defence(NamedTuple):
    field: int = 0
    armour: int = 0
    edge: int = 0
    dcv: int | None = None
    health: int | None = None


def through(strike: Strike, defence: Defence) -> int:
    """The Force Field comes off first, then the Armour."""
    design = strike.design
    if design["Linked"] or design["Insidious"] or design["Psychic"]:
        return strike.damage

    def layer(rating: int, piercing: int) -> int:
        hardened = rating + 10 * design["Non-Penetrating"] * (rating >= 5)
        return max(0, hardened - 10 * piercing)

    stopped = layer(defence.field, design["Piercing"]) + layer(defence.armour, design["Penetrating"])
    return max(0, strike.damage - stopped)


def _defence_edge(strike: Strike, defence: Defence) -> int:
    design = strike.design
    return dice.net(defence.edge + dice.MAJOR * (bool(design["Quake"]) - bool(design["Spreading"])))


def _uses_strength(design: Design, weapon_type: str) -> bool:
    """p.124, p.138."""
    if design["Muscle"] or weapon_type == THROWN:
        return True
    return weapon_type == MELEE and design.effective_level != 0 and not any(design[n] for n in _NEEDS_MUSCLE)


def _strike(design: Design, owner: Character | None, weapon_type: str, weapon_class: str | None) -> Strike:
    level = design.effective_level
    multiplier, acv, bonus = characters.MULTIPLIER, None, 0
    if owner:
        values = characters.derived(owner)
        acv = values.acv + characters.skill_bonus(owner, weapon_type, weapon_class)
        if not design["Linked"]:
            strength = (owner["Superstrength"] or 0) * _uses_strength(design, weapon_type)
            multiplier, bonus = values.damage_multiplier + strength, acv
    text = f"{level} x {multiplier}" + (f" + {bonus}" if owner and not design["Linked"] else "")
    strike = Strike(design, multiplier, bonus, acv, "no damage")
    return strike if level < 0 else strike._replace(sum_text=f"{text} = {strike.damage}")


def unarmed(owner: Character) -> Attack:
    """Everyone has it without recording it. It deals ACV, and 5 for each level of Superstrength."""
    acv = characters.derived(owner).acv + characters.skill_bonus(owner, MELEE, "unarmed")
    strength = 5 * (owner["Superstrength"] or 0)
    text = f"{acv} + {strength} = {acv + strength}" if strength else f"ACV = {acv}"
    return Attack("Unarmed", Strike(UNARMED, 0, acv + strength, acv, text))


class BesmCombat(Combat):
    figures: ClassVar = {
        "raw_damage": "Damage before armor",
        "average_damage": "Average an attack",
        "average_hits": "Average hits",
        "hits": "Number of hits",
    }
    headline_figures = ("average_damage",)

    def __init__(self, armoury: Armoury) -> None:
        self.armoury = armoury

    def can_attack_with(self, piece: Piece) -> bool:
        return piece.entry.sheet == WEAPONS and not piece.stay and not self.armoury.is_broken(piece)

    def attacks_with(self, piece: Piece, owner: Character | None, catalogue: Catalogue) -> list[Attack]:
        design = self.armoury.design(piece)
        strike = _strike(design, owner, self.armoury.type_of(piece), piece.known["Class"])
        return [Attack(piece.name, strike, bool(piece.slot or not owner))]

    def natural_attacks(self, character: Character) -> list[Attack]:
        return [] if character.kind == "party" else [unarmed(character)]

    def guards(self, character: Character) -> Sequence[Guard]:
        values = characters.derived(character)
        worn = [piece for piece in character.gear if piece.entry.sheet == ARMOR and piece.slot]
        defence = self._defence(worn)._replace(dcv=values.dcv, health=values.health)
        return [Guard("Body", ", ".join(sorted({piece.name for piece in worn})) or None, defence)]

    def guard_of(self, armor: Piece | None) -> Guard:
        return Guard("Body", armor.name if armor else None, self._defence([armor] if armor else []))

    def _defence(self, worn: Sequence[Piece]) -> Defence:
        def total(*, field: bool) -> int:
            layer = [p for p in worn if (self.armoury.design(p).attribute == FORCE_FIELD) == field]
            if self.armoury.book.settings["Armor stacks"]:
                return sum(self.armoury.rating(piece) * piece.qty for piece in layer)
            return max(map(self.armoury.rating, layer), default=0)

        shields = [self.armoury.design(piece)["Potent"] for piece in worn if piece.known["Shield"]]
        return Defence(total(field=True), total(field=False), dice.net(max(shields, default=0)))

    def matchup(self, attack: Attack, guard: Guard) -> Matchup:
        strike: Strike = attack.numbers
        defence: Defence = guard.numbers
        lead = 0 if strike.acv is None or defence.dcv is None else strike.acv - defence.dcv
        autofire = bool(strike.design["Autofire"])
        hits = dice.hits(lead, strike.edge, _defence_edge(strike, defence), autofire=autofire)
        average = Fraction(sum(number * chance for number, chance in hits.items()))
        damage = through(strike, defence)
        return Matchup(
            hit=Fraction(sum(hits.values())),
            damage=damage,
            hits_to_drop=defence.health // damage + 1 if damage and defence.health is not None else None,
            more={
                "raw_damage": strike.damage,
                "average_damage": average * damage,
                "average_hits": average if autofire else None,
                "hits": hits if autofire else None,
            },
        )

    def remarks(self, attack: Attack, guard: Guard) -> list[str]:
        strike: Strike = attack.numbers
        defence: Defence = guard.numbers
        remarks = [
            f"{attack.name}: {strike.sum_text}, "
            f"against Force Field {defence.field} and Armour {defence.armour}."
        ]
        if strike.acv is None:
            remarks.append("With no attacker, no ACV is added.")
        if strike.acv is None or defence.dcv is None:
            remarks.append("The chance to hit is between equals.")
        for side, edge in (("attacker", strike.edge), ("defender", _defence_edge(strike, defence))):
            if edge:
                remarks.append(f"The {side} has a {dice.NAMES[edge]}.")
        if beside := [str(m) for m in strike.design.modifiers if m.name in _NOT_ADDED]:
            remarks.append(f"Not added in: {words.listed(beside)}.")
        return remarks
