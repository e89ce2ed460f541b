"""A stand-in for a game client's screenshot: part of a map, with its tiles squashed as a tileset's are."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPolygonF

from marchland.atlas import palette
from marchland.atlas.drawing import colour, painting, pen
from marchland.atlas.layout import Layout

SIZE = 440, 270


class Screenshot:
    def __init__(self, world, claims, middle):
        self._layout = Layout(world.grid, 48, 28)
        self._middle = [float(each) for each in self._layout.centres(world.grid.tile(middle))]
        x, y = self._pixels(np.arange(world.grid.size))
        self.tiles = np.flatnonzero((x > 0) & (x < SIZE[0]) & (y > 0) & (y < SIZE[1]))
        self._world, self._claims = world, claims

    @property
    def image(self):
        world, claims, image = self._world, self._claims, QImage(*SIZE, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.black)
        with painting(image) as painter:
            for tile in self.tiles.tolist():
                at = self.pixel(world.grid.position(tile))
                holder = world.players.get(int(claims.owner[tile]))
                painter.setPen(pen(holder.colour if holder else "#444444", 1.5))
                painter.setBrush(colour(palette.terrain_colour(world.terrain_at(tile), close=True) * 0.7))
                painter.drawPolygon(QPolygonF([at + QPointF(*each) * 0.95 for each in self._layout.corners]))
                if city := world.cities.get(tile):
                    painter.setPen(pen("#ffffff"))
                    painter.drawText(at - QPointF(20, -4), f"{city.size} {city.name}")
        return image

    def _pixels(self, tiles):
        x, y = self._layout.centres_near(tiles, *self._middle)
        return x - self._middle[0] + SIZE[0] / 2, y - self._middle[1] + SIZE[1] / 2

    def pixel(self, at):
        return QPointF(*map(float, self._pixels(self._layout.grid.tile(at))))
