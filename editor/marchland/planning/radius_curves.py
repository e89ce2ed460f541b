"""How far one city would reach at each size, all else staying as it is."""

from dataclasses import dataclass, replace

import numpy as np

from marchland.arrays import Ints
from marchland.grid.discs import disc_areas
from marchland.limits import MAX_CITY_SIZE
from marchland.rules.effects import bonus
from marchland.rules.settings import MAX_COUNTED_SIZE, MAX_WORK_RADIUS_SQ
from marchland.world.facts import Facts
from marchland.world.pieces import City
from marchland.world.world import World

_BEYOND = 4
"""Sizes shown past the last at which anything happens."""


@dataclass(frozen=True, eq=False)
class RadiusCurves:
    """Squared radii, an element to a size."""

    size: Ints
    border_sq: Ints
    permanent_sq: Ints
    work_sq: Ints


def radius_curves(world: World, city: City) -> RadiusCurves:
    effects, number = world.rules.radius_effects, world.rules.number
    steps = (int(each.name) for effect in effects for each in effect.requirements if each.kind == "minsize")
    sizes = np.arange(1, min(max(MAX_COUNTED_SIZE, city.size, *steps) + _BEYOND, MAX_CITY_SIZE) + 1)
    added = [bonus(effects, Facts.of_city(world, replace(city, size=size))) for size in sizes.tolist()]
    initial = number("init_city_radius_sq")
    work = np.clip(initial + np.array(added), 1, MAX_WORK_RADIUS_SQ)
    # As on the server, the old number stays while the new one covers the same tiles.
    old = min(city.work_radius_sq, MAX_WORK_RADIUS_SQ) if city.work_radius_sq > 0 else initial
    areas = disc_areas(world.grid, MAX_WORK_RADIUS_SQ)
    work = np.where(areas[work] == areas[old], old, work)
    return RadiusCurves(
        sizes,
        number("radius_sq_city") + np.minimum(sizes, MAX_COUNTED_SIZE) * number("size_effect"),
        np.maximum(work + number("radius_sq_city_permanent"), 0),
        work,
    )
