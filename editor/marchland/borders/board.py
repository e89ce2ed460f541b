"""Claims in the making: sources arrive, claim and leave."""

import numpy as np

from marchland.arrays import Bools, Ints, frozen
from marchland.borders.claimable import Claimable
from marchland.borders.distances import Ruler, for_strength, steps_towards
from marchland.borders.knowledge import Knowledge
from marchland.borders.sources import NO_RING, Sources
from marchland.grid.bias import Bias, shortened
from marchland.grid.discs import Discs, disc, discs
from marchland.grid.grid import NOWHERE
from marchland.world.pieces import NOBODY
from marchland.world.world import Claims, World

UNBEATABLE = 2**31 - 1
FREE = -1
# Small enough that later batches are mostly filtered out by the bars that earlier ones raised.
PAIRS_PER_BATCH = 65_000


def strength(full_strength: Ints, distance_sq: Ints) -> Ints:
    """As the server's tile_border_strength."""
    return np.where(distance_sq > 0, full_strength * full_strength // np.maximum(distance_sq, 1), UNBEATABLE)


class Board:
    def __init__(
        self, world: World, claims: Claims, sources: Sources, knowledge: Knowledge, bias: Bias | None
    ) -> None:
        self._grid, self._bias, self._ruler = world.grid, bias, Ruler(world.grid, bias)
        self._claimable = Claimable(world)
        self._knowledge = None if world.setting("borders") == "EXPAND" else knowledge
        self._owner, self._source = claims.owner.copy(), claims.source.copy()
        # These four go by a source's tile. One that is gone keeps no strength and no ring.
        self._stands = np.zeros(self._grid.size, np.bool_)
        self._full_strength = np.zeros(self._grid.size, np.int32)
        self._permanent_sq = np.full(self._grid.size, NO_RING, np.int32)
        self._source_owner = np.zeros(self._grid.size, np.int16)
        self.place(sources)

    def claims(self) -> Claims:
        return Claims(frozen(self._owner), frozen(self._source))

    def place(self, sources: Sources) -> None:
        self._stands[sources.tile] = True
        self._full_strength[sources.tile] = sources.full_strength
        self._permanent_sq[sources.tile] = sources.permanent_sq
        self._source_owner[sources.tile] = sources.owner

    def take_own_tiles(self, sources: Sources) -> None:
        self._owner[sources.tile], self._source[sources.tile] = sources.owner, sources.tile

    def free(self, tiles: Ints) -> None:
        self._owner[tiles], self._source[tiles] = NOBODY, NOWHERE

    def give_up(self, old: Sources, new: Sources | None) -> None:
        """Free what a source holds within its radius, but for what it still reaches as `new`."""
        tile = int(old.tile[0])
        tiles = disc(self._grid, tile, int(self._ruler.furthest_sq(old)[0]))
        tiles = tiles[self._source[tiles] == tile]
        if self._bias:
            nearest_sq = np.minimum(self._ruler.reach_sq(old, tiles), self._grid.reach_sq(tile, tiles))
            tiles = tiles[nearest_sq <= old.radius_sq]
        self.free(tiles if new is None else tiles[self._ruler.reach_sq(new, tiles) > new.radius_sq])

    def remove(self, tile: int) -> None:
        self._stands[tile], self._full_strength[tile], self._permanent_sq[tile] = False, 0, NO_RING

    def claim_alone(self, source: Sources) -> None:
        """One source claims, at a cost that goes by its disc and not by the map."""
        self._claim_own_tiles(source)
        tile = int(source.tile[0])
        tiles = disc(self._grid, tile, int(self._ruler.furthest_sq(source)[0]))
        if self._bias:
            tiles = tiles[self._ruler.reach_sq(source, tiles) <= source.radius_sq]
        tiles = tiles[
            strength(source.full_strength, self._ruler.strength_sq(source, tiles)) > self.bars(tiles)
        ]
        distance_sq = self._grid.distance_sq(tiles, tile)
        won = tiles[self._allowed(tiles, source, np.zeros(len(tiles), np.intp), distance_sq)]
        self._owner[won], self._source[won] = source.owner[0], tile

    def claim(self, sources: Sources) -> None:
        """Every source claims, in the order given."""
        if not len(sources):
            return
        self._claim_own_tiles(sources)
        # The spare last element stands for all that is off the map.
        bars = np.full(self._grid.size + 1, FREE, np.int32)
        held = np.flatnonzero(self._source >= 0)
        bars[held] = self.bars(held)
        bars[sources.tile] = bars[-1] = UNBEATABLE
        furthest_sq = self._ruler.furthest_sq(sources)
        table = discs(self._grid, int(furthest_sq.max()))
        sizes = table.sizes(sources.tile, furthest_sq)
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // PAIRS_PER_BATCH)) + 1
        for start, stop in zip([0, *cuts], [*cuts, len(sources)], strict=True):
            self._claim_batch(sources[start:stop], sizes[start:stop], table, bars)

    def _claim_own_tiles(self, sources: Sources) -> None:
        lacking = sources[self._source[sources.tile] != sources.tile]
        if self._knowledge:
            lacking = lacking[self._knowledge.knows(lacking.owner, lacking.tile)]
        self.take_own_tiles(lacking)

    def bars(self, tiles: Ints) -> Ints:
        """The strength that a newcomer has to beat on each tile."""
        holders = self._source[tiles].astype(np.intp)
        inward = self._grid.distance_sq(tiles, holders)
        wraps = self._grid.wrap_x or self._grid.wrap_y
        outward = self._grid.distance_sq(holders, tiles) if wraps and self._grid.staggered else inward
        permanent = outward <= self._permanent_sq[holders]
        if self._bias:
            named = np.flatnonzero(self._bias.touched.take(tiles) & ~permanent)
            steps = self._bias.steps(self._source_owner[holders[named]], tiles[named])
            inward[named] = for_strength(inward[named], steps)
        bars = strength(self._full_strength[holders], inward)
        bars[permanent] = UNBEATABLE
        bars[holders == NOWHERE] = FREE
        bars[self._stands[tiles]] = UNBEATABLE
        return bars

    def _allowed(self, tiles: Ints, sources: Sources, which: Ints, distance_sq: Ints) -> Bools:
        owners = sources.owner.take(which)
        allowed = self._claimable(tiles, sources.tile.take(which), owners, distance_sq)
        return allowed & self._knowledge.knows(owners, tiles) if self._knowledge else allowed

    def _claim_batch(self, sources: Sources, sizes: Ints, table: Discs, bars: Ints) -> None:
        """A tile's fate depends only on the ordered list of the sources that reach it."""
        tiles, offsets = table.rings(sources.tile, sizes)
        which = np.repeat(np.arange(len(sources)), sizes - 1)
        if self._bias:
            # Few pairs could beat the bar even if brought as near as any tile comes.
            least_sq = for_strength(table.inward_sq, self._bias.most.max())
            hopeful = np.flatnonzero(
                (sources.full_strength**2).take(which) > bars.take(tiles) * least_sq.take(offsets)
            )
            tiles, offsets, which = tiles.take(hopeful), offsets.take(hopeful), which.take(hopeful)
        distance_sq = table.inward_sq.take(offsets)
        if self._bias:
            power = _biased_power(self._bias, sources, which, tiles, table, offsets)
        else:
            power = (sources.full_strength**2).take(which) // distance_sq
        pairs = np.flatnonzero(power > bars.take(tiles))
        pairs = pairs[self._allowed(tiles.take(pairs), sources, which.take(pairs), distance_sq.take(pairs))]
        if not len(pairs):
            return
        # By tile, then by claiming order; each strict record of strength takes the tile in turn.
        pairs = np.sort(tiles.take(pairs) << 32 | pairs) & 0xFFFFFFFF
        record = np.maximum.accumulate(tiles.take(pairs) << 32 | power.take(pairs))
        pairs = pairs[_starts_run(record)]
        tiles, which = tiles.take(pairs), which.take(pairs)
        permanent = table.outward_sq.take(offsets.take(pairs)) <= sources.permanent_sq.take(which)
        # The first record that is permanent keeps the tile; failing that, the last.
        ends = np.flatnonzero(permanent | _starts_run(tiles[::-1])[::-1])
        winners = ends[_starts_run(tiles.take(ends))]
        won, which = tiles.take(winners), which.take(winners)
        self._owner[won], self._source[won] = sources.owner.take(which), sources.tile.take(which)
        bars[won] = np.where(permanent.take(winners), UNBEATABLE, power.take(pairs.take(winners)))


def _biased_power(
    bias: Bias, sources: Sources, which: Ints, tiles: Ints, table: Discs, offsets: Ints
) -> Ints:
    """Discs are as wide as the bias could make them, so a pair out of reach gets no strength at all."""
    safe = table.outward_sq.take(offsets) <= sources.permanent_sq.take(which)
    steps = steps_towards(bias, sources.owner.take(which), tiles, safe)
    counted_sq = shortened(table.length_sq.take(offsets), steps)
    reaches = counted_sq <= sources.radius_sq.take(which)
    if not np.array_equal(table.length_sq, table.inward_sq):
        counted_sq = shortened(table.inward_sq.take(offsets), steps)
    return np.where(reaches, (sources.full_strength**2).take(which) // np.maximum(counted_sq, 1), FREE)


def _starts_run(values: Ints) -> Bools:
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts
