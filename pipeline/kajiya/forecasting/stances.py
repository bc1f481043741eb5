"""Each way in which a fighter can stand, by number: with this piece broken, or that quiver empty."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kajiya.forecasting.lookup import CannotForecastError, GrowingArray, Lookup
from kajiya.forecasting.pieces import PieceStates
from kajiya.model.attacks import Attack, Guard
from kajiya.model.game import Game
from kajiya.model.records import Catalogue, Character

MOST_ACTIONS = 50
"""In one turn."""


@dataclass(eq=False)
class FighterKind:
    """Fighters who begin alike, and so share their stances. A piece's id is its place in `states`."""

    character: Character
    states: tuple[int, ...]
    followed: list[int] = field(default_factory=list)
    """The pieces that anything has touched. A piece's place in this list is its layer in the simulation."""

    def layer(self, piece_id: str) -> int:
        if int(piece_id) not in self.followed:
            self.followed.append(int(piece_id))
        return self.followed.index(int(piece_id))


@dataclass(frozen=True)
class Stance:
    kind: FighterKind
    states: tuple[int, ...]
    attacks: Sequence[Attack[Any]]
    """Those in hand that fit into a turn."""
    guards: Sequence[Guard[Any]]


class Stances:
    def __init__(self, game: Game, catalogue: Catalogue, pieces: PieceStates) -> None:
        self.game, self.catalogue, self.pieces = game, catalogue, pieces
        self.all: list[Stance] = []
        self.actions, self.blocks = GrowingArray(), GrowingArray()
        self.offence, self.defence = GrowingArray(), GrowingArray()
        """Stances that attack alike share the first number, and those that are struck alike the second."""
        self.offences: list[Stance] = []
        self.defences: list[Stance] = []
        self._numbers: dict[Hashable, int] = {}
        self._kinds: dict[Hashable, FighterKind] = {}
        self._changes: dict[int, Lookup] = {}

    def first(self, who: Character) -> int:
        cells = repr({**who.row.values, "Name": None, "Encounter": None})
        states = tuple(map(self.pieces.number, who.gear))
        numbers = tuple(self.game.combat.attacks(who, self.catalogue)), self.game.combat.guards(who)[0]
        return self._number(
            self._kinds.setdefault((cells, states, numbers), FighterKind(who, states)), states
        )

    def changed(self, layer: int) -> Lookup:
        """The stance that follows from a stance, and a new state of its piece in this layer."""

        def after(stance: int, state: int) -> int:
            kind, states = self.all[stance].kind, list(self.all[stance].states)
            states[kind.followed[layer]] = state
            return self._number(kind, tuple(states))

        return self._changes.setdefault(layer, Lookup(after))

    def _number(self, kind: FighterKind, states: tuple[int, ...]) -> int:
        conditions = kind, self.pieces.condition.all[list(states)].tobytes()
        if conditions not in self._numbers:
            self._numbers[conditions] = len(self.all)
            self._add(kind, states)
        return self._numbers[conditions]

    def _add(self, kind: FighterKind, states: tuple[int, ...]) -> None:
        combat, rules = self.game.combat, self.game.round
        gear = [replace(self.pieces.pieces[state], id=str(place)) for place, state in enumerate(states)]
        who = replace(kind.character, gear=tuple(piece for piece in gear if piece.qty))
        actions = rules.actions(who)
        if actions > MOST_ACTIONS:
            message = (
                f"{who.name} has {actions} attacks a turn, and a forecast follows at most {MOST_ACTIONS}."
            )
            raise CannotForecastError(message)
        ready = combat.in_hand(who, self.catalogue)
        attacks = [attack for attack in ready if rules.effort(attack).actions <= actions]
        stance = Stance(kind, states, attacks, combat.guards(who))
        self.all.append(stance)
        self.actions.append(actions if attacks else 0)
        self.blocks.append(min(rules.blocks(who), MOST_ACTIONS) if rules.blocks else MOST_ACTIONS)
        offence = tuple((attack, attack.weapon, attack.ammo) for attack in attacks)
        defence = stance.guards[0], tuple(guard.pieces for guard in stance.guards)
        self.offence.append(self._shared(("offence", kind, offence), stance, self.offences))
        self.defence.append(self._shared(("defence", kind, defence), stance, self.defences))

    def _shared(self, likeness: Hashable, stance: Stance, firsts: list[Stance]) -> int:
        if likeness not in self._numbers:
            self._numbers[likeness] = len(firsts)
            firsts.append(stance)
        return self._numbers[likeness]
