"""The brush, and the eraser that is its opposite."""

from typing import ClassVar

import numpy as np

from marchland.arrays import Ints, distinct
from marchland.edits.edit import Edit
from marchland.edits.exploring import Hide
from marchland.edits.extras import RemoveExtra
from marchland.edits.observing import PaintClaims
from marchland.edits.terrain import EVERY_EXTRA, Erase, Paint, blank_terrain
from marchland.grid.grid import NOWHERE
from marchland.grid.shapes import brush, line
from marchland.gui.tools.kit import CLAIMED, Kit
from marchland.gui.tools.painting import NO_TILES, PaintingTool
from marchland.gui.tools.tool import Pointer


class BrushTool(PaintingTool):
    key, title, shortcut = "brush", "Brush", "B"
    hint = (
        "Drag to paint. Shift+click draws a line from the last tile, right-click picks, 1 to 9 set the size."
    )
    options: ClassVar[tuple[str, ...]] = ("material", "brush_size", "symmetry")

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._last = NOWHERE

    def _from_last(self, pointer: Pointer, *, joined: bool) -> Ints:
        grid = self.world.grid
        if pointer.tile == NOWHERE:
            return NO_TILES
        start = self._last if joined and 0 <= self._last < grid.size else pointer.tile
        return brush(grid, line(grid, start, pointer.tile, sides=self.by_sides), self.kit.brush_size)

    def footprint(self, pointer: Pointer) -> Ints:
        return self._from_last(pointer, joined=pointer.shift and not self.origin)

    def press(self, pointer: Pointer) -> None:
        if not pointer.shift:
            self._last = NOWHERE
        super().press(pointer)

    def extended(self, stroke: Ints, pointer: Pointer) -> Ints:
        # A quick hand skips tiles between two events, so each step is a line.
        tiles, self._last = self._from_last(pointer, joined=True), pointer.tile
        return distinct(np.concatenate([stroke, tiles]))


class EraserTool(BrushTool):
    key, title, shortcut = "eraser", "Eraser", "E"
    hint = "Drag to erase. With a terrain chosen, the land goes back to sea, or on a traced map to Unknown."
    options = ("material", "erasing", "brush_size", "symmetry")

    @property
    def step_title(self) -> str:
        return "Erase"

    def edits(self, tiles: Ints) -> list[Edit]:
        material = self.kit.material
        if self.kit.erasing == "extras":
            return [Erase(tiles)]
        if self.kit.erasing == "everything":
            return [Erase(tiles, (*EVERY_EXTRA, "label", "start", "unit", "city"))]
        if material == CLAIMED:
            return [PaintClaims(tiles, None)]
        if material.kind == "knowledge":
            return [Hide(self.kit.player, tiles)]
        return [
            RemoveExtra(tiles, material.name)
            if material.kind == "extra"
            else Paint(tiles, blank_terrain(self.world))
        ]
