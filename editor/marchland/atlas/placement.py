"""Finding a place for every name that has room, over the whole map, so that none moves during a pan."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from marchland.arrays import Ints
from marchland.atlas import palette
from marchland.atlas.crowding import Crowding, Rect
from marchland.atlas.frame import Frame
from marchland.atlas.layout import SMALLEST_EXACT, Layout
from marchland.atlas.lettering import (
    CAP_HEIGHT,
    DESCENT,
    Face,
    outline_sprite,
    shortened,
    text_sprite,
    text_width,
)
from marchland.atlas.markers import base_tiles, city_rank, marker_scale, shown_cities, symbol_side
from marchland.atlas.realm_names import find_arc, lettered
from marchland.atlas.sprites import Sprite
from marchland.atlas.symbols import city_radius
from marchland.grid.bodies import bodies
from marchland.world.pieces import City
from marchland.world.topography import topography

_LEADING_RANK = 12
_SMALLEST_REALM = 48
"""Logical pixels across."""


@dataclass(frozen=True)
class Name:
    """Anchored to a tile, so that it can still be drawn at another zoom until it is placed anew."""

    layer: str
    text: str
    tile: int
    dx: float
    dy: float
    """Logical pixels from the tile's centre to the sprite's origin."""
    sprite: Callable[[], Sprite]
    rect: Rect
    """The room that it takes, in logical pixels of the plane."""
    city_id: int = 0


class _Placer:
    def __init__(self, frame: Frame) -> None:
        self._frame, self._world, self._layout = frame, frame.world, frame.layout
        self._crowding = Crowding(frame.layout)
        self._text_scale = min(max(frame.layout.zoom / 11, 0.5) ** 0.22, 1.4)
        self.names: list[Name] = []

    def _centre(self, tile: int) -> tuple[float, float]:
        layout = self._layout
        row, column = divmod(tile, layout.grid.width)
        x = (column + 0.5 + 0.5 * (row & layout.grid.staggered)) * layout.brick_width
        return x / layout.ratio, (row + 0.5) * layout.brick_height / layout.ratio

    def reserve(self, tile: int, radius: float) -> None:
        x, y = self._centre(tile)
        self._crowding.take((x, y, x, y), radius)

    def radius_of(self, city: City) -> float:
        return (city_radius(city.size) + 0.5) * marker_scale(self._layout)

    def _beside(self, name: Name, face: Face, radius: float, margin: float) -> None:
        """Right of its tile, else left, above, below or at a corner. Without a radius, first on it."""
        face = replace(face, size=round(face.size * self._text_scale * 2) / 2)
        x, y = self._centre(name.tile)
        width, cap, gap = text_width(name.text, face), CAP_HEIGHT * face.size, radius + 2
        above, below = -gap - DESCENT * face.size, gap + cap + 1
        spots = [(gap, cap / 2), (-gap - width, cap / 2), (-width / 2, above), (-width / 2, below)]
        spots += [(dx, dy) for dx in (gap, -gap - width) for dy in (-radius, radius + cap)]
        for dx, dy in spots if radius else [(-width / 2, cap / 2), *spots]:
            rect = x + dx, y + dy - cap - 1, x + dx + width, y + dy + DESCENT * face.size
            if self._crowding.is_free(rect):
                self._crowding.take(rect, margin)
                sprite = partial(text_sprite, name.text, face, self._layout.ratio)
                self.names.append(replace(name, dx=dx, dy=dy, sprite=sprite, rect=rect))
                return

    def _unplaced(self, layer: str, text: str, tile: int, city_id: int = 0) -> Name:
        return Name(
            layer, shortened(text), tile, 0, 0, partial(text_sprite, "", Face(1), 1), (0, 0, 0, 0), city_id
        )

    def name_city(self, city: City) -> None:
        rank = city_rank(city)
        face = (
            Face(15.5, weight=0.5)
            if rank >= 14
            else Face(13, weight=0.3)
            if rank >= 8
            else Face(11.5, weight=0.2)
        )
        # Small places keep their distance, so that a crowded coast thins out instead of filling up.
        margin = (2 if rank >= 8 else 3.5 if rank >= 4 else 5) * min(max(12 / self._layout.zoom, 0.5), 2.4)
        self._beside(
            self._unplaced("city_names", city.name, city.tile, city.id), face, self.radius_of(city), margin
        )

    def name_tile(self, tile: int, text: str) -> None:
        wet = self._world.terrain_at(tile).water
        face = Face(13, palette.SEA_INK if wet else palette.LAND_INK, italic=True, spacing=0.06, weight=0.3)
        radius = self.radius_of(self._world.cities[tile]) if tile in self._world.cities else 0
        self._beside(
            self._unplaced("labels", text, tile), replace(face, halo_alpha=0.3 if wet else 0.8), radius, 2
        )

    def name_realm(self, number: int, tiles: Ints) -> None:
        player, layout = self._world.players[number], self._layout
        text = shortened(self._world.ruleset.nation(player.nation).plural or player.nation).upper()
        arc = find_arc(text, layout, tiles, self._crowding)
        if arc is None:
            return
        ink = tuple(int(part) for part in palette.toned(player.colour, 0.33, 0.06))
        face = Face(arc.size, ink, weight=0.55, halo_alpha=0.45)
        path = lettered(text, face, arc, self._crowding)
        bounds = path.boundingRect()
        middle = bounds.center()
        tile = int(layout.tile_at(middle.x() * layout.ratio, middle.y() * layout.ratio))
        tile = tile if tile >= 0 else int(tiles[0])
        x, y = (
            float(each) / layout.ratio
            for each in layout.centres_near(tile, middle.x() * layout.ratio, middle.y() * layout.ratio)
        )
        sprite = cache(partial(outline_sprite, path.translated(-x, -y), face, layout.ratio))
        self.names.append(
            Name(
                "nations",
                text,
                tile,
                0,
                0,
                sprite,
                (bounds.left(), bounds.top(), bounds.right(), bounds.bottom()),
            )
        )


def _heartlands(frame: Frame) -> list[tuple[int, Ints]]:
    """Each player's largest connected land that is big enough to bear a name, largest first."""
    world, layout = frame.world, frame.layout
    owner = np.where(topography(world).water, -1, frame.claims.owner)
    body = bodies(world.grid, owner)
    area = np.bincount(body)
    body_owner = np.empty(len(area), np.intp)
    body_owner[body] = owner
    largest: dict[int, int] = {}
    for each in np.argsort(-area, kind="stable").tolist():
        if area[each] * layout.zoom**2 < _SMALLEST_REALM**2:
            break
        if body_owner[each] in world.players:
            largest.setdefault(int(body_owner[each]), each)
    return [(number, np.flatnonzero(body == each)) for number, each in largest.items()]


