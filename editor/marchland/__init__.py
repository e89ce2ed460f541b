"""Marchland: a map editor and border visualizer for Freeciv, Freeciv21 and Longturn.

The names in `__all__` are the API, described in docs/api.md. Every submodule is internal and may change.
"""

from marchland.api.cities import describe_city
from marchland.api.comparing import Comparison, compare, sweep
from marchland.api.forecasting import ForecastTurn, forecast, size_needed
from marchland.api.maps import Borders, Map, MarchlandWarning, describe_rules, new_map, open_map
from marchland.api.sites import rank_sites, rank_starts
from marchland.api.tuning import (
    delete_preset,
    list_presets,
    radius_effects,
    rename_preset,
    save_preset,
    with_preset,
    write_ruleset,
)
from marchland.borders.territory import Territory
from marchland.borders.tipping import LabelWeight
from marchland.borders.why import Claimant, Explanation
from marchland.errors import MarchlandError
from marchland.planning.comparison import Transfer
from marchland.planning.fairness import ScoredStart
from marchland.planning.problem import Problem
from marchland.planning.sites import ScoredSite, ScoreTerm
from marchland.planning.sweeps import SweepRow
from marchland.planning.taking import SizeNeeded
from marchland.toponymy.features import Feature
from marchland.version import __version__

__all__ = [
    "Borders",
    "Claimant",
    "Comparison",
    "Explanation",
    "Feature",
    "ForecastTurn",
    "LabelWeight",
    "Map",
    "MarchlandError",
    "MarchlandWarning",
    "Problem",
    "ScoreTerm",
    "ScoredSite",
    "ScoredStart",
    "SizeNeeded",
    "SweepRow",
    "Territory",
    "Transfer",
    "__version__",
    "compare",
    "delete_preset",
    "describe_city",
    "describe_rules",
    "forecast",
    "list_presets",
    "new_map",
    "open_map",
    "radius_effects",
    "rank_sites",
    "rank_starts",
    "rename_preset",
    "save_preset",
    "size_needed",
    "sweep",
    "with_preset",
    "write_ruleset",
]
