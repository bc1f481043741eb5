"""What `kajiya show` answers: the whole state, or all that goes by one name."""

from dataclasses import dataclass, field
from typing import Any

from kajiya.campaign import Campaign
from kajiya.model.records import Character, Entry, Kit, Shop
from kajiya.names import did_you_mean, key
from kajiya.problems import UsageError
from kajiya.table import Table, worth_printing
from kajiya.views import facts, histories, report
from kajiya.views.advice import advice_table
from kajiya.views.histories import PieceHistory


@dataclass(frozen=True)
class NameMatches:
    characters: list[Character] = field(default_factory=list)
    shops: list[Shop] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    kits: list[Kit] = field(default_factory=list)
    lives: list[PieceHistory] = field(default_factory=list)


def _find(campaign: Campaign, name: str) -> NameMatches:
    state = campaign.state
    if character := state.characters.get(key(state.name_now(name))):
        return NameMatches(characters=[character])
    if shop := state.shops.get(key(state.name_now(name))):
        return NameMatches(shops=[shop])
    item, lives = state.catalogue.find(name), list(histories.lives(campaign, name))
    if not item and not lives:
        known = [
            *(other.name for other in state.characters.values()),
            *(other.name for other in state.shops.values()),
            *(piece.name for other in state.characters.values() for piece in other.gear),
            *state.catalogue.names,
        ]
        hint = did_you_mean(name, known, "Name a character, a shop, a Label or a catalogue entry.")
        raise UsageError(f'Nothing is called "{name}" on day {campaign.day}.{hint}')
    return NameMatches(
        entries=[item] if isinstance(item, Entry) else [],
        kits=[item] if isinstance(item, Kit) else [],
        lives=lives,
    )


def show_facts(campaign: Campaign, name: str | None) -> dict[str, Any]:
    if name is None:
        return facts.state_facts(campaign)
    found = _find(campaign, name)
    return {
        **facts.heading(campaign),
        **facts.catalogue_facts(campaign, found.entries),
        "kits": [facts.kit_facts(campaign, kit) for kit in found.kits],
        "characters": [
            {**facts.character_facts(campaign, c), "history": histories.purse_facts(campaign, c)}
            for c in found.characters
        ],
        "shops": [facts.shop_facts(campaign, shop) for shop in found.shops],
        "pieces": [
            {
                **facts.piece_facts(campaign, life.piece, life.owner),
                "owner": life.owner.name,
                "gone": life.gone,
                "history": histories.life_facts(campaign, life),
            }
            for life in found.lives
        ],
    }


def show_tables(campaign: Campaign, name: str | None) -> list[Table]:
    if name is None:
        return worth_printing(
            *(report.gear_table(campaign, character) for character in campaign.state.active()),
            report.smith_jobs(campaign),
            report.rolls_due(campaign),
        )
    found = _find(campaign, name)
    tables = [report.stock_table(campaign, shop) for shop in found.shops]
    for character in found.characters:
        tables += [report.gear_table(campaign, character), report.character_stats(campaign, [character])]
        tables += [advice_table(campaign, character), histories.purse_table(campaign, character)]
    for entry in found.entries:
        filled = [[column, value] for column, value in entry.row.values.items() if column != "Name"]
        tables.append(Table(f"{entry.name}, in the catalogue", ["Column", "Value"], filled))
    for kit in found.kits:
        parts: list[list[object]] = [[part.item, part.slot, part.qty] for part in kit.parts]
        tables.append(Table(f"{kit.name}, a kit", ["Item", "Slot", "Qty"], parts))
    for life in found.lives:
        tables.append(histories.life_table(campaign, life))
        if life.piece.slot and not life.gone:
            tables.append(advice_table(campaign, life.owner, [life.piece]))
    return worth_printing(*tables)
