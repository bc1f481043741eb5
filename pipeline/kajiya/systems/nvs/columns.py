"""The game's columns and settings."""

from dataclasses import replace
from fractions import Fraction

from kajiya.campaign.records import ARMOR, WEAPONS
from kajiya.names import key
from kajiya.systems.nvs import slots
from kajiya.workbook import cells
from kajiya.workbook.cells import FLAG, MONEY, NAMES, NUMBER, PROSE, TEXT, WHOLE, CellError, Kind
from kajiya.workbook.columns import Column

BASIC, ENCHANTED, ULTIMATE = CLASSES = ("Basic", "Enchanted", "Ultimate")
MELEE, THROWN, LAUNCHED, AMMO = TYPES = ("melee", "thrown", "launched", "ammo")
PIERCE_PARTS = ("Mas", "Vel", "CoA")
LORE = ("Markings", "Effects", "Story")
BELTS = ("White", "Yellow", "Orange", "Green", "Blue", "Purple", "Brown", "Red", "Black", "Master")


def _count_or_any(raw: object, _currency: str) -> int | str:
    if key(cells.text(raw)) == "any":
        return "any"
    if (count := cells.whole(raw)) < 0:
        raise CellError("This cannot be below 0. Type a whole number, or any.")
    return count


# fmt: off
SETTINGS = (
    Column("Belts", NAMES, "The belts from lowest to highest.", default=BELTS, house=True),
    Column("Ties go to", TEXT, "Who wins a tied melee roll.", default="defender",
           choices=("defender", "attacker"), house=True),
    Column("Add STR to damage", FLAG, "Whether a melee hit adds the attacker's STR.",
           default=True, house=True),
    Column("Pierce on equal roll", FLAG, "Whether a roll equal to the PP pierces.",
           default=False, house=True),
    Column("Pierce ignores AR", FLAG, "Whether a hit that pierces goes wholly to health.",
           default=False, house=True),
    Column("Bleeding", TEXT, "What a pierced victim loses each round. It is only a reminder.",
           default="1D8", house=True),
    Column("Condition by", TEXT, "Whether Great, Good and Fair go by percent of full LiE, or by points.",
           default="percent", choices=("percent", "points"), house=True),
    Column("Break at zero", FLAG, "Whether gear breaks at LiE 0, without a break roll.",
           default=False, house=True),
    Column("Break hints", FLAG, "Whether handouts hint that a piece has reached its limit.",
           default=False, house=True),
    Column("Players see LiE", TEXT, "How much handouts say about wear.", default="number",
           choices=("number", "condition", "nothing"), house=True),
    Column("Repair broken gear", FLAG, "Whether a smith can mend what has broken.",
           default=True, house=True),
    Column("Weapon cap", NUMBER, "How many times the original a weapon's AtP and LiE can reach.",
           default=Fraction(2), least=1, house=True),
    Column("Armor cap", NUMBER, "How many times the original an armor's AR, DEF and LiE can reach.",
           default=Fraction(3), least=1, house=True),
    Column("Refinements per attribute", Kind("whole number, or any", _count_or_any),
           "How many jobs one attribute of a weapon can take.", default="any", hints=("any",),
           house=True),
    Column("Refined bonus", MONEY, "What two finished refinements add to a piece's value.",
           default=Fraction(200), least=0, house=True),
)

ATP = Column("AtP", WHOLE, "Attack Points: the damage of a hit. N/A if it has none of its own.",
             required=True, blank_hint="Type its damage, or N/A if it deals none of its own.",
             aliases=("Attack Points",), least=0)
LIE = Column("LiE", WHOLE, "Life Expectancy: its durability when new.", required=True,
             aliases=("Life Expectancy",), least=1)
MAS, VEL, COA = (
    Column(name, WHOLE, f"{long}. Mas + Vel + CoA is the PP, and lower is better.",
           required=True, nullable=True, aliases=(long,), least=0)
    for name, long in zip(PIERCE_PARTS, ("Mass", "Velocity", "Contact Area"), strict=True)
)
AR = Column("AR", WHOLE, "Armor Ratio: taken off each hit on this piece.", required=True,
            aliases=("Armor Ratio",), least=0)
DEF = Column("DEF", WHOLE, "The armor's DEF, which pierces wear down.", aliases=("Defense",), least=0)
REFINABLE = {WEAPONS: (ATP, MAS, VEL, COA, LIE), ARMOR: (AR, DEF, LIE)}

_LORE = (
    Column("Markings", PROSE, "What is engraved or painted on it."),
    Column("Effects", PROSE, "What its enchantment does."),
    Column("Story", PROSE, "Where it comes from."),
)
_ATTRIBUTES = {
    "HEA": "Health. A character drops at 10.",
    "STR": "Strength, which a melee hit adds to its damage.",
    "STA": "Stamina. A shot takes at least 3.",
    "DEF": "Printed on the character's back.",
    "CAR": "The weight that can be carried.",
} | dict.fromkeys(("PhB", "MOV", "AWA", "STE", "Ki"), "Printed on the character's back.")
ATTRIBUTES = tuple(_ATTRIBUTES)


def columns(belts: tuple[str, ...]) -> dict[str, tuple[Column, ...]]:
    belt = Column("Belt", TEXT, "The belt that it needs. For a lower one it acts as its Base.",
                  choices=belts, synonyms={f"{name} belt": name for name in belts})
    rank = (Column("Class", TEXT, "How rare it is. Blank means Basic.", default=BASIC,
                   choices=CLASSES), belt)
    return {
        WEAPONS: (
            ATP, LIE, MAS, VEL, COA,
            Column("Rng", TEXT, "Its range, such as 1 or TRx2.", aliases=("Range",)),
            Column("Type", TEXT, "How it is used. Blank means melee.", default=MELEE, choices=TYPES),
            Column("Ammo", NAMES, "For a launched weapon: the ammo rows that it shoots, with commas.",
                   refers=(WEAPONS,), aliases=("Ammunition",)),
            *rank, *_LORE,
        ),
        ARMOR: (
            Column("Slot", TEXT, "What it covers, without Left or Right.", required=True,
                   choices=slots.CATALOGUE_SLOTS, synonyms=slots.SYNONYMS),
            AR, LIE, DEF, *rank, *_LORE,
        ),
        "Characters": (
            replace(belt, help="The character's belt. Blank means the lowest."),
            *(Column(name, WHOLE, about, least=0) for name, about in _ATTRIBUTES.items()),
        ),
        "Gear": (  # each maximum comes before what is left of it, the order in which they apply
            replace(LIE.optional, name="Max LiE", help="Its full LiE, if refined.",
                    aliases=("Max Life Expectancy",)),
            replace(LIE.optional, help="The LiE that is left.", least=0),
            *(replace(stat.optional, help=f"Its {stat.name}, if refined.")
              for stat in (ATP, MAS, VEL, COA, AR)),
            replace(DEF, name="Max DEF", help="Its full DEF, if refined.", aliases=()),
            replace(DEF, help="The DEF that is left."),
            Column("Refinements", WHOLE, "How many refinements it has had. Two make it Refined.",
                   least=0),
            *(replace(lore, help=f"Its own {lore.name}, in place of the catalogue's.") for lore in _LORE),
        ),
    }
# fmt: on
