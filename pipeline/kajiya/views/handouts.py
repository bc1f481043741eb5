"""What the players get, each with the day on which its contents last changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from kajiya.campaign.campaign import Campaign
from kajiya.campaign.records import State
from kajiya.names import key
from kajiya.views.backs import back
from kajiya.views.filenames import file_name
from kajiya.views.shops import shop_sheet

Data = dict[str, Any]


@dataclass(frozen=True)
class Handout:
    name: str
    kind: str
    """`character` or `shop`: its template, and the name under which that gets its data."""
    data: Data
    changed: int
    """Day 0 is the start."""

    @property
    def path(self) -> str:
        return f"handouts/{self.kind}s/{file_name(self.name)}.pdf"


def handouts(campaign: Campaign) -> Iterator[Handout]:
    """Those of the latest rows' people first, since they are the ones that a GM is waiting for."""
    state = campaign.state
    latest = (key(event.row["Who"] or "") for event in reversed(campaign.events))
    for name in dict.fromkeys((*latest, *state.characters, *state.shops)):
        make = _character if name in state.characters else _shop if name in state.shops else None
        if make and (handout := make(campaign, name)):
            yield handout


def _character(campaign: Campaign, name: str) -> Handout | None:
    def sources(state: State) -> object:
        character = state.characters[name]
        smiths = [state.shops[key(p.stay.shop)]["Hidden"] for p in character.gear if p.stay]
        return character, smiths

    return _dated(campaign, "character", sources, lambda s: back(campaign.system, s, s.characters[name]))


def _shop(campaign: Campaign, name: str) -> Handout | None:
    return _dated(
        campaign, "shop", lambda s: s.shops[name], lambda s: shop_sheet(campaign.system, s, s.shops[name])
    )


def _dated(
    campaign: Campaign, kind: str, sources: Callable[[State], object], view: Callable[[State], Data | None]
) -> Handout | None:
    """Walk back until the view itself differs, so that a secret's day never shows in the date."""
    *earlier, later = campaign.timeline
    if (data := view(later)) is None:
        return None
    for state in reversed(earlier):
        untouched = state.catalogue is later.catalogue and sources(state) == sources(later)
        if not untouched and view(state) != data:
            break
        later = state
    return Handout(data["name"], kind, data, later.day)
