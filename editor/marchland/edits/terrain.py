"""Painting terrain."""

from dataclasses import dataclass

import numpy as np

from marchland.arrays import Ints
from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.errors import pick_name
from marchland.grid.grid import Grid, Position


def tiles_at(grid: Grid, positions: tuple[Position, ...]) -> Ints:
    return np.array([grid.tile(position) for position in positions], np.intp)


@dataclass(frozen=True)
class Paint(Edit, op="paint"):
    tiles: tuple[Position, ...]
    terrain: str

    def apply(self, draft: Draft) -> None:
        names = [terrain.name for terrain in draft.world.terrains]
        index = names.index(pick_name("terrain", self.terrain, names))
        draft.array("terrain")[tiles_at(draft.world.grid, self.tiles)] = index
