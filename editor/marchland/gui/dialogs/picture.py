"""How large a picture of the map to write."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from marchland.atlas.layout import Layout
from marchland.atlas.picture import LARGEST_TILE, save_picture, usual_layout
from marchland.borders.histories import compute_borders
from marchland.gui.dialogs.asking import Dialog
from marchland.gui.widgets import NumberBox, form, label
from marchland.world.world import World


class PictureDialog(Dialog):
    def __init__(self, parent: QWidget, world: World, layers: frozenset[str]) -> None:
        super().__init__(parent, "Export a picture", "Export…")
        self._world, self._layers = world, layers
        self.kinds = {".png": "PNG picture"}
        self.tile_size = NumberBox(1, LARGEST_TILE, round(usual_layout(world.grid).zoom))
        self._size = label(role="hint")
        self.fill(
            form({"Pixels a tile": self.tile_size}),
            self._size,
            label("It shows the layers that are switched on.", "hint"),
        )
        self.tile_size.valueChanged.connect(self._measure)
        self._measure()

    def _measure(self) -> None:
        bounds = Layout.at(self._world.grid, self.tile_size.value()).bounds
        self._size.setText(f"{bounds.width:,} × {bounds.height:,} pixels")

    def saver(self) -> Callable[[Path], None]:
        world, layers, tile_size = self._world, self._layers, self.tile_size.value()
        return lambda path: save_picture(world, compute_borders(world), path, tile_size, layers)
