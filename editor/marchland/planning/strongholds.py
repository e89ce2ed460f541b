"""How firmly each tile is held: by what strength, against what rival, and whether for good."""

from functools import cached_property

import numpy as np

from marchland.arrays import Bools, Ints
from marchland.borders.board import FREE, PAIRS_PER_BATCH, strength
from marchland.borders.claimable import Claimable
from marchland.borders.distances import Ruler
from marchland.borders.knowledge import Knowledge
from marchland.borders.sources import sources_of
from marchland.grid.discs import discs
from marchland.world.benefits import border_bias
from marchland.world.pieces import NOBODY
from marchland.world.world import Claims, World


class Holds:
    """Arrays in tile order."""

    def __init__(self, world: World, claims: Claims) -> None:
        self._world, self._claims = world, claims
        self._sources = sources = sources_of(world)
        self._ruler = Ruler(world.grid, border_bias(world))
        # The spare last element answers for a tile without a source.
        place = np.full(world.grid.size + 1, -1, np.int32)
        place[sources.tile] = np.arange(len(sources))
        self._backed = np.flatnonzero(place[claims.source] >= 0)
        self._holders = sources[place[claims.source[self._backed]]]

    @cached_property
    def strength(self) -> Ints:
        """The holder's. UNBEATABLE on its own tile, 0 where it is gone, and FREE on an unclaimed tile."""
        found = np.where(self._claims.owner == NOBODY, FREE, 0).astype(np.int32)
        found[self._backed] = strength(
            self._holders.full_strength, self._ruler.strength_sq(self._holders, self._backed)
        )
        return found

    @cached_property
    def permanent(self) -> Bools:
        """In the holder's permanent ring, or under the holder itself."""
        found = np.zeros(self._world.grid.size, np.bool_)
        distance_sq = self._world.grid.distance_sq(self._holders.tile, self._backed)
        found[self._backed] = distance_sq <= np.maximum(self._holders.permanent_sq, 0)
        return found

    @cached_property
    def rival_strength(self) -> Ints:
        """That of the strongest source of another player which only the holder keeps out, or FREE."""
        world, sources, ruler = self._world, self._sources, self._ruler
        best = np.full(world.grid.size, FREE, np.int32)
        if not len(sources):
            return best
        holder = np.append(self._claims.owner, NOBODY)
        holder[sources.tile] = NOBODY
        claimable = Claimable(world)
        knowledge = None if world.setting("borders") == "EXPAND" else Knowledge.after_edits(world)
        furthest_sq = ruler.furthest_sq(sources)
        table = discs(world.grid, int(furthest_sq.max()))
        sizes = table.sizes(sources.tile, furthest_sq)
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // (4 * PAIRS_PER_BATCH))) + 1
        for start, stop in zip([0, *cuts], [*cuts, len(sources)], strict=True):
            tiles, _ = table.rings(sources.tile[start:stop], sizes[start:stop])
            which = np.repeat(np.arange(start, stop), sizes[start:stop] - 1)
            foreign = (holder[tiles] != NOBODY) & (holder[tiles] != sources.owner[which])
            tiles, rivals = tiles[foreign], sources[which[foreign]]
            able = ruler.reach_sq(rivals, tiles) <= rivals.radius_sq
            able &= claimable(tiles, rivals.tile, rivals.owner, world.grid.distance_sq(tiles, rivals.tile))
            if knowledge:
                able &= knowledge.knows(rivals.owner, tiles)
            power = strength(rivals.full_strength, ruler.strength_sq(rivals, tiles))
            np.maximum.at(best, tiles[able], power[able].astype(np.int32))
        return best
