"""Every city's food, kept up from turn to turn of a forecast."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from marchland.arrays import Ints
from marchland.economy.growth import food_stock, next_turn
from marchland.economy.labour import Labour, labour
from marchland.economy.output import account
from marchland.economy.upkeep import unit_upkeep
from marchland.world.pieces import NOBODY, City, CityState
from marchland.world.world import World


@dataclass
class _Granary:
    city: City
    """With its citizens placed, so that no neighbour counts on the same tiles."""
    area: Ints
    surplus: int
    stock: int


class Granaries:
    """Citizens stay on their tiles until their city changes size, or its work area changes hands."""

    def __init__(self, world: World, check: Callable[[], None]) -> None:
        """`check` is called between cities, and may raise to give up."""
        self._check = check
        self._by_tile: dict[int, _Granary] = {}
        self._owner: Ints = np.full(world.grid.size, NOBODY)
        self._unknown = world.unknown

    @property
    def blind(self) -> int:
        """How many cities have unknown tiles in their work areas."""
        return sum(bool(self._unknown[each.area].any()) for each in self._by_tile.values())

    def after_a_turn(self, world: World) -> dict[int, int]:
        """By tile, the new size of each city that grows or starves within the world's stored claims."""
        self._place_citizens(world)
        sizes = {}
        for tile, granary in self._by_tile.items():
            size, granary.stock = next_turn(world, granary.city, granary.stock, granary.surplus)
            if size != granary.city.size:
                sizes[tile] = size
        return sizes

    def _place_citizens(self, world: World) -> None:
        owner = world.stored.claims.owner
        changed = owner != self._owner
        changed[list(world.cities.keys() - self._by_tile.keys())] = True
        self._owner = owner
        placed = {}
        stale = []
        for tile, city in world.cities.items():
            old = self._by_tile.get(tile)
            placed[tile] = replace(city, saved=old.city.saved) if old else city
            if old is None or old.city.size != city.size or changed[old.area].any():
                stale.append(tile)
        current, taken_since = replace(world, cities=dict(placed)), set[int]()
        for tile in stale:
            self._check()
            city = placed[tile]
            work, surplus = self._at_work(current, city)
            # Making a world anew costs by the number of its cities, so only a clash of neighbours does.
            if taken_since.intersection(work.tiles[work.worked].tolist()):
                current, taken_since = replace(world, cities=dict(placed)), set()
                work, surplus = self._at_work(current, city)
            worked = work.tiles[work.worked].tolist()[1:]
            if not work.as_saved:
                placed[tile] = replace(
                    city, saved=CityState(tile, city.size, 0, tuple(worked), work.specialists)
                )
                taken_since.update(worked)
            stock = self._by_tile[tile].stock if tile in self._by_tile else food_stock(city)
            self._by_tile[tile] = _Granary(placed[tile], work.tiles, surplus, stock)

    def _at_work(self, world: World, city: City) -> tuple[Labour, int]:
        """With its surplus. A city starves only if nothing else will do."""
        work = labour(world, city, self._owner)
        surplus = account(world, city, work, "food").surplus
        if surplus >= 0:
            return work, surplus
        if work.as_saved:
            return self._at_work(world, replace(city, saved=None))
        if self._unknown[work.tiles].any():
            # The tiles that are not known may well feed it.
            return work, 0
        # A famine takes the units that eat before it takes a citizen.
        return work, min(surplus + unit_upkeep(world, city, "food"), 0)
