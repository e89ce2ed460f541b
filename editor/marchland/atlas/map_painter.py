"""Lays the layers of a frame over one another."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter

from marchland.atlas import palette
from marchland.atlas.chunks import Chunk, Chunks, Job, Style, boxes_in
from marchland.atlas.drawing import colour, saved
from marchland.atlas.frame import Frame
from marchland.atlas.layout import Box
from marchland.atlas.marks import Marks
from marchland.atlas.names import Names
from marchland.atlas.outlines import fill_tiles
from marchland.atlas.overview import Political, draw_plain_terrain, draw_spread, terrain_image
from marchland.atlas.ownership import Ownership
from marchland.atlas.washes import WashLayer

_BASE, _INK = 0, 1
_MOST_SKETCHED = 1500


class MapPainter:
    """Paints at once with what it has. `jobs` lists the slow work that would complete the picture."""

    def __init__(self) -> None:
        self.chunks = Chunks()
        self.names = Names()
        self._land, self._sea, self._tiles = Ownership("land"), Ownership("sea"), Ownership("tiles")
        self._political = Political()
        self._fog = WashLayer()
        self._last_whole: Style | None = None

    def terrain_jobs(self, frame: Frame, margin: int = 0) -> list[Job]:
        return self.chunks.jobs(frame, margin) if frame.layout.detailed else []

    def paint_ground(self, painter: QPainter, frame: Frame) -> None:
        """All but the names and markers. The painter's coordinates are those of the plane."""
        self._paint_land_and_borders(painter, frame)
        self._fog.draw(painter, frame, frame.fog)

    def _paint_land_and_borders(self, painter: QPainter, frame: Frame) -> None:
        view, layout, layers = frame.box, frame.layout, frame.layers
        bounds = layout.bounds
        inside_x = layout.wraps[0] or (view.left >= bounds.left and view.right <= bounds.right)
        inside_y = layout.wraps[1] or (view.top >= bounds.top and view.bottom <= bounds.bottom)
        if not (inside_x and inside_y and layout.detailed):
            painter.fillRect(QRect(view.left, view.top, view.width, view.height), colour(palette.PAPER))
        if not layout.detailed:
            self._paint_far(painter, frame)
            return
        style = Style.of(frame)
        showings = [
            (self.chunks.get(style, box), Box(x, y, box.width, box.height))
            for box, x, y in boxes_in(layout, view)
        ]
        if all(chunk for chunk, _ in showings):
            self._last_whole = style
        with saved(painter):
            left, width = (view.left, view.width) if layout.wraps[0] else (bounds.left, bounds.width)
            top, height = (view.top, view.height) if layout.wraps[1] else (bounds.top, bounds.height)
            painter.setClipRect(QRect(left, top, width, height), Qt.ClipOperation.IntersectClip)
            self._paint_terrain(painter, frame, showings, _BASE)
            if "borders" in layers:
                (self._tiles if frame.exact else self._land).draw(painter, frame)
            self._paint_terrain(painter, frame, showings, _INK)
            self._patch(
                painter, frame, [chunk for chunk, _ in showings if chunk and not chunk.shows(frame.world)]
            )
            if {"borders", "sea_claims"} <= layers and not frame.exact:
                self._sea.draw(painter, frame)

    def _paint_far(self, painter: QPainter, frame: Frame) -> None:
        if "borders" in frame.layers:
            image = self._political.image(frame.world, frame.claims, sea_claims="sea_claims" in frame.layers)
        else:
            image = terrain_image(frame.world)
        draw_spread(painter, image, frame.layout, frame.box, smooth=frame.layout.tile_size < 2)

    def _paint_terrain(
        self, painter: QPainter, frame: Frame, showings: list[tuple[Chunk | None, Box]], part: int
    ) -> None:
        for chunk, box in showings:
            if chunk:
                painter.drawImage(box.left, box.top, chunk.ink if part == _INK else chunk.base)
                continue
            with saved(painter):
                painter.setClipRect(
                    QRect(box.left, box.top, box.width, box.height), Qt.ClipOperation.IntersectClip
                )
                if not self._paint_scaled(painter, frame, box, part) and not (frame.exact and part == _INK):
                    draw_plain_terrain(painter, frame, box, water_only=part == _INK)

    def _paint_scaled(self, painter: QPainter, frame: Frame, box: Box, part: int) -> bool:
        """Stretch the chunks of the last complete picture over a box, if they cover it."""
        style, layout = self._last_whole, frame.layout
        if style is None or style.layout.grid != layout.grid:
            return False
        across, down = (
            layout.brick_width / style.layout.brick_width,
            layout.brick_height / style.layout.brick_height,
        )
        there = Box(
            int(box.left / across), int(box.top / down), int(box.width / across), int(box.height / down)
        ).grown(1)
        earlier = [(self.chunks.get(style, each), each, x, y) for each, x, y in boxes_in(style.layout, there)]
        if not all(chunk for chunk, *_ in earlier):
            return False
        for chunk, each, x, y in earlier:
            assert chunk
            target = QRectF(x * across, y * down, each.width * across, each.height * down)
            painter.drawImage(target, chunk.ink if part == _INK else chunk.base)
        return True

    @staticmethod
    def _patch(painter: QPainter, frame: Frame, stale: list[Chunk]) -> None:
        """Until their chunks are painted again, show freshly edited tiles in a quick, plain way."""
        world, layout = frame.world, frame.layout
        earlier = {
            (id(each.world.terrain), id(each.world.extras)): each.world for each in stale if each.world
        }
        if not earlier:
            return
        near = layout.patch_over(frame.box.grown(round(2 * layout.tile_size))).tiles
        repainted, furnished = np.zeros((2, len(near)), np.bool_)
        for other in earlier.values():
            repainted |= other.terrain.take(near) != world.terrain.take(near)
            if other.extras is not world.extras and other.extras.shape == world.extras.shape:
                furnished |= (world.extras.take(near, 1) & ~other.extras.take(near, 1)).any(0)
        tiles = near[repainted]
        kinds = world.terrain[tiles]
        for kind in np.unique(kinds).tolist():
            paint = colour(palette.terrain_colour(world.terrains[kind], close=True))
            fill_tiles(painter, layout, tiles[kinds == kind], frame.box, paint)
        if 0 < furnished.sum() <= _MOST_SKETCHED:
            marks = Marks(world, layout, frame.box, exact=frame.exact, only=near[furnished])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marks.sketch_rivers(painter)
            marks.draw_roads(painter)
            marks.draw_extras(painter, resources=True, improvements=True)
