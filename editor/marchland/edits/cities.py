"""Placing, moving, resizing, handing over and removing cities."""

from dataclasses import dataclass, replace
from itertools import count

from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.errors import MarchlandError
from marchland.grid.discs import disc
from marchland.grid.grid import Position
from marchland.limits import MAX_CITY_SIZE, checked_name
from marchland.world.pieces import City
from marchland.world.world import World


def city_at(world: World, at: Position) -> City:
    city = world.cities.get(world.grid.tile(at))
    if city is None:
        raise MarchlandError(f"there is no city at {at[0]}, {at[1]}")
    return city


def put_city(draft: Draft, tile: int, city: City | None) -> None:
    """Any change that can move a border goes through here."""
    before = draft.world.site(tile)
    if city is None:
        del draft.cities[tile]
    else:
        draft.cities[tile] = city
    draft.record(tile, before)


def placement_faults(world: World, tile: int) -> list[str]:
    """The game's rules that a city on this tile breaks. The author may break them."""
    faults = []
    terrain = world.terrain_at(tile)
    if "NoCities" in terrain.flags:
        faults.append(f"stands on {terrain.name}, where the game allows no city")
    reach = world.city_distance - 1
    near = [other for other in disc(world.grid, tile, 2 * reach**2).tolist()[1:] if other in world.cities]
    crowding = next((other for other in near if world.grid.steps(tile, other) <= reach), None)
    if crowding is not None:
        faults.append(
            f"is closer to {world.cities[crowding].name} than citymindist ({world.city_distance}) allows"
        )
    return faults


def fresh_city_name(world: World, player: int) -> str:
    """The next of the nation's own names that no city bears."""
    nation = world.ruleset.nation(world.player(player).nation)
    taken = {city.name for city in world.cities.values()} if nation.cities else set()
    numbered = (f"{nation.name} Town {number - 100}" for number in count(world.last_id + 1))
    return next((name for name in nation.cities if name not in taken), None) or next(numbered)


def _checked_size(size: int) -> int:
    if not 1 <= size <= MAX_CITY_SIZE:
        raise MarchlandError(f"a city's size must be from 1 to {MAX_CITY_SIZE}, not {size}")
    return size


def _found(draft: Draft, city: City) -> None:
    x, y = draft.world.grid.position(city.tile)
    if city.tile in draft.world.cities:
        raise MarchlandError(f"{draft.world.cities[city.tile].name} already stands at {x}, {y}")
    put_city(draft, city.tile, city)
    for fault in placement_faults(draft.world, city.tile):
        draft.warn(f"{city.name} at {x}, {y} {fault}")


def _orphan_units(draft: Draft, city: City) -> None:
    for unit in [unit for unit in draft.world.units.values() if unit.home_city == city.id]:
        draft.units[unit.id] = replace(unit, home_city=0)


@dataclass(frozen=True)
class AddCity(Edit, op="add_city"):
    at: Position
    player: int
    name: str = ""
    size: int = 1

    def apply(self, draft: Draft) -> None:
        world = draft.world
        owner = world.player(self.player)
        name = checked_name(self.name, "the city's name") or fresh_city_name(world, self.player)
        if not owner.alive:
            draft.players[owner.number] = replace(owner, alive=True)
        size = _checked_size(self.size)
        _found(draft, City(draft.new_id(), world.grid.tile(self.at), owner.number, name, size, world.turn))


@dataclass(frozen=True)
class ResizeCity(Edit, op="resize_city"):
    at: Position
    size: int

    def apply(self, draft: Draft) -> None:
        city = city_at(draft.world, self.at)
        if self.size != city.size:
            put_city(draft, city.tile, replace(city, size=_checked_size(self.size), refit=True))


@dataclass(frozen=True)
class GiveCity(Edit, op="give_city"):
    at: Position
    player: int

    def apply(self, draft: Draft) -> None:
        city = city_at(draft.world, self.at)
        owner = draft.world.player(self.player)
        if owner.number != city.owner:
            draft.players[owner.number] = replace(owner, alive=True)
            put_city(draft, city.tile, replace(city, owner=owner.number))
            _orphan_units(draft, city)


@dataclass(frozen=True)
class MoveCity(Edit, op="move_city"):
    at: Position
    to: Position

    def apply(self, draft: Draft) -> None:
        city = city_at(draft.world, self.at)
        if self.to != self.at:
            put_city(draft, city.tile, None)
            _found(draft, replace(city, tile=draft.world.grid.tile(self.to)))


@dataclass(frozen=True)
class RenameCity(Edit, op="rename_city"):
    at: Position
    name: str

    def apply(self, draft: Draft) -> None:
        city = city_at(draft.world, self.at)
        if not self.name.strip():
            raise MarchlandError("a city needs a name")
        draft.cities[city.tile] = replace(city, name=checked_name(self.name, "the city's name"))


@dataclass(frozen=True)
class RemoveCity(Edit, op="remove_city"):
    at: Position

    def apply(self, draft: Draft) -> None:
        city = city_at(draft.world, self.at)
        put_city(draft, city.tile, None)
        _orphan_units(draft, city)
