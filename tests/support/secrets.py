"""Changing all that one player does not know."""

from dataclasses import replace

import numpy as np

from marchland.arrays import frozen
from marchland.borders.histories import compute_borders
from marchland.grid.areas import Area
from marchland.vision.sight import Sight
from marchland.world.names import Name
from marchland.world.pieces import City, Unit
from marchland.world.world import Claims
from tests.support.naming import setting
from tests.support.random_worlds import random_world


def half_explored(seed, shape):
    """A random world with its borders accepted, of which player 0 knows about half."""
    world = setting(random_world(seed, shape, "continue"), borders="ENABLED", toponymy="structural")
    stored = replace(world.stored, claims=compute_borders(world), terrain=world.terrain, rules=world.rules)
    known = np.random.default_rng(seed).integers(0, 256, (2, world.grid.size), np.uint8)
    world = replace(world, stored=stored, source_edits=(), known=known)
    return world, stored.claims


def with_other_secrets(world, claims, player, seed):
    """Other terrain, extras, cities, units, names and owners out of the player's ken, and other insides."""
    random, size, sight = np.random.default_rng(seed), world.grid.size, Sight(world, claims)
    known, strangers = sight.known(player), [number for number in world.players if number != player]
    dark = np.flatnonzero(~known)

    def elsewhere(values, others):
        return frozen(np.where(known, values, others).astype(values.dtype))

    def stranger():
        return int(random.choice(strangers))

    cities = {
        tile: city
        if city.owner == player
        else replace(city, buildings=city.buildings ^ {"Granary"}, work_radius_sq=13, turn_founded=seed % 3)
        for tile, city in world.cities.items()
        if known[tile]
    }
    for tile in dark[random.random(len(dark)) < 0.2].tolist():
        cities[tile] = City(500 + tile, tile, stranger(), f"Hidden {tile}", int(random.integers(1, 20)))
    fogged = np.flatnonzero(~sight.seen(player)).tolist()
    units = {900 + tile: Unit(900 + tile, tile, stranger(), "Warriors") for tile in fogged[::3]}
    names = {77: Name(77, "custom", "Secret", Area.of(range(size)), stranger())} if len(dark) else {}
    source = np.where(claims.owner == player, claims.source, random.integers(0, size, size))
    other_claims = Claims(
        elsewhere(claims.owner, random.choice([-1, *strangers], size)),
        frozen(np.where(claims.owner < 0, claims.source, source).astype(np.int32)),
    )
    own_flag = np.zeros((len(world.known), 1), np.uint8)
    own_flag[player >> 3] = 1 << (player & 7)
    other = replace(
        world,
        terrain=elsewhere(world.terrain, random.integers(0, len(world.terrains), size)),
        extras=elsewhere(world.extras, random.integers(0, 4, world.extras.shape)),
        extra_owner=elsewhere(world.extra_owner, random.choice(strangers, size)),
        cities=cities,
        units={**world.units, **units},
        names={**world.names, **names},
        players={
            n: each if n == player else replace(each, techs=each.techs ^ {"Seafaring", "Navigation"})
            for n, each in world.players.items()
        },
        known=world.known & own_flag | random.integers(0, 256, world.known.shape, np.uint8) & ~own_flag,
        stored=replace(world.stored, claims=other_claims),
    )
    return other, other_claims
