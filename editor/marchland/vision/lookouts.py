"""The cities, units and bases that see, and the tiles that they see."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from marchland.arrays import Ints
from marchland.borders.sources import city_sight
from marchland.grid.bias import Bias, lengthened, shortened
from marchland.grid.discs import discs
from marchland.rules.effects import UNIT_VISION, Requirement, Truth, bonus
from marchland.rules.ruleset import UnitType
from marchland.world.facts import Facts
from marchland.world.pieces import NOBODY
from marchland.world.world import World

Lookouts = tuple[Ints, Ints, Ints]
"""Tile, owner and squared radius."""
_BATCH = 4096


def _unit_facts(facts: Facts, kind: UnitType, requirement: Requirement) -> Truth:
    own = {"unitclass": kind.unit_class, "unittype": kind.name}.get(requirement.kind)
    return facts(requirement) if own is None else own.casefold() == requirement.name.casefold()


def unit_lookouts(world: World) -> Iterator[Lookouts]:
    kinds = {kind.name: kind for kind in world.ruleset.unit_types}
    posts: dict[str, set[tuple[int, int]]] = {}
    for unit in world.units.values():
        posts.setdefault(unit.kind, set()).add((unit.tile, unit.owner))
    for name, held in posts.items():
        kind, (tiles, owners) = kinds.get(name, UnitType(name)), np.array(list(held)).T
        judge = partial(_unit_facts, Facts(world, owners, tile=tiles), kind)
        radius_sq = np.full(len(tiles), kind.vision_sq) + bonus(world.ruleset.effects_of(UNIT_VISION), judge)
        yield tiles, owners, np.maximum(radius_sq - world.naming_number("label.unit_vision_loss"), 0)


def _bases(world: World) -> Iterator[Lookouts]:
    owned = np.flatnonzero(world.extra_owner != NOBODY)
    for base in (base for base in world.ruleset.bases if base.vision_sq >= 0):
        tiles = owned[world.has_extra(base.name, owned)]
        yield tiles, world.extra_owner[tiles].astype(np.intp), np.full(len(tiles), base.vision_sq)


def lookouts(world: World) -> Lookouts:
    tiles, owners, radius_sq = city_sight(world)
    cities = tiles, owners, np.maximum(radius_sq - world.naming_number("label.city_vision_loss"), 0)
    tiles, owners, radius_sq = map(
        np.concatenate, zip(cities, *unit_lookouts(world), *_bases(world), strict=True)
    )
    return tiles, owners, radius_sq


def sightings(world: World, posts: Lookouts, bias: Bias | None) -> tuple[Ints, Ints]:
    """Pairs of a player and a tile that one of its lookouts sees, perhaps more than once."""
    centres, owners, radius_sq = posts
    furthest = lengthened(radius_sq, bias.most[owners]) if bias else radius_sq
    table = discs(world.grid, int(furthest.max(initial=0)))
    found = [(owners, centres)]
    for start in range(0, len(centres), _BATCH):
        batch = slice(start, start + _BATCH)
        sizes = table.sizes(centres[batch], furthest[batch])
        tiles, offsets = table.rings(centres[batch], sizes)
        players, own_sq = (np.repeat(column[batch], sizes - 1) for column in (owners, radius_sq))
        length_sq = table.length_sq[offsets]
        if bias:
            named = np.flatnonzero(bias.touched[tiles])
            length_sq[named] = shortened(length_sq[named], bias.steps(players[named], tiles[named]))
        seen = (length_sq <= own_sq) & (tiles < world.grid.size)
        found.append((players[seen], tiles[seen]))
    players, tiles = map(np.concatenate, zip(*found, strict=True))
    return players, tiles
