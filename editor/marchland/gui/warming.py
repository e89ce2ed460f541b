"""Work done ahead in the background, so that the first drag on a large map does not hold the window."""

import gc
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QTimer

from marchland.borders.revision import longest_claim_sq
from marchland.collector import collector_paused
from marchland.edits.cities import name_of
from marchland.edits.draft import Draft
from marchland.edits.units import tile_of
from marchland.errors import ignore
from marchland.gui.session import Session
from marchland.lineage import FEW
from marchland.world.world import World

_MOST_COLLECTED = 20_000


def spare_the_collector(world: World) -> None:
    """A look at all the pieces of a huge game would hold the window. They form no cycles, and need none."""
    if len(world.cities) + len(world.units) > _MOST_COLLECTED:
        gc.freeze()


@collector_paused()
def _index(world: World) -> None:
    draft = Draft(world, ignore)
    draft.units.listed(tile_of)
    draft.cities.listed(name_of)
    draft.finish()
    spare_the_collector(world)
    longest_claim_sq(world.grid, world.stored.claims)


def warm_up(session: Session) -> None:
    def index() -> None:
        if len(session.world.cities) + len(session.world.units) > FEW:
            session.background.submit(partial(_index, session.world), Future.result)

    session.opened.connect(index)
    QTimer.singleShot(0, session, index)
