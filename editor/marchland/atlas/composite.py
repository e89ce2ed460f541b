"""Layers blended into one picture of the view, of which a frame paints only the part that has changed."""

from collections.abc import Callable

from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter, QRegion

from marchland.atlas.drawing import OPAQUE, rect_of
from marchland.atlas.layout import Box


class Composite:
    """A pan moves no pixel: the picture wraps round, and what comes into view replaces what has left."""

    def __init__(self) -> None:
        self._image = QImage()
        self._fresh = QRegion()
        """The part of the plane that the picture shows truly."""

    def spoil(self, box: Box) -> None:
        self._fresh -= QRegion(rect_of(box))

    def draw(self, painter: QPainter, view: Box, paint: Callable[[QPainter, QRegion], None]) -> None:
        """`paint` must cover the region of the plane that it is given. Its painter is clipped to that."""
        if self._image.size() != rect_of(view).size():
            self._image, self._fresh = QImage(view.width, view.height, OPAQUE), QRegion()
        for top in range(view.top - view.top % view.height, view.bottom, view.height):
            for left in range(view.left - view.left % view.width, view.right, view.width):
                piece = QRect(left, top, view.width, view.height) & rect_of(view)
                if not (spoilt := QRegion(piece) - self._fresh).isEmpty():
                    with QPainter(self._image) as inner:
                        inner.translate(-left, -top)
                        inner.setClipRegion(spoilt)
                        paint(inner, spoilt)
                painter.drawImage(piece.topLeft(), self._image, piece.translated(-left, -top))
        self._fresh = QRegion(rect_of(view))
