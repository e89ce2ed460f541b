"""Marchland: a map editor and border visualizer for Freeciv, Freeciv21 and Longturn.

The names in `__all__` are the API, described in docs/api.md. Every submodule is internal and may change.
"""

from marchland.api import Borders, Map, MarchlandWarning, describe_rules, open_map
from marchland.borders.territory import Territory
from marchland.borders.why import Claimant, Explanation
from marchland.errors import MarchlandError
from marchland.version import __version__

__all__ = [
    "Borders",
    "Claimant",
    "Explanation",
    "Map",
    "MarchlandError",
    "MarchlandWarning",
    "Territory",
    "__version__",
    "describe_rules",
    "open_map",
]
