"""The strip beside the menus: the workspace, whose view of the map is shown, and the overlay."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabBar, QWidget

from marchland.gui.inputs import Choice, player_options
from marchland.gui.lenses import Lens
from marchland.gui.panels.panel import Refresher
from marchland.gui.sidebars import Sidebars
from marchland.gui.tools.kit import Kit
from marchland.gui.widgets import label, row, tooltip
from marchland.gui.workspaces import WORKSPACES
from marchland.world.pieces import NOBODY


class ViewBar(QWidget):
    def __init__(self, kit: Kit, panels: Sidebars) -> None:
        super().__init__()
        self._kit, self._panels = kit, panels
        self.workspaces = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.workspaces.setObjectName("workspaces")
        self.workspaces.setAccessibleName("Workspace")
        for each in WORKSPACES.values():
            self.workspaces.setTabToolTip(
                self.workspaces.addTab(each.title), tooltip(f"{each.tip} ({each.shortcut})")
            )
        self.viewer = Choice(
            tip="As one nation, the map, the overlays and all advice use only what it knows."
        )
        self.lens = Choice(tip="Colours the map by one measure.")
        parts: list[QWidget] = []
        for caption, choice, length in (("View as", self.viewer, 8), ("Overlay", self.lens, 14)):
            choice.setMinimumContentsLength(length)
            choice.setAccessibleName(caption)
            parts += [label(caption, "hint"), choice]
            parts[-2].setContentsMargins(12, 0, 0, 0)
        self.setLayout(row(self.workspaces, *parts, margins=(0, 0, 4, 0)))
        self.workspaces.currentChanged.connect(lambda index: panels.enter(list(WORKSPACES)[index]))
        self.viewer.picked.connect(self._view_as)
        self.lens.picked.connect(kit.lenses.show)
        Refresher(
            self, self.refresh, panels.rearranged, kit.playing.changed, kit.lenses.changed, kit.session.edited
        )

    def _view_as(self, player: int) -> None:
        self._kit.playing.choose(player=player, veiled=True)
        if player != NOBODY:
            self._kit.choose(player=player)

    def refresh(self) -> None:
        kit, chosen = self._kit, self._kit.lenses.chosen
        with QSignalBlocker(self.workspaces):
            self.workspaces.setCurrentIndex(list(WORKSPACES).index(self._panels.workspace_key))
        self.viewer.offer([("Everyone", NOBODY), *player_options(kit.session.world)])
        self.viewer.show_value(kit.playing.player)
        lenses: dict[str, Lens] = {lens.key: lens for lens in self._panels.workspace.lenses}
        lenses |= {chosen.key: chosen} if chosen else {}
        self.lens.offer([("None", None), *((lens.title, lens) for lens in lenses.values())])
        self.lens.explain(["", *(lens.help for lens in lenses.values())])
        self.lens.show_value(chosen)
