"""Where a nation's military units cause no unhappiness at home."""

import numpy as np

from marchland.arrays import Bools
from marchland.grid.coverage import within_steps
from marchland.world.world import Claims, World


def calm_tiles(world: World, claims: Claims, player: int) -> dict[str, Bools]:
    """Under each value of `happyborders`. Each holds all the tiles of the one before."""
    nation = world.player(player)
    friends = [number for number, other in world.players.items() if nation.allied_with(other)]
    cities = [tile for tile, city in world.cities.items() if city.owner in friends]
    always = np.zeros(world.grid.size, np.bool_)
    always[cities] = True
    for extra in world.ruleset.extras:
        if extra.calm_steps >= 0:
            always |= world.has_extra(extra.name) & within_steps(world.grid, cities, extra.calm_steps)
    national = always | (claims.owner == player)
    return {"DISABLED": always, "NATIONAL": national, "ALLIED": national | np.isin(claims.owner, friends)}
