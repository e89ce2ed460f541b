"""Which cities draw citizens away from which.

Scores are estimates: every citizen counts as content, and culture, illness and nationality are left out.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from marchland.arrays import Ints
from marchland.economy.figures import city_total, setting, work_radius_sq
from marchland.economy.labour import labour
from marchland.economy.output import account
from marchland.rules.settings import MAX_WORK_RADIUS_SQ
from marchland.world.pieces import City
from marchland.world.world import World

PERSISTENCE = 3
"""Citizens stay unless another city is more than so many times as attractive."""


@dataclass(frozen=True)
class Pull:
    """One city's draw on the citizens of another."""

    source: City
    target: City
    steps: int
    score: float
    """The target's, weighted by distance."""
    resistance: float
    """What it has to exceed."""

    @property
    def succeeds(self) -> bool:
        return self.score > self.resistance


def migration_on(world: World) -> bool:
    return bool(setting(world, "migration"))


def migration_range(world: World, city: City) -> int:
    """The steps within which the city draws citizens."""
    return math.isqrt(work_radius_sq(world, city)) + setting(world, "mgr_distance")


def is_capital(world: World, city: City) -> bool:
    return city_total(world, city, "capital_city") > 0


def standing(world: World, city: City) -> float:
    """The part of the score that size, buildings and effects make."""
    buildings = list(map(world.ruleset.building, city.buildings))
    score = city.size * _a_little(sum(each.cost for each in buildings) / 1000)
    score *= 1.25 ** (any(each.wonder for each in buildings) + is_capital(world, city))
    return score * (1 + city_total(world, city, "migration_pct") / 100)


def migration_score(world: World, city: City, owner: Ints | None = None) -> float:
    work = labour(world, city, owner)
    food, trade = (account(world, city, work, output).surplus for output in ("food", "trade"))
    score = standing(world, city) * _a_little(trade / 100) * (1 + min(max(food, -10), 20) / 10)
    if rates := world.player(city.owner).saved:
        for output, rate in (("luxury", rates.luxury_rate), ("science", rates.science_rate)):
            score *= _a_little(account(world, city, work, output, round(trade * rate / 100)).surplus / 100)
    return score


def _a_little(amount: float) -> float:
    """A factor that rises from 1 towards 1.2."""
    return 1 + (1 - math.exp(-max(amount, 0))) / 5


def pulls(world: World, cities: Iterable[City], owner: Ints | None = None) -> list[Pull]:
    """Every draw on these cities from one within range, whether or not the game has migration on."""
    others, tiles = list(world.cities.values()), np.array(list(world.cities), np.intp)
    furthest = math.isqrt(MAX_WORK_RADIUS_SQ) + setting(world, "mgr_distance")
    at_home, abroad = (setting(world, f"mgr_{each}chance") > 0 for each in ("nation", "world"))
    score = cache(lambda city: migration_score(world, city, owner))
    reach = cache(lambda city: migration_range(world, city))
    found = []
    for city in (each for each in cities if not is_capital(world, each)):
        distances = world.grid.steps(city.tile, tiles)
        for index in np.flatnonzero((distances <= furthest) & (tiles != city.tile)):
            other, steps = others[index], int(distances[index])
            if steps <= reach(other) and (at_home if other.owner == city.owner else abroad):
                weight = (reach(other) + 1 - steps) / (reach(other) + 1)
                found.append(Pull(city, other, steps, score(other) * weight, PERSISTENCE * score(city)))
    return found


def cities_at_risk(world: World, owner: Ints | None = None, player: int | None = None) -> list[Pull]:
    """For each city that would lose citizens, the draw that takes them: one at home before one abroad."""
    cities = [city for city in world.cities.values() if player in (None, city.owner)]
    winning = [pull for pull in pulls(world, cities, owner) if pull.succeeds]
    winning.sort(key=lambda pull: (pull.source.owner == pull.target.owner, pull.score))
    return list({pull.source.tile: pull for pull in winning}.values())
