"""One city on a plain, for reading its figures."""

from dataclasses import replace

import numpy as np

from marchland.arrays import write_flag
from marchland.economy.sheet import books
from marchland.economy.yields import city_yields
from marchland.world.pieces import City
from tests.support.worlds import drawn_world

SIDE = 40
HOME = 10 * SIDE + 10


class Town:
    """Player 0's city at HOME, `steps` west of its capital. `ground` is the letter of every tile."""

    def __init__(self, ruleset, government, size=1, buildings=(), techs=(), steps=12, ground="g", extras=()):
        world = drawn_world([ground * SIDE] * 24, ruleset=ruleset)
        self.city = City(1, HOME, 0, "Town", size, buildings=frozenset(buildings))
        capital = City(2, HOME + steps, 0, "Seat", buildings=frozenset({"Palace"}))
        planes, names = world.extras.copy(), [extra.name for extra in world.extra_types]
        for name in extras:
            write_flag(planes, names.index(name), slice(None))
        self.world = replace(
            world,
            extras=planes,
            players={
                **world.players,
                0: replace(world.players[0], government=government, techs=frozenset(techs)),
            },
            cities={HOME: self.city} if "Palace" in buildings else {HOME: self.city, capital.tile: capital},
        )

    @property
    def books(self):
        return books(self.world, self.city, self.world.stored.claims.owner)

    @property
    def centre(self):
        return tuple(city_yields(self.world, self.city, np.array([HOME]))[:, 0])

    @property
    def field(self):
        """What a tile beside the centre yields."""
        return tuple(city_yields(self.world, self.city, np.array([HOME - 1]))[:, 0])
