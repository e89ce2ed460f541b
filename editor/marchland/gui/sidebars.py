"""The panels on either side of the map."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from marchland.gui.canvas import Canvas
from marchland.gui.panels.advice import AdvicePanel
from marchland.gui.panels.history import HistoryPanel
from marchland.gui.panels.layers import LayersPanel
from marchland.gui.panels.ledger import LedgerPanel
from marchland.gui.panels.minimap import Minimap
from marchland.gui.panels.name_rules import NameRulesPanel
from marchland.gui.panels.names import NamesPanel
from marchland.gui.panels.palette import PalettePanel
from marchland.gui.panels.play import PlayPanel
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
        self.name_rules, self.ledger = NameRulesPanel(session), LedgerPanel(session)
        self.play, self.advice = PlayPanel(kit), AdvicePanel(kit)
        rules = _tabs({"Borders": self.rules, "Place names": self.name_rules})
        rules.setObjectName("inner")
        self.left = _tabs(
            {
                "Rules": rules,
                "Palette": self.palette,
                "Players": self.players,
                "Names": self.names,
                "Layers": self.layers,
            }
        )
        self._inspector = _tabs({"Tile": self.tile, "Play": self.play})
        self._lists = _tabs({"Territory": self.territory, "Problems": self.problems, "History": self.history})
        self._play_lists = {"Advice": self.advice, "Ledger": self.ledger}
        for title, page in self._play_lists.items():
            self._lists.addTab(page, title)
        self._inspector.currentChanged.connect(lambda _: self._rearrange())
        self._show_lists()
        self.right = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        for part, share in ((self._inspector, 5), (self._lists, 4), (self.minimap, 0)):
            self.right.addWidget(part)
            self.right.setStretchFactor(self.right.count() - 1, share)
        self.right.setSizes([400, 270, 170])
        self._put_aside = [640, 200, 0], False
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
        if panel in self._play_lists.values():
            self.bring_forward(self.play)
        elif panel is self.problems:
            self.bring_forward(self.tile)
        for tabs in (self.left, *self.left.findChildren(QTabWidget), self._inspector, self._lists):
            for page in map(tabs.widget, range(tabs.count())):
                if page and (page is panel or page.isAncestorOf(panel)):
                    tabs.setCurrentWidget(page)

    def _rearrange(self) -> None:
        """Tile and Play each keep a column of their own. Play is long, so it starts without the minimap."""
        sizes, with_minimap = self._put_aside
        self._put_aside = self.right.sizes(), not self.minimap.isHidden()
        self._show_lists()
        self.minimap.setVisible(with_minimap)
        self.right.setSizes(sizes)

    def _show_lists(self) -> None:
        """There is no room for all of them, so Play brings its own in place of the Problems."""
        playing = self._inspector.currentWidget() is self.play
        for page in (self.problems, *self._play_lists.values()):
            self._lists.setTabVisible(self._lists.indexOf(page), playing == (page is not self.problems))

    def toggle(self) -> None:
        shown = self.left.isHidden()
        for side in (self.left, self.right):
            side.setVisible(shown)

    def toggle_minimap(self) -> None:
        self.minimap.setVisible(self.minimap.isHidden())
