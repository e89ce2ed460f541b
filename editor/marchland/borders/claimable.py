"""Which land and water a source may take at all."""

from dataclasses import dataclass

import numpy as np

from marchland.arrays import Bools, Ints
from marchland.limits import MAX_PLAYERS
from marchland.memo import remember
from marchland.rules.effects import TILE_CLAIMABLE, bonus
from marchland.rules.settings import CLAIM_OCEAN, CLAIM_OCEAN_LIMITED
from marchland.world.facts import Facts
from marchland.world.topography import NO_BODY, SEVERAL_BODIES, Topography, topography
from marchland.world.world import World

LARGEST_LAKE = 20
MOST_WATER_AROUND_BAY = 2
NEXT_TO_SQ = 2


@dataclass(frozen=True, eq=False)
class _Waters:
    """Per tile."""

    lake_of: Ints
    """The continent that surrounds a small lake; negative elsewhere."""
    bay: Bools
    """Nearly enclosed water that touches at most one continent."""


@remember()
def _waters(land: Topography) -> _Waters:
    lakes = np.where(land.area <= LARGEST_LAKE, land.surrounder, NO_BODY)
    bay = land.water & (land.like_neighbours <= MOST_WATER_AROUND_BAY) & (land.facing != SEVERAL_BODIES)
    return _Waters(np.where(land.water, lakes[land.body], NO_BODY), bay)


class Claimable:
    """The land and water rules of one world, for parallel arrays of tiles and their would-be sources."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._land = topography(world)
        self._knows = {flag: np.zeros(MAX_PLAYERS, np.bool_) for flag in (CLAIM_OCEAN, CLAIM_OCEAN_LIMITED)}
        for flag, techs in world.rules.ocean_techs.items():
            if techs:
                knowers = [number for number, player in world.players.items() if techs & player.techs]
                self._knows[flag][knowers] = True

    def __call__(self, tiles: Ints, sources: Ints, owners: Ints, distance_sq: Ints) -> Bools:
        if self._world.ruleset.claims_by_effect:
            facts = Facts(self._world, owners, tile=tiles, source=sources)
            return np.asarray(
                (bonus(self._world.ruleset.effects_of(TILE_CLAIMABLE), facts) > 0) | (tiles == sources)
            )
        allowed: Bools = self._land.body.take(tiles) == self._land.body.take(sources)
        wet = np.flatnonzero(self._land.water.take(tiles))
        grounds = self.water_grounds(tiles[wet], sources[wet], owners[wet], distance_sq[wet])
        allowed[wet] = np.logical_or.reduce(list(grounds.values()))
        return allowed

    def water_grounds(self, tiles: Ints, sources: Ints, owners: Ints, distance_sq: Ints) -> dict[str, Bools]:
        """Each built-in rule by which water can be taken, with where it holds."""
        waters = _waters(self._land)
        home, afloat, facing = self._land.body[sources], self._land.water[sources], self._land.facing[tiles]
        return {
            "beside": distance_sq <= NEXT_TO_SQ,
            "lake": waters.lake_of[tiles] == home,
            "bay": waters.bay[tiles] & (afloat | (facing == home) | (facing == NO_BODY)),
            CLAIM_OCEAN: self._knows[CLAIM_OCEAN][owners],
            CLAIM_OCEAN_LIMITED: afloat & self._knows[CLAIM_OCEAN_LIMITED][owners],
        }
