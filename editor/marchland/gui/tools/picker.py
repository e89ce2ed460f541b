"""Taking a material from the map."""

from PySide6.QtCore import QPoint

from marchland.grid.grid import NOWHERE
from marchland.gui.tools.painting import pick_material
from marchland.gui.tools.tool import Pointer, Tool


class PickerTool(Tool):
    key, title, shortcut = "picker", "Picker", "I"
    hint = "Click a tile to take its terrain; click again for each of its extras."
    options = ("material",)
    paints = True

    def press(self, pointer: Pointer) -> None:
        if pointer.tile != NOWHERE:
            pick_material(self.kit, pointer.tile)

    def pick(self, pointer: Pointer, _on_screen: QPoint) -> None:
        self.press(pointer)
