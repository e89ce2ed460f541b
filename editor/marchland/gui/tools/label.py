"""Writing a tile's label."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from marchland.edits.marks import SetTileLabel
from marchland.grid.grid import NOWHERE
from marchland.gui.dialogs.asking import ask_text
from marchland.gui.tools.select import SelectTool
from marchland.gui.tools.tool import Pointer


class LabelTool(SelectTool):
    key, title, shortcut = "label", "Label", "L"
    hint = "Click a tile to write its label, or a label to change it. Drag a label's tile to move it."
    layers = ("labels",)
    cursor = Qt.CursorShape.IBeamCursor

    def release(self, pointer: Pointer) -> None:
        on_label = self._held is not None and pointer.tile == self._start
        super().release(pointer)
        if on_label:
            self.click(pointer)

    def click(self, pointer: Pointer) -> None:
        super().click(pointer)
        if pointer.tile != NOWHERE:
            x, y = self.at(pointer.tile)
            old = self.world.labels.get(pointer.tile, "")
            text = ask_text(QApplication.activeWindow(), "Label", f"Label of tile {x}, {y}", old)
            if text is not None and text != old:
                self.session.perform("Label a tile", SetTileLabel((x, y), text))
