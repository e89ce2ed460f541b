"""How much each player holds."""

from dataclasses import dataclass

import numpy as np

from marchland.limits import MAX_PLAYERS
from marchland.world.topography import topography
from marchland.world.world import Claims, World


@dataclass(frozen=True)
class Territory:
    player: int
    nation: str
    cities: int
    land: int
    water: int

    @property
    def tiles(self) -> int:
        return self.land + self.water


def territories(world: World, claims: Claims) -> list[Territory]:
    """By player number, for every player and any other number that holds a tile."""
    codes = (claims.owner + 1) * 2 + topography(world).water
    counts = np.bincount(codes, minlength=2 * MAX_PLAYERS + 2).reshape(-1, 2)[1:]
    cities = np.bincount(
        [city.owner for city in world.cities.values()] or np.empty(0, int), minlength=MAX_PLAYERS
    )
    numbers = sorted({*world.players, *np.flatnonzero(counts.any(1)).tolist()})
    return [Territory(n, world.nation_of(n), int(cities[n]), *counts[n].tolist()) for n in numbers]
