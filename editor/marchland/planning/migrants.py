"""How far cities draw citizens."""

import numpy as np

from marchland.arrays import Bools
from marchland.borders.sources import sources_of
from marchland.economy.migration import migration_range
from marchland.grid.coverage import within_steps
from marchland.world.world import World


def migration_areas(world: World, player: int) -> tuple[Bools, Bools]:
    """Per tile: within range of one of the nation's cities, and of another's."""
    sources = sources_of(world)
    cities = sources[sources.work_sq >= 0]
    # The range goes by the work radius, so one city speaks for all that share it.
    _, firsts, kinds = np.unique(cities.work_sq, return_index=True, return_inverse=True)
    ranges = np.array(
        [migration_range(world, world.cities[tile]) for tile in cities.tile[firsts].tolist()], np.intp
    )
    ours, theirs = (
        within_steps(world.grid, cities.tile[whose], ranges[kinds[whose]])
        for whose in (cities.owner == player, cities.owner != player)
    )
    return ours, theirs
