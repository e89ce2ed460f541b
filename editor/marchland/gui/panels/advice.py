"""The names that the player could give, by tiles gained for each turn spent."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from marchland.gui.background import Newest
from marchland.gui.panels.offers import offer_item
from marchland.gui.panels.panel import Refresher
from marchland.gui.tables import table
from marchland.gui.tools.kit import Kit
from marchland.gui.widgets import column, label, tipped
from marchland.toponymy.advice import advice
from marchland.toponymy.features import Feature
from marchland.toponymy.offers import Offer
from marchland.vision.known import as_known
from marchland.vision.sight import Sight, sight_of


def _advice(
    sight: Sight, player: int, viewer: int, features: Sequence[Feature], assume_unit: bool
) -> list[Offer]:
    known = as_known(sight.world, sight.claims, viewer)
    return advice(sight_of(known.world, known.claims), player, features, assume_unit=assume_unit)


class AdvicePanel(QWidget):
    chosen = Signal(int, str)
    """A tile and a layer."""

    def __init__(self, kit: Kit) -> None:
        super().__init__()
        self._kit = kit
        self.offers: list[Offer] = []
        self._worker = Newest(kit.session.background, self._show)
        self.summary = label(role="hint", wrap=True)
        self.table = tipped(
            table({"Name": 0, "Tiles": 42, "Cost": 62, "Gains": 44}), "Click a name to set it up under Play."
        )
        self.table.setAccessibleName("Advice")
        self.setLayout(column(self.summary, self.table, margins=(12, 8, 8, 6)))
        for signal in (self.table.itemClicked, self.table.itemActivated):
            signal.connect(lambda item: self._choose(self.offers[self.table.indexOfTopLevelItem(item)]))
        Refresher(self, self.refresh, kit.playing.changed, kit.session.settled_anew, kit.geography.changed)

    def _choose(self, offer: Offer) -> None:
        self.chosen.emit(offer.tile, offer.layer)

    def refresh(self) -> None:
        playing, world = self._kit.playing, self._kit.session.settled.world
        if playing.player not in world.players or world.toponymy != "structural":
            self._worker.cancel()
            self._show([])
            self.summary.setText(
                "Under Play, choose a nation and the structural mode, in which names win tiles."
            )
            return
        self._kit.geography.want()
        self.summary.setText("Weighing every name that could be given…")
        features = self._kit.geography.features or ()
        self._worker.request(
            partial(_advice, playing.sight, playing.player, playing.viewer, features, playing.assume_unit)
        )

    def _show(self, offers: list[Offer]) -> None:
        self.offers, grid = offers, self._kit.session.world.grid
        self.table.clear()
        self.table.addTopLevelItems(
            [
                offer_item("{} at {}, {}".format(each.layer.capitalize(), *grid.position(each.tile)), each)
                for each in offers
            ]
        )
        self.summary.setText(
            "Most tiles for each turn first. Each is priced alone."
            if offers
            else "No name would win a tile now."
        )
