"""The attack that each fighter chooses against each target, and its outcomes, by number."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kajiya.forecasting.lookup import Array, CannotForecastError, GrowingArray, Lookup
from kajiya.forecasting.pieces import NOTHING, SPEND_ONE
from kajiya.forecasting.stances import Stance, Stances
from kajiya.model.attacks import HIT, Attack, Guard, Matchup, Outcome, Role, average_damage

MOST_HEALTH = 10**12


class RolledAttack(NamedTuple):
    attack: Attack[Any]
    part: str
    outcome: Outcome


class PieceEffects(NamedTuple):
    """For each blow, what it does to one of the pieces that take part."""

    layer: GrowingArray
    effect: GrowingArray


class Blows:
    """A choice is one attack at one target. It has two runs of blows: rolled, and for want of a block."""

    def __init__(self, stances: Stances) -> None:
        self.stances, self.game = stances, stances.game
        self.uncounted: dict[str, None] = {}
        # By choice:
        self.actions, self.ready = GrowingArray(), GrowingArray(np.float64)
        self.can_be_blocked, self.matters = GrowingArray(np.bool_), GrowingArray(np.bool_)
        # By blow:
        self.all: list[RolledAttack] = []
        self.damage, self.hits, self.bleeds = (
            GrowingArray(np.int64),
            GrowingArray(np.bool_),
            GrowingArray(np.bool_),
        )
        self.on_attacker = [PieceEffects(GrowingArray(), GrowingArray()) for _ in ("ammunition", "weapon")]
        self.on_target: list[PieceEffects] = []
        self._bounds = GrowingArray(np.float64)
        """The number of its run, and its chance added to those of the blows before it there."""
        self._choices: dict[int, Lookup] = {}
        self._matchups: dict[object, tuple[Matchup, tuple[Fraction, ...]]] = {}

    def choose(self, number: int, attackers: Array, targets: Array) -> Array:
        """The choices for a turn's first, second or later attack, given both sides' stances."""
        number = number if self.game.round.numbered else 1
        choices = self._choices.setdefault(number, Lookup(partial(self._choose, number)))
        return choices(self.stances.offence[attackers], self.stances.defence[targets])

    def roll(self, choices: Array, unblocked: Array, luck: Array) -> Array:
        """`luck` is from 0 up to 1. It is kept short of 1, which would be the next run's."""
        marks = 2 * choices + unblocked + luck * (1 - 1e-9)
        blows: Array = self._bounds.all.searchsorted(marks, side="right")
        return blows

    def _choose(self, number: int, offence: int, defence: int) -> int:
        attacker, target, rules = (
            self.stances.offences[offence],
            self.stances.defences[defence],
            self.game.round,
        )
        attacks = [rules.numbered(a, number) if rules.numbered else a for a in attacker.attacks]
        attack = max(attacks, key=lambda each: self._matchup(each, target.guards[0])[1])
        matchup, (damage, bleeds, _) = self._matchup(attack, target.guards[0])
        self.uncounted |= dict.fromkeys(matchup.uncounted)
        choice, effort, first = len(self.actions.all), rules.effort(attack), len(self.all)
        rolled = [outcome for outcome in matchup.outcomes if outcome.chance]
        hits = [outcome for outcome in rolled if HIT in outcome.results] if rules.blocks else []
        self._add_run(2 * choice, rolled, attack, attacker, target)
        if rules.blocks:
            hits = hits or [matchup.outcomes[0]._replace(chance=Fraction(1))]
            self._add_run(2 * choice + 1, hits, attack, attacker, target)
        self.actions.append(effort.actions)
        self.ready.append(float(effort.ready))
        self.can_be_blocked.append(effort.can_be_blocked)
        wears = any(o.weapon_wear or o.damage for o in (*rolled, *hits)) or attack.shots is not None
        touches = any(touch.effect.all[first:].any() for touch in self.on_target)
        self.matters.append(bool(damage or bleeds or wears or touches))
        return choice

    def _matchup(self, attack: Attack[Any], guard: Guard[Any]) -> tuple[Matchup, tuple[Fraction, ...]]:
        """With its merit: the average damage, and then its chances to draw blood and to drain a field."""
        pair = attack.numbers, guard.numbers
        if pair not in self._matchups:
            matchup = self.game.combat.matchup(attack, guard)
            if not (outcomes := matchup.outcomes):
                why = matchup.fault or "It needs a stat that cannot be worked out."
                raise CannotForecastError(f"An attack with {attack.name} has no odds. {why}")
            bleeds = Fraction(sum(o.chance for o in outcomes if o.bleeds))
            drains = Fraction(sum(o.chance for o in outcomes if o.field_levels))
            self._matchups[pair] = matchup, (average_damage(outcomes), bleeds, drains)
        return self._matchups[pair]

    def _add_run(
        self, run: int, outcomes: Sequence[Outcome], attack: Attack[Any], attacker: Stance, target: Stance
    ) -> None:
        bounds = np.cumsum([float(outcome.chance) for outcome in outcomes])
        for outcome, bound in zip(outcomes, bounds / bounds[-1], strict=True):
            self._bounds.append(run + bound)
            self._add(outcome, attack, attacker, target)

    def _add(self, outcome: Outcome, attack: Attack[Any], attacker: Stance, target: Stance) -> None:
        """It has the effects of an `attack` row."""
        effect = self.stances.pieces.effect
        guard = next((guard for guard in target.guards if guard.part == outcome.part), target.guards[0])
        own = [(attack.ammo, SPEND_ONE), (attack.weapon, effect(Role.WEAPON, outcome))]
        met = [(piece, effect(role, outcome)) for role, piece in guard.pieces if outcome.touches(role)]
        while len(self.on_target) < len(met):
            self.on_target.append(PieceEffects(GrowingArray(), GrowingArray()))
            for _ in self.all:
                _note(self.on_target[-1], target, "", NOTHING)
        met += [("", NOTHING)] * (len(self.on_target) - len(met))
        for touches, stance, effects in ((self.on_attacker, attacker, own), (self.on_target, target, met)):
            for touch, pair in zip(touches, effects, strict=True):
                _note(touch, stance, *pair)
        self.all.append(RolledAttack(attack, guard.part, outcome))
        self.damage.append(min(outcome.damage, 2 * MOST_HEALTH))
        self.hits.append(HIT in outcome.results)
        self.bleeds.append(outcome.bleeds)


def _note(touch: PieceEffects, owner: Stance, piece_id: str, effect: int) -> None:
    is_owned = piece_id.isdecimal()
    touch.layer.append(owner.kind.layer(piece_id) if is_owned else 0)
    touch.effect.append(effect if is_owned else NOTHING)
