"""All the names of the selected tile, broad to narrow."""

from PySide6.QtWidgets import QWidget

from marchland.gui.panels.names import kind_of
from marchland.gui.widgets import column, divider, label
from marchland.world.gazetteer import names_at
from marchland.world.names import Name
from marchland.world.world import World


def _line(world: World, name: Name) -> str:
    owner = f", {world.nation_of(name.player)}" if name.player in world.players else ""
    earlier = dict.fromkeys(each.text for each in name.history if each.text != name.text)
    return f"{name.text}  ({kind_of(name)}{owner})" + (
        f"\n    once {', then '.join(earlier)}" if earlier else ""
    )


class TileNames(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.setLayout(column(label("Names", "heading"), self.text, divider()))

    def show_tile(self, world: World, tile: int) -> None:
        lines = [_line(world, name) for name in names_at(world, tile)]
        lines += [f"Marker: {world.markers[tile]}"] if tile in world.markers else []
        self.text.setText("\n".join(lines))
        self.setVisible(bool(lines))
