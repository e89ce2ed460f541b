"""A map of which nothing is known yet but its shape and rules."""

from dataclasses import replace

import numpy as np

from marchland.grid.grid import Grid
from marchland.rules.ruleset import UNKNOWN_TERRAIN, Ruleset
from marchland.world.world import World


def unknown_world(grid: Grid, ruleset: Ruleset) -> World:
    """Its history is `continue`, so that borders show as soon as they are painted."""
    terrains = (*ruleset.terrains, UNKNOWN_TERRAIN)
    world = World.of_terrain(grid, ruleset, np.full(grid.size, len(ruleset.terrains), np.uint8))
    return replace(
        world, terrains=terrains, stored=replace(world.stored, terrains=terrains), history="continue"
    )
