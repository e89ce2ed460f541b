"""Tools that put one kind of piece on the map. A piece of that kind that is already there can be dragged."""

from abc import ABC, abstractmethod

from PySide6.QtCore import Qt

from marchland.edits.bases import AddBase
from marchland.edits.cities import AddCity
from marchland.edits.edit import Edit
from marchland.edits.marks import SetStart
from marchland.edits.units import AddUnit
from marchland.grid.grid import NOWHERE
from marchland.grid.symmetry import symmetric
from marchland.gui.tools.select import SelectTool
from marchland.gui.tools.tool import Pointer


class PlaceTool(SelectTool, ABC):
    cursor = Qt.CursorShape.CrossCursor

    @abstractmethod
    def placing(self, tile: int) -> list[Edit]: ...

    def hover(self, pointer: Pointer) -> None:
        self.preview([] if self.piece_at(pointer.tile) and not pointer.shift else self.placing(pointer.tile))

    def press(self, pointer: Pointer) -> None:
        if not pointer.shift:
            super().press(pointer)

    def click(self, pointer: Pointer) -> None:
        if pointer.tile != NOWHERE and self.session.perform(
            f"Place a {self.key}", *self.placing(pointer.tile)
        ):
            self.session.select_tile(pointer.tile)


class CityTool(PlaceTool):
    key, title, shortcut = "city", "City", "C"
    hint = "Hover to see the border that a city would get, and click to found it. Drag a city to move it."
    options = ("player", "city_size")
    layers = ("cities",)

    def placing(self, tile: int) -> list[Edit]:
        first, player = self.kit.owner()
        return [*first, AddCity(self.at(tile), player, size=self.kit.city_size)]


class BaseTool(PlaceTool):
    key, title, shortcut = "base", "Base", "M"
    hint = "Hover to see what a base would claim, and click to build it. Drag a base to move it."
    options = ("player", "base")
    layers = ("bases",)

    def placing(self, tile: int) -> list[Edit]:
        first, player = self.kit.owner()
        return [*first, AddBase(self.at(tile), self.kit.base, player)]


class UnitTool(PlaceTool):
    key, title, shortcut = "unit", "Unit", "U"
    hint = "Click to place a unit; Shift+click adds one to a stack. Drag units to move them."
    options = ("player", "unit")
    layers = ("units",)

    def placing(self, tile: int) -> list[Edit]:
        first, player = self.kit.owner()
        return [*first, AddUnit(self.at(tile), player, self.kit.unit)]


class StartTool(PlaceTool):
    key, title, shortcut = "start", "Start position", "T"
    hint = "Click to place a start position, then choose its nations under Tile. Drag one to move it."
    options = ("symmetry",)
    layers = ("starts",)

    def placing(self, tile: int) -> list[Edit]:
        tiles = symmetric(self.world.grid, [tile], self.kit.symmetry).tolist()
        return [SetStart(self.at(each)) for each in tiles if each not in self.world.starts]
