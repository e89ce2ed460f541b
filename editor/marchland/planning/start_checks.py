"""Checks that the start positions give every player a game."""

from collections.abc import Iterator

import numpy as np

from marchland.arrays import Ints
from marchland.edits.tiles import counted
from marchland.generate.sites import SEA_REACH, landmass_area, near_sea, site_worth
from marchland.planning.crowding import crowded_pairs
from marchland.planning.destination import Destination
from marchland.planning.problem import Problem, Severity
from marchland.world.world import World

LEAST_START_STEPS = 4
"""Any nearer, and two capitals want much the same tiles."""
POOR_SHARE = 0.6
LEAST_WORTH = 1.5
LEAST_ISLAND = 8


def _about(world: World, tile: int, kind: str, remark: str, severity: Severity = "warning") -> Problem:
    start, (x, y) = world.starts[tile], world.grid.position(tile)
    whose = f"{start.nations[0]} start" if len(start.nations) == 1 and not start.exclude else "start"
    return Problem(severity, kind, f"The {whose} at {x}, {y} {remark}.", (x, y))


def _starts(world: World, destination: Destination) -> Iterator[Problem]:
    on_land = []
    for tile in sorted(world.starts):
        if world.grid.position(tile) in destination.spent_starts:
            continue
        terrain = world.terrain_at(tile)
        if not terrain.water:
            on_land.append(tile)
        elif "NoCities" in terrain.flags:
            yield _about(world, tile, "start_on_water", f"lies on {terrain.name}", "error")
    if on_land:
        tiles = np.array(on_land)
        yield from _crowded(world, tiles)
        yield from _landlocked(world, tiles)
        yield from _poor(world, tiles)


def _crowded(world: World, tiles: Ints) -> Iterator[Problem]:
    for tile, other, steps in crowded_pairs(world.grid, tiles, max(LEAST_START_STEPS, world.city_distance)):
        # A real-world map offers many small nations their homelands, of which a game takes a few.
        if steps >= world.city_distance and world.starts[tile].nations and world.starts[other].nations:
            continue
        x, y = world.grid.position(other)
        yield _about(
            world, tile, "start_crowded", f"is only {counted(steps, 'step')} from the one at {x}, {y}"
        )


def _landlocked(world: World, tiles: Ints) -> Iterator[Problem]:
    coastal = near_sea(world, tiles)
    # Where nobody has the sea, nobody is the worse for it.
    for tile in tiles[~coastal & coastal.any()].tolist():
        yield _about(world, tile, "start_landlocked", f"is landlocked, with no sea within {SEA_REACH} tiles")


def _poor(world: World, tiles: Ints) -> Iterator[Problem]:
    worths, areas = site_worth(world, tiles), landmass_area(world, tiles)
    usual, usual_area = float(np.median(worths)), float(np.median(areas))
    for tile, worth, area in zip(tiles.tolist(), worths.tolist(), areas.tolist(), strict=True):
        if area < min(LEAST_ISLAND, usual_area / 2):
            yield _about(world, tile, "start_poor", f"is on an island of only {counted(area, 'tile')}")
        elif worth < POOR_SHARE * usual:
            yield _about(
                world, tile, "start_poor", f"is poor, with {worth / usual:.0%} of a usual start's yield"
            )
        elif worth < LEAST_WORTH:
            yield _about(world, tile, "start_poor", "is poor: the tiles round it yield next to nothing")


CHECKS = (_starts,)
