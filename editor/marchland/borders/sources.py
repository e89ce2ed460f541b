"""Cities and bases as the engine sees them: a reach, a strength and a safe ring."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np

from marchland.arrays import Bools, Bytes, Ints, read_flag
from marchland.grid.discs import disc_areas
from marchland.memo import remember
from marchland.rules.effects import (
    BORDER_STRENGTH,
    CITY_RADIUS,
    CITY_VISION,
    Judge,
    Requirement,
    Truth,
    bonus,
)
from marchland.rules.ruleset import Extra, Ruleset
from marchland.rules.settings import MAX_COUNTED_SIZE, MAX_WORK_RADIUS_SQ, Rules
from marchland.world.facts import Facts, has_working
from marchland.world.pieces import NOBODY, City, Site
from marchland.world.world import World, has_kind

NO_RING = -1
# Its square still fits the 32 bits that the board keeps for a strength.
_MOST_STRENGTH = 46_340


@dataclass(frozen=True, eq=False)
class Sources:
    """Parallel arrays, an element to a source."""

    tile: Ints
    owner: Ints
    radius_sq: Ints
    full_strength: Ints
    permanent_sq: Ints
    """Negative where no tile is safe."""
    work_sq: Ints
    """NO_RING for a base."""

    def __len__(self) -> int:
        return len(self.tile)

    def __getitem__(self, which: Ints | Bools | slice) -> "Sources":
        return Sources(*(getattr(self, column.name)[which] for column in fields(self)))

    @classmethod
    def joined(cls, *parts: "Sources") -> "Sources":
        return cls(
            *(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls))
        )

    def in_tile_order(self) -> "Sources":
        return self[np.argsort(self.tile)]


class _CityColumns:
    """What the sliders leave alone, so that a slider step runs no Python loop over cities."""

    def __init__(self, cities: Iterable[City]) -> None:
        self.cities = sorted(cities, key=lambda city: (city.turn_founded, city.id))
        rows = [(city.tile, city.owner, city.size, city.work_radius_sq, city.refit) for city in self.cities]
        self.tile, self.owner, self.size, self.work_sq, self.refit = np.array(rows, np.intp).reshape(-1, 5).T

    def bonus(self, world: World, kind: str) -> Ints | int:
        if not world.ruleset.effects_of(kind):
            return 0
        land = world.grid, world.terrains, world.terrain, world.extras
        people = world.players, world.cities, world.units
        return _bonuses(self, kind, world.ruleset, world.turn, *land, *people).of(world)

    def judge(self, world: World) -> Judge:
        """Answers a requirement for all the cities at once."""
        together = Facts(world, self.owner, tile=self.tile)

        @cache
        def answer(requirement: Requirement) -> Truth:
            if (requirement.kind, requirement.range) == ("minsize", "city"):
                return np.asarray(self.size >= int(requirement.name))
            if (requirement.kind, requirement.range) == ("building", "city"):
                return np.array(
                    [has_working(world, city, requirement.name) for city in self.cities], np.bool_
                )
            if requirement.range not in ("city", "continent") and requirement.kind != "citytile":
                return together(requirement)
            each = [Facts.of_city(world, city)(requirement) for city in self.cities]
            return None if any(truth is None for truth in each) else np.array(each, np.bool_)

        return answer


class _Bonuses:
    def __init__(self, columns: _CityColumns, kind: str) -> None:
        self._columns, self._kind = columns, kind
        self._values: Ints | int | None = None

    def of(self, world: World) -> Ints | int:
        if self._values is None:
            self._values = bonus(world.ruleset.effects_of(self._kind), self._columns.judge(world))
        return self._values


@remember(16)
def _bonuses(columns: _CityColumns, kind: str, *_inputs: Any) -> _Bonuses:
    return _Bonuses(columns, kind)


@remember(8)
def _city_columns(cities: Mapping[int, City]) -> _CityColumns:
    return _CityColumns(cities.values())


def _work_rules(rules: Rules) -> tuple[object, ...]:
    return rules.ruleset.name, rules.number("init_city_radius_sq"), rules.ruleset.effects_of(CITY_RADIUS)


def _work_radii(world: World, cities: _CityColumns) -> Ints:
    refit = (
        (cities.refit != 0)
        | (cities.work_sq < 1)
        | (_work_rules(world.rules) != _work_rules(world.stored.rules))
    )
    if not refit.any():
        return np.asarray(cities.work_sq)
    initial = world.rules.number("init_city_radius_sq")
    old = np.where(cities.work_sq < 1, initial, np.minimum(cities.work_sq, MAX_WORK_RADIUS_SQ))
    new = np.clip(initial + cities.bonus(world, CITY_RADIUS), 1, MAX_WORK_RADIUS_SQ)
    # Like the server's city_map_update_radius_sq, keep the old number while it covers the same tiles.
    areas = disc_areas(world.grid, MAX_WORK_RADIUS_SQ)
    return np.where(refit & (areas[new] != areas[old]), new, old)


def _scaled(strength: Ints, percent: Ints | int) -> Ints:
    return np.asarray(np.minimum(np.maximum(strength * (100 + percent) // 100, 0), _MOST_STRENGTH))


def _city_sources(world: World, cities: _CityColumns) -> Sources:
    number = world.rules.number
    work = _work_radii(world, cities)
    return Sources(
        tile=cities.tile,
        owner=cities.owner,
        radius_sq=number("radius_sq_city")
        + np.minimum(cities.size, MAX_COUNTED_SIZE) * number("size_effect"),
        full_strength=_scaled(cities.size + 2, cities.bonus(world, BORDER_STRENGTH)),
        permanent_sq=work + number("radius_sq_city_permanent"),
        work_sq=work,
    )


def _base_sources(world: World, tiles: Ints, owners: Ints, radius_sq: Ints) -> Sources:
    percent = bonus(world.ruleset.effects_of(BORDER_STRENGTH), Facts(world, owners, tile=tiles))
    no_ring = np.full(len(tiles), NO_RING)
    strength = _scaled(np.ones(len(tiles), np.intp), percent)
    return Sources(tiles, owners, radius_sq, strength, no_ring, no_ring)


@remember()
def _owned_bases(
    extra_types: tuple[Extra, ...], extras: Bytes, owner: Ints, cities: Mapping[int, City]
) -> Ints:
    tiles = np.flatnonzero(has_kind(extra_types, extras, "base") & (owner != NOBODY))
    return tiles[~np.isin(tiles, list(cities))]


def sources_of(world: World) -> Sources:
    """Every source by seniority: cities by founding turn and id, then bases by tile."""
    tiles = _owned_bases(world.extra_types, world.extras, world.extra_owner, world.cities)
    radius_sq = np.full(len(tiles), -1)
    flags = {extra.name: flag for flag, extra in enumerate(world.extra_types)}
    for name, reach in reversed(world.rules.claiming_bases.items()):
        if name in flags:
            radius_sq[read_flag(world.extras, flags[name], tiles)] = reach
    tiles, radius_sq = tiles[radius_sq >= 0], radius_sq[radius_sq >= 0]
    bases = _base_sources(world, tiles, world.extra_owner[tiles].astype(np.intp), radius_sq)
    return Sources.joined(_city_sources(world, _city_columns(world.cities)), bases)


def claiming_base(rules: Rules, site: Site) -> str | None:
    """The base by which a site would claim if it had no city."""
    if site.base_owner == NOBODY:
        return None
    return next((name for name in rules.claiming_bases if name in site.bases), None)


def source_at(world: World, tile: int, site: Site) -> Sources | None:
    """The one source that a site amounts to, if any."""
    if site.city:
        return _city_sources(world, _one_city(site.city))
    base = claiming_base(world.rules, site)
    if base is None:
        return None
    reach = world.rules.claiming_bases[base]
    return _base_sources(world, np.array([tile]), np.array([site.base_owner]), np.array([reach]))


@remember(256)
def _one_city(city: City) -> _CityColumns:
    return _CityColumns([city])


def city_vision_sq(world: World, city: City) -> int:
    return int(bonus(world.ruleset.effects_of(CITY_VISION), Facts.of_city(world, city)))


def city_sight(world: World) -> tuple[Ints, Ints, Ints]:
    """The tile, owner and squared vision of every city."""
    cities = _city_columns(world.cities)
    return cities.tile, cities.owner, np.zeros(len(cities.tile), np.intp) + cities.bonus(world, CITY_VISION)


def base_vision_sq(ruleset: Ruleset, bases: Iterable[str]) -> int:
    """Negative if none of them sees."""
    return max((base.vision_sq for base in ruleset.bases if base.name in bases), default=-1)