def wants_realm_names(layout: Layout, layers: frozenset[str]) -> bool:
    return {"nations", "borders"} <= layers and layout.zoom < SMALLEST_EXACT


def place_names(frame: Frame) -> list[Name]:
    world, layout, layers = frame.world, frame.layout, frame.layers
    placer = _Placer(frame)
    cities = shown_cities(world.cities, layout) if "cities" in layers else []
    for city in cities:
        placer.reserve(city.tile, placer.radius_of(city))
    symbols = [
        *(base_tiles(world).tolist() if "bases" in layers else ()),
        *(world.starts if "starts" in layers else ()),
    ]
    for tile in symbols if layout.detailed else ():
        if tile not in world.cities:
            placer.reserve(tile, symbol_side(layout) / layout.ratio / 2)
    named = cities if "city_names" in layers else []
    for city in (city for city in named if city_rank(city) >= _LEADING_RANK):
        placer.name_city(city)
    for tile, text in sorted(world.labels.items()) if "labels" in layers else ():
        placer.name_tile(tile, text)
    for number, tiles in _heartlands(frame) if wants_realm_names(layout, layers) and world.players else ():
        placer.name_realm(number, tiles)
    for city in (city for city in named if city_rank(city) < _LEADING_RANK):
        placer.name_city(city)
    return placer.names
