"""A character's derived values (pp.169-171)."""

from dataclasses import dataclass

from kajiya.campaign.records import Character
from kajiya.names import key
from kajiya.systems.besm.columns import MELEE

MULTIPLIER = 5


@dataclass(frozen=True)
class Derived:
    acv: int
    dcv: int
    health: int
    energy: int
    damage_multiplier: int


def derived(character: Character) -> Derived:
    def level(column: str) -> int:
        return int(character[column] or 0)

    def unless_typed(column: str, computed: int) -> int:
        return computed if character[column] is None else level(column)

    body, mind, soul = level("Body"), level("Mind"), level("Soul")
    combat_value = (body + mind + soul) // 3
    return Derived(
        acv=unless_typed("ACV", combat_value + level("Attack Mastery")),
        dcv=unless_typed("DCV", combat_value + level("Defence Mastery")),
        health=unless_typed("Health", 5 * (body + soul) + 10 * level("Tough")),
        energy=unless_typed("Energy", 5 * (mind + soul) + 10 * level("Energised")),
        damage_multiplier=unless_typed("Damage Multiplier", MULTIPLIER + level("Massive Damage")),
    )


def skill_classes(character: Character, column: str) -> list[tuple[str, int]]:
    """Each class, empty for a bare number, with its level."""
    parts = (part.rpartition(" ") for part in character[column] or ())
    return [(name, int(level)) for name, _, level in parts]


def same_class(one: str, other: str) -> bool:
    return key(one).removesuffix("s") == key(other).removesuffix("s")


def skill_bonus(character: Character, weapon_type: str, weapon_class: str | None) -> int:
    """Melee Attack and Ranged Attack add 2 a level to ACV, for the roll and for damage."""
    listed = skill_classes(character, "Melee Attack" if weapon_type == MELEE else "Ranged Attack")
    return 2 * sum(level for name, level in listed if not name or same_class(name, weapon_class or ""))
