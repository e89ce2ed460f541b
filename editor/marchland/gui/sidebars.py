"""The panels on either side of the map."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from marchland.gui.canvas import Canvas
from marchland.gui.panels.history import HistoryPanel
from marchland.gui.panels.layers import LayersPanel
from marchland.gui.panels.minimap import Minimap
from marchland.gui.panels.names import NamesPanel
from marchland.gui.panels.palette import PalettePanel
from marchland.gui.panels.players import PlayersPanel
from marchland.gui.panels.problems import ProblemsPanel
from marchland.gui.panels.rules import RulesPanel
from marchland.gui.panels.territory import TerritoryPanel
from marchland.gui.panels.tile import TilePanel
from marchland.gui.tools.kit import Kit

LEFT_WIDTH, RIGHT_WIDTH = 280, 300


def _tabs(pages: dict[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget(usesScrollButtons=False)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


class Sidebars:
    def __init__(self, kit: Kit, canvas: Canvas) -> None:
        session = kit.session
        self.rules, self.palette = RulesPanel(session), PalettePanel(kit)
        self.players, self.layers = PlayersPanel(kit), LayersPanel(session, canvas)
        self.tile, self.territory = TilePanel(session), TerritoryPanel(session, kit)
        self.problems, self.history = ProblemsPanel(session), HistoryPanel(session)
        self.names = NamesPanel(kit)
        self.minimap = Minimap(session, canvas)
        self.left = _tabs(
            {
                "Rules": self.rules,
                "Palette": self.palette,
                "Players": self.players,
                "Names": self.names,
                "Layers": self.layers,
            }
        )
        self._inspector = _tabs({"Tile": self.tile})
        self._lists = _tabs({"Territory": self.territory, "Problems": self.problems, "History": self.history})
        self.right = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        for part, share in ((self._inspector, 5), (self._lists, 4), (self.minimap, 0)):
            self.right.addWidget(part)
            self.right.setStretchFactor(self.right.count() - 1, share)
        self.right.setSizes([400, 270, 170])
        self.left.setMinimumWidth(LEFT_WIDTH - 10)
        self.right.setMinimumWidth(RIGHT_WIDTH - 10)
        self.problems.counted.connect(self._count_problems)

    def _count_problems(self, count: int) -> None:
        self._lists.setTabText(
            self._lists.indexOf(self.problems), f"Problems ({count})" if count else "Problems"
        )

    def reveal(self, panel: QWidget) -> None:
        for side in (self.left, self.right):
            side.show()
        self.bring_forward(panel)

    def bring_forward(self, panel: QWidget) -> None:
        for tabs in (self.left, self._inspector, self._lists):
            if tabs.indexOf(panel) >= 0:
                tabs.setCurrentWidget(panel)

    def toggle(self) -> None:
        shown = self.left.isHidden()
        for side in (self.left, self.right):
            side.setVisible(shown)

    def toggle_minimap(self) -> None:
        self.minimap.setVisible(self.minimap.isHidden())
