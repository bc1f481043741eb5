"""Private. The games, one folder each. This is the one place that lists them."""

from kajiya.campaign.system import System
from kajiya.systems.besm.system import Besm
from kajiya.systems.nvs.system import NinjaVsSamurai

GAMES: dict[str, type[System]] = {game.name: game for game in (NinjaVsSamurai, Besm)}
"""The first is the default."""
