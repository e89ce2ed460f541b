"""What each player has explored, as source edits add to it."""

import numpy as np

from marchland.arrays import Bools, Bytes, Ints, with_room_for, write_flag
from marchland.borders.sources import base_vision_sq, city_vision_sq
from marchland.grid.discs import disc
from marchland.world.pieces import NOBODY, SourceEdit
from marchland.world.world import World


class Knowledge:
    def __init__(self, world: World) -> None:
        self._world = world
        self.planes: Bytes | None = world.known

    @classmethod
    def after_edits(cls, world: World) -> "Knowledge":
        knowledge = cls(world)
        for edit in world.source_edits:
            knowledge.learn(edit)
        return knowledge

    def learn(self, edit: SourceEdit) -> None:
        """The owner of a new city or base learns the tiles in its vision."""
        before, after = edit.before, edit.after
        if self.planes is None:
            return
        if after.city and not (before.city and before.city.owner == after.city.owner):
            self._reveal(after.city.owner, edit.tile, city_vision_sq(self._world, after.city))
        if after.base_owner != NOBODY:
            gained = after.bases - before.bases if before.base_owner == after.base_owner else after.bases
            self._reveal(after.base_owner, edit.tile, base_vision_sq(self._world.ruleset, gained))

    def _reveal(self, player: int, tile: int, radius_sq: int) -> None:
        assert self.planes is not None
        self.planes = with_room_for(self.planes, player)
        if not self.planes.flags.writeable:
            self.planes = self.planes.copy()
        write_flag(self.planes, player, disc(self._world.grid, tile, radius_sq))

    def knows(self, players: Ints, tiles: Ints) -> Bools:
        if self.planes is None:
            return np.ones(len(tiles), np.bool_)
        self.planes = with_room_for(self.planes, int(players.max(initial=0)))
        return np.asarray(
            self.planes.take((players >> 3) * self.planes.shape[1] + tiles) >> (players & 7) & 1 != 0
        )
