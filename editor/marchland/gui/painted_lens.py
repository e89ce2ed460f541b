"""The overlay that tells painted borders from predicted ones."""

import numpy as np

from marchland.arrays import Bools
from marchland.atlas.frame import Wash
from marchland.borders.observed import played_on, unexplained
from marchland.gui.lenses import Lens, View
from marchland.vision.known import as_known
from marchland.world.pieces import NOBODY


def _wash(where: Bools, paint: str, meaning: str) -> Wash:
    return Wash(np.flatnonzero(where), paint, 0.5, f"{meaning}: {int(where.sum()):,}")


def _washes(view: View) -> list[Wash]:
    world = as_known(view.world, view.claims, view.viewer).world
    seen = world.stored.claims
    ahead = played_on(world, seen)
    painted, kept, unseen = seen.owner != NOBODY, ahead.owner == seen.owner, unexplained(world, seen)
    return [
        _wash(painted & kept & ~unseen, "#0072b2", "Painted, and a known city explains it"),
        _wash(painted & kept & unseen, "#8a3fb0", "Painted, held by something unseen"),
        _wash(painted & ~kept, "#d55e00", "Painted, but about to change hands"),
        _wash(~painted & ~kept, "#f0c419", "Only predicted"),
    ]


PAINTED = Lens(
    "painted",
    "Painted borders",
    "Which claims were painted or saved, which of those no known city explains, and which the rules add.",
    _washes,
)
