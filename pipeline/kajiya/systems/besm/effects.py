"""What modifiers do, in plain words. One that is not described here is printed by its name alone."""

from kajiya.names import term
from kajiya.systems.besm import dice
from kajiya.systems.besm.design import Design
from kajiya.systems.besm.modifiers import Modifier, Rules

_RANGES = ("touch", "3 m", "10 m", "100 m", "1 km", "10 km", "100 km", "1,000 km")
_SCALES = {
    "Area": ("covers {}", ("3 m", "10 m", "100 m", "1 km", "10 km", "100 km")),
    "Duration": ("lasts {}", ("2 rounds", "5 rounds", "10 rounds", "a minute", "an hour", "a day")),
    "Ammo": ("{}", ("4 to 6 shots", "2 or 3 shots", "one shot", "destroyed when used")),
}
_PLAIN = {
    "Accurate": "a {edge} to hit",
    "Homing": "a {edge} to hit",
    "Inaccurate": "a {obstacle} to hit",
    "Indirect": "can arc over cover, with a minor obstacle",
    "Spreading": "the defender has a major obstacle",
    "Quake": "shakes the ground; the defender has a major edge",
    "Autofire": "one hit on a margin of 0 to 3, and one more for each further 3",
    "Penetrating": "ignores {tens} of Armour",
    "Piercing": "ignores {tens} of a Force Field",
    "Non-Penetrating": "armor of 5 or more counts {tens} higher",
    "Insidious": "ignores Armour and Force Fields",
    "Psychic": "ignores Armour and Force Fields",
    "Linked": "rides on another attack, ignores armor and adds no bonuses",
    "Muscle": "adds Superstrength",
    "Stun": "knocks out rather than kills",
    "Tangle": "ensnares the target",
    "Flare": "overwhelms a sense",
    "Continuing": "goes on hurting afterwards, which is not added in",
    "Blight": "may do more harm later, which is not added in",
    "Targetted": "hurts some targets more, which is not added in",
    "Drain": "saps a stat",
    "Enervation": "saps Energy",
    "Vampiric": "feeds its user",
    "Incapacitating": "may put the target out of action",
    "Irritant": "distracts the target",
    "Aura": "harms whoever touches its user",
    "Reach": "strikes from farther off in melee",
    "Flexible": "bends or stretches to its target",
    "Selective": "spares those whom its user chooses",
    "Trap": "lies in wait",
    "Inconspicuous": "is hard to notice",
    "Contact": "a touch is enough",
    "Contagious": "can pass from victim to victim",
    "Incurable": "its wounds are slow to heal",
    "Multidimensional": "reaches into other planes",
    "Potent": "gives an edge on its rolls",
    "Blocks Incorporeal": "stops the incorporeal too",
    "Blocks Teleport": "cannot be teleported through",
    "Field-Penetrating": "can pass into other fields",
    "Offensive": "hurts whoever touches it",
    "Both Directions": "stops its user's attacks too",
    "Internal": "works only inside something",
    "Fieldless": "cannot be used with a Force Field up",
    "Ingest": "must be swallowed",
    "Toxic": "is a poison, and harms only what poison can",
    "Exclusive": "harms only certain targets",
    "Assisted": "needs helpers",
    "Backlash": "can turn on its user",
    "Concentration": "takes its user's attention",
    "Consumable": "uses something up",
    "Delay": "takes effect later",
    "Dependent": "needs another ability to be in use",
    "Emotional": "needs strong feeling",
    "Environmental": "works only in some surroundings",
    "Equipment": "needs apparatus",
    "Unpredictable": "does not always do as it is told",
    "Hands": "takes both hands",
    "Unreliable": "sometimes fails",
    "Activation": "takes time to make ready",
    "Deplete": "costs Energy",
    "Charges": "has only so many uses",
    "Backblast": "endangers those behind it",
    "Stoppable": "can be shot down on its way",
    "Localised": "covers only part of the body",
    "Regenerating": "builds itself up again",
    "Alt-Munition": "a second kind of ammunition, at half the points",
}


def reach(design: Design) -> str:
    if not any(modifier.name == "Range" for modifier in design.modifiers):
        return "melee"
    return _RANGES[design["Range"]] if design["Range"] < len(_RANGES) else f"Range {design['Range']}"


def in_words(modifier: Modifier, rules: Rules) -> str:
    name, count = modifier.name, modifier.count
    if own := rules[term(name)].description:
        return f"{modifier} ({own.rstrip('.')})"
    phrase, steps = _SCALES.get(name, ("", ()))
    if 0 < count <= len(steps):
        return f"{modifier} ({phrase.format(steps[count - 1])})"
    if name in _PLAIN and count:
        edge = dice.net(count)
        phrase = _PLAIN[name].format(tens=10 * count, edge=dice.NAMES[edge], obstacle=dice.NAMES[-edge])
        return f"{modifier} ({phrase})"
    return str(modifier)


def effects(design: Design, rules: Rules, *skipped: str) -> str:
    return "; ".join(in_words(m, rules) for m in design.modifiers if m.name not in skipped)
