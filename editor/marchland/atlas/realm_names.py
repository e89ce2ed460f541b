"""A nation's name, in spaced capitals along an arc across its largest stretch of land."""

import math
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainterPath, QTransform
from scipy import ndimage

from marchland.arrays import Floats, Ints
from marchland.atlas.crowding import Crowding
from marchland.atlas.layout import Layout
from marchland.atlas.lettering import CAP_HEIGHT, Face, outline, text_width

_SMALLEST, _LARGEST = 10.5, 30.0
_TILTS = np.radians([0, -9, 9, -20, 20, -35, 35, -55, 55])
_BENDS = np.array([0.24, -0.24])
_SPACINGS = (0.6, 0.36, 0.18)
_MOST_ANCHORS = 260
_RASTER_SIDE = 220
_LEAST_SCORE = -1.0


@dataclass(frozen=True)
class Arc:
    """Logical pixels in the plane."""

    x: Floats
    y: Floats
    turn: Floats
    size: float


class _Room:
    """A coarse picture of a realm: how deep each point lies in it, and how far from anything lettered."""

    def __init__(self, layout: Layout, tiles: Ints, crowding: Crowding) -> None:
        first_x, first_y = layout.centres(tiles[len(tiles) // 2])
        x, y = (
            values / layout.ratio for values in layout.centres_near(tiles, float(first_x), float(first_y))
        )
        margin = layout.zoom + _LARGEST
        self.left, self.top = x.min() - margin, y.min() - margin
        extent = np.ptp(x) + 2 * margin, np.ptp(y) + 2 * margin
        self.cell = max(2.0, max(extent) / _RASTER_SIDE)
        self.y, self.x = (
            np.mgrid[: int(extent[1] / self.cell), : int(extent[0] / self.cell)] + 0.5
        ) * self.cell
        member = np.zeros(layout.grid.size + 1, np.bool_)
        member[tiles] = True
        inside = member[
            layout.tile_at((self.x + self.left) * layout.ratio, (self.y + self.top) * layout.ratio)
        ]
        self.depth = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1] * self.cell
        free = np.ones(inside.shape, np.bool_)
        rects = (crowding.near(x.mean(), y.mean()) - (self.left, self.top) * 2) / self.cell
        meets = (rects[:, 2:] > 0).all(1) & (rects[:, :2] < inside.shape[::-1]).all(1)
        for left, top, right, bottom in rects[meets].clip(0).astype(int).tolist():
            free[top : bottom + 1, left : right + 1] = False
        self.clearance = ndimage.distance_transform_cdt(np.pad(free, 1))[1:-1, 1:-1] * self.cell
        self.span = math.sqrt(inside.sum()) * self.cell
        self.middle = x.mean() - self.left, y.mean() - self.top

    def places(self, x: Floats, y: Floats) -> Ints:
        height, width = self.depth.shape
        return np.asarray(
            (y / self.cell).clip(0, height - 1).astype(np.intp) * width
            + (x / self.cell).clip(0, width - 1).astype(np.intp)
        )


def _letter_middles(text: str, face: Face) -> Floats:
    widths = np.array([text_width(letter, face) for letter in text])
    middles = np.cumsum(widths + face.spacing * face.size) - widths / 2
    return np.asarray(middles - (middles[0] + middles[-1]) / 2)


def find_arc(text: str, layout: Layout, tiles: Ints, crowding: Crowding) -> Arc | None:
    """The arc that is largest, most central, most level and most inside, with every letter in the clear."""
    room = _Room(layout, tiles, crowding)
    anchors = np.flatnonzero(room.depth > 0.3 * room.depth.max())
    if len(text) < 2 or not len(anchors):
        return None
    anchors = anchors[:: len(anchors) // _MOST_ANCHORS + 1]
    anchor_x, anchor_y = room.x.flat[anchors], room.y.flat[anchors]
    off_centre = np.hypot(anchor_x - room.middle[0], anchor_y - room.middle[1]) / room.span
    tilt, bend = (values.reshape(-1, 1) for values in np.meshgrid(_TILTS, _BENDS))
    largest = min(max(room.span / 8, _SMALLEST), _LARGEST)
    best, best_score = None, _LEAST_SCORE
    for size in sorted(
        {max(round(largest * share), _SMALLEST) for share in (1, 0.82, 0.66, 0.5)}, reverse=True
    ):
        for spacing in _SPACINGS:
            merit = 2.4 * size / largest + 0.9 * spacing - 1.3 * abs(tilt) - 2.2 * off_centre
            shape, anchor = np.nonzero(merit > best_score)
            if not len(shape):
                continue
            along = _letter_middles(text, Face(size, spacing=spacing))
            radius = 2 * along[-1] / bend
            turn = tilt + along / radius
            x = anchor_x[anchor, None] + (radius * (np.sin(turn) - np.sin(tilt)))[shape]
            y = anchor_y[anchor, None] - (radius * (np.cos(turn) - np.cos(tilt)))[shape]
            places = room.places(x, y)
            depth = room.depth.take(places)
            score = (
                merit[shape, anchor] - 7 * (depth < 0.3 * size).mean(1) - 2 * (depth < 0.5 * size + 6).mean(1)
            )
            # A town between two letters would read as a full stop.
            between = room.places((x[:, 1:] + x[:, :-1]) / 2, (y[:, 1:] + y[:, :-1]) / 2)
            score -= 0.8 * (room.clearance.take(between) < 0.3 * size).sum(1)
            score[room.clearance.take(places).min(1) < 0.42 * size + room.cell] = -np.inf
            pick = int(score.argmax())
            if score[pick] > best_score:
                best, best_score = (
                    Arc(x[pick] + room.left, y[pick] + room.top, turn[shape[pick]], size),
                    score[pick],
                )
    return best


def lettered(text: str, face: Face, arc: Arc, crowding: Crowding) -> QPainterPath:
    """The letters set along the arc, whose room is then taken."""
    face = replace(face, size=arc.size)
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for letter, x, y, turn in zip(text, arc.x.tolist(), arc.y.tolist(), arc.turn.tolist(), strict=True):
        glyph = outline(letter, face).translated(-text_width(letter, face) / 2, CAP_HEIGHT * face.size / 2)
        path.addPath(QTransform().translate(x, y).rotateRadians(turn).map(glyph))
        half = 0.42 * face.size
        crowding.take((x - half, y - half, x + half, y + half), 2)
    for x, y in zip((arc.x[1:] + arc.x[:-1]) / 2, (arc.y[1:] + arc.y[:-1]) / 2, strict=True):
        crowding.take((x, y, x, y), 3)
    return path
