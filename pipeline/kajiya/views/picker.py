"""Every matchup between the campaign's characters, worked out for the picker on the GM's page."""

from typing import Any

from kajiya import words
from kajiya.campaign.campaign import Campaign
from kajiya.campaign.combat import Attack, Guard
from kajiya.views.matchups import drops, figure, ordered_attacks


def picker(campaign: Campaign) -> dict[str, Any]:
    """`results[grid[attack][guard]]`. Like attacks, guards and results are each listed only once."""
    combat = campaign.system.combat
    party = campaign.state.active("pc")
    everyone = party + campaign.state.active("npc")
    attacks: dict[object, tuple[int, Attack]] = {}
    guards: dict[object, tuple[int, Guard]] = {}
    results: dict[tuple[str, ...], int] = {}

    def attack_choice(attack: Attack) -> tuple[str, int]:
        number, _ = attacks.setdefault(combat.signature(attack.numbers), (len(attacks), attack))
        return attack.name if attack.ready else f"{attack.name} (not in hand)", number

    def guard_choice(guard: Guard) -> tuple[str, int]:
        number, _ = guards.setdefault(combat.signature(guard.numbers), (len(guards), guard))
        return f"{guard.part} ({guard.armor or 'no armor'})", number

    def result(attack: Attack, guard: Guard) -> int:
        matchup = combat.matchup(attack, guard)
        more = (figure(name, matchup.more[name]) for name in combat.headline_figures)
        texts = (words.chance(matchup.hit), str(matchup.damage), *more, words.shown(drops(matchup)))
        return results.setdefault(texts, len(results))

    attackers = [(c.name, list(map(attack_choice, ordered_attacks(campaign, c)))) for c in everyone]
    targets = [(c.name, list(map(guard_choice, combat.guards(c)))) for c in everyone]
    grid = [[result(attack, guard) for _, guard in guards.values()] for _, attack in attacks.values()]
    return {
        "headings": ["Hit", "Damage", *map(combat.figures.get, combat.headline_figures), "Hits to drop"],
        "attackers": [attacker for attacker in attackers if attacker[1]],
        "targets": targets,
        "first_foe": min(len(party), len(everyone) - 1),
        "grid": grid,
        "results": list(results),
    }
