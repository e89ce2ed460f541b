"""Work done ahead in the background, so that the first drag on a large map does not hold the window."""

from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QTimer

from marchland.borders.revision import longest_claim_sq
from marchland.edits.cities import name_of
from marchland.edits.draft import Draft
from marchland.edits.units import tile_of
from marchland.errors import ignore
from marchland.gui.session import Session
from marchland.lineage import FEW
from marchland.world.world import World


def _index(world: World) -> None:
    draft = Draft(world, ignore)
    draft.units.listed(tile_of)
    draft.cities.listed(name_of)
    draft.finish()
    longest_claim_sq(world.grid, world.stored.claims)


def warm_up(session: Session) -> None:
    def index() -> None:
        if len(session.world.cities) + len(session.world.units) > FEW:
            session.background.submit(partial(_index, session.world), Future.result)

    session.opened.connect(index)
    QTimer.singleShot(0, session, index)
