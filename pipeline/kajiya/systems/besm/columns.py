"""The game's columns, sheets and settings."""

import re
from dataclasses import replace
from typing import NamedTuple

from kajiya.campaign.records import ARMOR, WEAPONS
from kajiya.names import key
from kajiya.systems.besm.modifiers import ARMOUR, ENHANCEMENT, FORCE_FIELD, LIMITER, WEAPON
from kajiya.workbook import cells
from kajiya.workbook.cells import FLAG, PROSE, TEXT, WHOLE, CellError, Kind
from kajiya.workbook.columns import DESCRIPTION, NOTES, Column, Sheet

MELEE, THROWN, RANGED, GUN = TYPES = ("melee", "thrown", "ranged", "gun")
READY, WORN = "Ready", "Worn"


class TypedLevel(NamedTuple):
    bought: int
    effective: int | None

    def __str__(self) -> str:
        return str(self.bought) if self.effective is None else f"{self.bought} ({self.effective})"


def _level(raw: object, _currency: str) -> TypedLevel:
    both = re.fullmatch(r"(.+)\((.+)\)", key(raw)) if isinstance(raw, str) else None
    level = (
        TypedLevel(cells.whole(both[1]), cells.whole(both[2])) if both else TypedLevel(cells.whole(raw), None)
    )
    if level.bought < 1:
        raise CellError(
            f"Level must be 1 or more; this is {level.bought}. Type the level that was bought: "
            "enhancements are what lower it."
        )
    return level


def _levels_by_class(raw: object, _currency: str) -> tuple[str, ...]:
    """Each as "swords 2" or, for every weapon of the type, as "2"."""
    found = []
    for part in cells.names(raw):
        parts = re.fullmatch(r"(\D*)(\d{1,6}(?:\.0)?)(\D*)", part)
        if not parts or (parts[1].strip(" (:+") and parts[3].strip(" )")) or parts[1].endswith("-"):
            raise CellError(f'"{part}" is not a class and a level. Write it like swords 2, axes 1.')
        name = (parts[1] + parts[3]).strip(" ():+")
        found.append(f"{name} {cells.whole(parts[2])}".strip())
    return tuple(found)


# fmt: off
SETTINGS = (
    Column("Weapon level limit", WHOLE, "A weapon whose effective level is above this gets a warning.",
           house=True),
    Column("Armor stacks", FLAG, "Whether worn pieces add up. If not, the best of each kind counts.",
           default=False, house=True),
)

_BUILD = (
    Column("Level", Kind("level, such as 5 or 5 (3)", _level),
           "The level bought. The effective level may follow in brackets, as a check.", required=True),
    Column("Enhancements", PROSE, "As the book prints them: Range 3, Penetrating, Flare (Sight) 2."),
    Column("Limiters", PROSE, "As the book prints them: Ammo 1, Hands."),
)
_FLAGS = (
    Column("Innate", FLAG, "Yes: part of the body, not an Item. It costs all its points."),
    Column("Override", FLAG, "Yes silences warnings about this row's level and modifiers."),
)
_BY_CLASS = Kind("levels by class", _levels_by_class)
DERIVED = ("ACV", "DCV", "Health", "Energy", "Damage Multiplier")
HEALTH = Column("Health", WHOLE, "The Item's Health that is left.", least=0)

COLUMNS = {
    WEAPONS: (
        *_BUILD,
        Column("Class", TEXT, "Its class for Melee Attack or Ranged Attack, such as swords."),
        Column("Type", TEXT, "A crossbow is a gun. Blank means ranged if it has Range, else melee.",
               choices=TYPES),
        *_FLAGS,
    ),
    ARMOR: (
        *_BUILD,
        Column("Kind", TEXT, "Blank means armor.", default="armor", choices=("armor", "force field")),
        Column("Shield", FLAG, "Yes: it adds no AR, and Potent gives its bearer an edge in defence."),
        Column("AR", WHOLE, "Its Armour Rating, in place of the computed one.", least=0,
               aliases=("Armor Rating",)),
        *_FLAGS,
    ),
    "Characters": (
        *(Column(stat, WHOLE, f"The {stat} stat. A party chest needs none.", required=True, nullable=True,
                 least=0) for stat in ("Body", "Mind", "Soul")),
        Column("Attack Mastery", WHOLE, "Levels. Each adds 1 to ACV.", least=0),
        Column("Defence Mastery", WHOLE, "Levels. Each adds 1 to DCV.", least=0),
        Column("Melee Attack", _BY_CLASS, "Such as swords 2, axes 1. A bare number counts for all."),
        Column("Ranged Attack", _BY_CLASS, "Such as pistols 1. A bare number counts for all."),
        Column("Massive Damage", WHOLE, "Levels. Each adds 1 to the Damage Multiplier.", least=0),
        Column("Superstrength", WHOLE, "Levels. Each adds 1 to the multiplier where muscle counts.", least=0),
        Column("Tough", WHOLE, "Levels. Each adds 10 Health.", least=0),
        Column("Energised", WHOLE, "Levels. Each adds 10 Energy.", least=0),
        Column("Points", WHOLE, "Unspent character points."),
        *(Column(name, WHOLE, f"In place of the computed {name}.", least=0, rare=True, aliases=long)
          for name, long in zip(DERIVED, (("Attack Combat Value",), ("Defence Combat Value",),
                                          ("Health Points",), ("Energy Points",), ()), strict=True)),
    ),
    "Gear": (  # Health comes last, since the others decide how much it can be
        replace(_BUILD[0].optional, help="Its level, if refined."),
        replace(_BUILD[1], help="All its Enhancements, or none, if it differs from the catalogue."),
        replace(_BUILD[2], help="All its Limiters, or none, if it differs from the catalogue."),
        HEALTH,
    ),
}

SHEETS = (
    Sheet("Attributes", "Your own edit of the three attributes that gear is built from.", (
        Column("Name", TEXT, "Weapon, Armour or Force Field.", required=True,
               hints=(WEAPON, ARMOUR, FORCE_FIELD)),
        Column("Cost String", TEXT, "The cost as it is to be printed."),
        Column("Cost per level", WHOLE, "Points for each level, in place of the book's.", least=0),
        Column("Relevant stat", TEXT, "Printed as it is typed."),
        DESCRIPTION, NOTES,
    ), unique=("Name",)),
    Sheet("Modifiers", "Your own Enhancements and Limiters. One with a name from the book replaces it.", (
        Column("Name", TEXT, "What Weapons and Armor call it.", required=True),
        Column("Kind", TEXT, "An enhancement lowers the effective level; a limiter raises it.",
               required=True, choices=(ENHANCEMENT, LIMITER)),
        Column("Min", WHOLE, "The fewest assignments. Blank means 1.", least=0),
        Column("Max", WHOLE, "The most assignments. Blank means no limit.", least=0),
        DESCRIPTION, NOTES,
    ), unique=("Name",)),
)
# fmt: on
