"""Lines and rectangles, dragged from one end to the other."""

from marchland.arrays import Ints
from marchland.grid.grid import NOWHERE
from marchland.grid.shapes import brush, line, rectangle
from marchland.gui.tools.painting import NO_TILES, PaintingTool
from marchland.gui.tools.tool import Pointer


class LineTool(PaintingTool):
    key, title, shortcut = "line", "Line", "N"
    hint = "Drag from one end of the line to the other."
    options = ("material", "brush_size", "symmetry")

    def footprint(self, pointer: Pointer) -> Ints:
        start, grid = (self.origin or pointer).tile, self.world.grid
        if NOWHERE in (start, pointer.tile):
            return NO_TILES
        return brush(grid, line(grid, start, pointer.tile, sides=self.by_sides), self.kit.brush_size)


class RectangleTool(PaintingTool):
    key, title, shortcut = "rectangle", "Rectangle", "P"
    hint = "Drag from one corner to the opposite one."
    options = ("material", "filled", "symmetry")

    def footprint(self, pointer: Pointer) -> Ints:
        return rectangle(self.world.grid, (self.origin or pointer).cell, pointer.cell, filled=self.kit.filled)
