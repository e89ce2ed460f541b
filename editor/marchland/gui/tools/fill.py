"""Filling a stretch of one terrain."""

import numpy as np

from marchland.arrays import Ints
from marchland.grid.grid import NOWHERE
from marchland.grid.shapes import flood
from marchland.gui.tools.kit import Kit
from marchland.gui.tools.painting import NO_TILES, PaintingTool
from marchland.gui.tools.tool import Pointer
from marchland.world.world import World


class Flood:
    """The stretch under the pointer, found again only when the pointer leaves it."""

    def __init__(self) -> None:
        self._found: tuple[World, bool, Ints] | None = None

    def at(self, world: World, tile: int, *, contiguous: bool) -> Ints:
        if tile == NOWHERE:
            return NO_TILES
        if not (self._found and self._found[:2] == (world, contiguous) and np.any(self._found[2] == tile)):
            self._found = world, contiguous, flood(world.grid, world.terrain, tile, contiguous=contiguous)
        return self._found[2]


class FillTool(PaintingTool):
    key, title, shortcut = "fill", "Fill", "F"
    hint = "Click to fill a stretch of one terrain. Shift+click fills the whole selection."
    options = ("material", "contiguous", "symmetry")

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._flood = Flood()

    @property
    def step_title(self) -> str:
        return f"Fill with {self.kit.material.name}"

    def footprint(self, pointer: Pointer) -> Ints:
        if pointer.shift and self.session.area is not None:
            return self.session.area
        return self._flood.at(self.world, (self.origin or pointer).tile, contiguous=self.kit.contiguous)
