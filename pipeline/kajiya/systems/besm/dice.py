"""Opposed 2d6, with edges and obstacles (pp.175-182), as exact fractions."""

from collections import defaultdict
from fractions import Fraction
from functools import cache

MAJOR = 2
"""An edge counts up to this, and an obstacle down to its negative."""
NAMES = {-2: "major obstacle", -1: "minor obstacle", 0: "", 1: "minor edge", 2: "major edge"}


def net(edges: int) -> int:
    """House: edges and obstacles add up, cancel, and stop at major."""
    return max(-MAJOR, min(MAJOR, edges))


@cache
def _differences(attack_edge: int, defence_edge: int) -> dict[int, Fraction]:
    from icepool import d6  # here, so that a campaign of another game does not wait for it

    attack, defence = (
        (d6.highest if edge >= 0 else d6.lowest)(2 + abs(edge), 2) for edge in (attack_edge, defence_edge)
    )
    difference = attack - defence
    return {roll: Fraction(ways, difference.denominator()) for roll, ways in difference.items()}


@cache
def hits(lead: int, attack_edge: int, defence_edge: int, *, autofire: bool) -> dict[int, Fraction]:
    """The chance of each number of hits, from 1. `lead` is ACV less DCV, and the attacker wins ties.

    Autofire hits once on a margin of 0 to 3, twice on 4 to 6, and so on.
    """
    chances: dict[int, Fraction] = defaultdict(Fraction)
    for difference, chance in _differences(attack_edge, defence_edge).items():
        if (margin := difference + lead) >= 0:
            chances[max(1, -(-margin // 3)) if autofire else 1] += chance
    return dict(sorted(chances.items()))


def hit_chance(lead: int, attack_edge: int = 0, defence_edge: int = 0) -> Fraction:
    return hits(lead, attack_edge, defence_edge, autofire=False).get(1, Fraction(0))
