"""What labels give their owners in `structural` mode, summed by player and tile."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from marchland.arrays import Bools, Ints
from marchland.grid.areas import Area, Areas
from marchland.grid.bias import Bias
from marchland.grid.shapes import distinct, on_map
from marchland.limits import MAX_PLAYERS
from marchland.memo import remember
from marchland.rules.naming import LAYERS, NAMING_SETTINGS, NO_LIMIT, Benefit, Layer
from marchland.rules.ruleset import Scalar
from marchland.world.gazetteer import city_name, names_touching
from marchland.world.names import CITY, Name
from marchland.world.pieces import NOBODY, City, Player
from marchland.world.topography import Topography, topography
from marchland.world.world import World

_UNCAPPED = 10_000


def _value(naming: Mapping[str, Scalar], key: str) -> int:
    value = naming.get(key, NAMING_SETTINGS[key].default)
    return _UNCAPPED if value == NO_LIMIT else int(value)


def benefit_of(world: World, layer: Layer, benefit: Benefit) -> int:
    return _value(world.naming, f"label.{layer}.{benefit}") if world.toponymy == "structural" else 0


def _with_shores(land: Topography, tiles: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """Pairs of a tile and a label, and those of the land next to their water, each once."""
    wet = np.flatnonzero(land.water[tiles])
    if not len(wet):
        return tiles, labels
    around = land.grid.neighbours(tiles[wet])
    which, side = np.nonzero(~land.water[around] & (around >= 0))
    tiles, labels = np.append(tiles, around[which, side]), np.append(labels, labels[wet[which]])
    pairs = distinct(tiles.astype(np.int64) << 32 | labels)
    return pairs >> 32, pairs & 0xFFFFFFFF


def covered_tiles(world: World, area: Area) -> Ints:
    """A label's tiles and the shore of its water, ascending."""
    return _with_shores(topography(world), area.tiles, np.zeros(len(area), np.intp))[0]


def covering(world: World, tile: int) -> list[Name]:
    """The owned labels that cover a tile, cities' names among them."""
    water = topography(world).water
    around = on_map(world.grid.neighbours(tile))
    tiles = distinct(np.append(around[water[around] & ~water[tile]], tile))
    own = (city_name(world, world.cities[each]) for each in tiles.tolist() if each in world.cities)
    names = (*names_touching(world, tiles), *(name for name in own if name.id < 0))
    return [name for name in names if name.player != NOBODY]


@dataclass(frozen=True, eq=False)
class Sums:
    """One benefit before any cap, for each tile and player that have some."""

    keys: Ints
    """As `Bias.keys`."""
    values: Ints

    @classmethod
    def of(cls, keys: Ints, values: Ints) -> "Sums":
        order = np.argsort(keys)
        keys = keys[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        return cls(keys[firsts], np.add.reduceat(values[order], firsts))

    def at(self, keys: Ints) -> Ints:
        """`keys` is ascending and holds all of its own."""
        found = np.zeros(len(keys), np.intp)
        found[keys.searchsorted(self.keys)] = self.values
        return found


class Benefits:
    def __init__(
        self,
        land: Topography,
        names: Mapping[int, Name],
        cities: Mapping[int, City],
        naming: Mapping[str, Scalar],
        players: Mapping[int, Player],
    ) -> None:
        self._land, self._cities, self._naming, self._players = land, cities, naming, players
        self._owned = [name for name in names.values() if name.player != NOBODY]
        self._listed_cities = [name.area.first for name in names.values() if name.kind == CITY]

    def _sums(self, benefit: Benefit, *, inland_cities: bool = True) -> Sums:
        worth = {layer: _value(self._naming, f"label.{layer}.{benefit}") for layer in LAYERS}
        names = [name for name in self._owned if worth[name.layer]]
        tiles, labels = Areas([name.area for name in names]).pairs()
        towns = np.fromiter(self._cities if worth["place"] else (), np.intp)
        towns = towns if inland_cities else towns[self._land.water[towns]]
        towns = towns[~np.isin(towns, self._listed_cities)] if len(towns) else towns
        owners = [name.player for name in names] + [self._cities[tile].owner for tile in towns.tolist()]
        values = [worth[name.layer] for name in names] + [worth["place"]] * len(towns)
        tiles, labels = _with_shores(
            self._land, np.append(tiles, towns), np.append(labels, np.arange(len(names), len(owners)))
        )
        return Sums.of(
            tiles * MAX_PLAYERS + np.array(owners, np.intp)[labels], np.array(values, np.intp)[labels]
        )

    def capped(self, benefit: Benefit) -> Bias:
        """Each player's own sum, within its cap."""
        sums = self._sums(benefit)
        cap = _value(self._naming, "label.bribe_cap" if benefit == "bribe" else "label.cap")
        return Bias.of(np.zeros(self._land.grid.size, np.int8), sums.keys, np.minimum(sums.values, cap))

    @cached_property
    def vision(self) -> Bias:
        return self.capped("vision")

    @cached_property
    def bribe(self) -> Bias:
        return self.capped("bribe")

    @cached_property
    def borders(self) -> Bias | None:
        """Territory less rivals' denial. A city on land covers only its own tile, which no rival can take."""
        territory = self._sums("territory", inland_cities=False)
        denial = self._sums("denial", inland_cities=False)
        cap = _value(self._naming, "label.cap")
        if not (cap and len(territory.keys) + len(denial.keys)):
            return None
        denied_tiles, deniers = np.divmod(denial.keys, MAX_PLAYERS)
        denied = np.zeros(self._land.grid.size, np.int16)
        np.add.at(denied, denied_tiles, denial.values.astype(np.int16))
        entry, friend = np.nonzero(_friendships(self._players)[deniers])
        spared = Sums.of(denied_tiles[entry] * MAX_PLAYERS + friend, denial.values[entry])
        keys = distinct(np.append(territory.keys, spared.keys))
        against = denied[keys // MAX_PLAYERS] - spared.at(keys)
        steps = np.minimum(territory.at(keys), cap) - np.minimum(against, cap)
        return Bias.of(-np.minimum(denied, cap), keys, steps)


@remember()
def _friendships(players: Mapping[int, Player]) -> Bools:
    """By a label's owner, the players whom it does not deny."""
    table = np.zeros((max(players, default=0) + 1,) * 2, np.bool_)
    for number, player in players.items():
        table[[other for other in players if player.allied_with(players[other])], number] = True
    return table


@remember(8)
def _benefits(*parts: Any) -> Benefits:
    return Benefits(*parts)


def benefits(world: World) -> Benefits | None:
    """None in the modes where names have no function."""
    if world.toponymy != "structural":
        return None
    return _benefits(topography(world), world.names, world.cities, world.naming, world.players)


def border_bias(world: World) -> Bias | None:
    found = benefits(world)
    return found.borders if found else None
