"""Private. The games, one folder each. This is the one place that lists them."""

from kajiya.campaign.system import System
from kajiya.systems.nvs.system import NinjaVsSamurai

GAMES: dict[str, type[System]] = {game.name: game for game in (NinjaVsSamurai,)}
"""The first is the default."""
