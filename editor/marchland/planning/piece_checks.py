"""Checks of the players, their cities and their units."""

from collections.abc import Iterator

import numpy as np

from marchland.planning.crowding import crowded_pairs
from marchland.planning.destination import Destination
from marchland.planning.problem import Problem, grouped, repeats
from marchland.wording import counted
from marchland.world.pieces import Unit
from marchland.world.world import World

_WAYS = ("road", "river", "base")


def _players(world: World, _destination: Destination) -> Iterator[Problem]:
    players = world.players.values()
    for alike in repeats(players, lambda player: player.name.casefold()):
        yield Problem("error", "duplicate_player_name", f"{len(alike)} players are called {alike[0].name}.")
    for alike in repeats(
        (each for each in players if not each.barbarian), lambda each: each.nation.casefold()
    ):
        yield Problem("error", "duplicate_nation", f"{len(alike)} players have the nation {alike[0].nation}.")
    owners = {city.owner for city in world.cities.values()} | {unit.owner for unit in world.units.values()}
    for player in players:
        if player.alive and not player.barbarian and player.number not in owners:
            message = f"{player.name} ({player.nation}) has no city or unit, and will die in the first turn."
            yield Problem("warning", "empty_player", message)


def _alliances(world: World, _destination: Destination) -> Iterator[Problem]:
    for player in world.players.values():
        for number in (number for number, state in player.relations.items() if state == "Alliance"):
            other = world.players.get(number)
            if other and player.alive and other.alive and not other.allied_with(player):
                message = f"{player.name} is allied with {other.name}, who is not allied in return."
                yield Problem("error", "one_sided_alliance", message)


def _cities(world: World, _destination: Destination) -> Iterator[Problem]:
    grid, cities = world.grid, world.cities
    tiles = np.fromiter(cities, np.intp, len(cities))
    forbidden = np.array(["NoCities" in terrain.flags for terrain in world.terrains])
    for tile in tiles[forbidden[world.terrain[tiles]]].tolist():
        terrain = world.terrain_at(tile)
        message = f"{cities[tile].name} stands on {terrain.name}, where the game allows no city."
        if terrain.water:
            yield Problem("error", "city_on_water", message, grid.position(tile))
        else:
            yield Problem("warning", "city_on_bad_terrain", message, grid.position(tile))
    for tile, other, steps in crowded_pairs(grid, tiles, world.city_distance):
        message = (
            f"{cities[tile].name} is {counted(steps, 'step')} from {cities[other].name}; "
            f"citymindist is {world.city_distance}."
        )
        yield Problem("warning", "cities_too_close", message, grid.position(tile))
    for alike in repeats(cities.values(), lambda city: city.name.casefold()):
        message = f"{len(alike)} cities are called {alike[0].name}."
        yield Problem("warning", "duplicate_city_name", message, grid.position(alike[-1].tile))


def _stranded_units(world: World, destination: Destination) -> Iterator[Problem]:
    ruleset = destination.ruleset
    if ruleset is None:
        return
    placed = {name.casefold() for terrain in world.terrains for name in terrain.native_to}
    classes = {kind.name.casefold(): kind.unit_class.casefold() for kind in ruleset.unit_types}
    natives = [{name.casefold() for name in terrain.native_to} for terrain in world.terrains]

    def at_home(unit: Unit) -> bool:
        unit_class = classes.get(unit.kind.casefold())
        return unit_class not in placed or unit_class in natives[int(world.terrain[unit.tile])]

    for stack in grouped(world.units.values(), lambda unit: unit.tile):
        tile = stack[0].tile
        # A city, a carrier or a way of some kind may each let a unit be where its terrain does not.
        if tile in world.cities or any(map(at_home, stack)):
            continue
        water = world.terrain_at(tile).water
        ways = [extra.kind for extra in world.extras_at(tile) if extra.kind in _WAYS]
        if ways and not (water and ways == ["base"]):
            continue
        message = (
            f"The {world.nation_of(stack[0].owner)} {stack[0].kind} cannot be on "
            f"{world.terrain_at(tile).name}; the server will move or destroy the unit."
        )
        yield Problem("error", "stranded_unit", message, world.grid.position(tile))


CHECKS = _players, _alliances, _cities, _stranded_units
