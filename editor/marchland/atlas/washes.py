"""Flat colours over sets of tiles, such as fog, kept as one picture a little larger than the view."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QImage, QPainter

from marchland.arrays import Bools
from marchland.atlas.drawing import blank_image, colour, painting
from marchland.atlas.frame import Frame, Wash
from marchland.atlas.layout import Box, Layout
from marchland.atlas.outlines import fill_tiles

_SLACK = 96
_UNKNOWN, _FOGGED = "#39404a", "#1b2230"


def fog_washes(known: Bools, seen: Bools) -> tuple[Wash, ...]:
    return Wash(np.flatnonzero(known & ~seen), _FOGGED, 0.26), Wash(np.flatnonzero(~known), _UNKNOWN, 1)


class WashLayer:
    def __init__(self) -> None:
        self._kept: tuple[Sequence[Wash], Layout, Box, QImage] | None = None

    def draw(self, painter: QPainter, frame: Frame, washes: Sequence[Wash]) -> None:
        """They are painted again only when another sequence is given, or the view has moved far."""
        view, kept = frame.box, self._kept
        if not washes:
            return
        if not (kept and kept[0] is washes and kept[1] == frame.layout and kept[2].holds(view)):
            box = view.grown(_SLACK)
            image = blank_image(box.width, box.height)
            with painting(image) as layer:
                layer.translate(-box.left, -box.top)
                for wash in washes:
                    fill_tiles(layer, frame.layout, wash.tiles, box, colour(wash.paint, wash.alpha))
            kept = self._kept = washes, frame.layout, box, image
        painter.drawImage(
            view.left,
            view.top,
            kept[3],
            view.left - kept[2].left,
            view.top - kept[2].top,
            view.width,
            view.height,
        )
