"""Cities, bases, starts and units on the map."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtGui import QPainter

from marchland.arrays import Bytes, Ints
from marchland.atlas.frame import Frame
from marchland.atlas.layout import Box, Layout
from marchland.atlas.sprites import base_sprite, city_sprite, note_sprite, start_sprite, unit_sprite
from marchland.memo import remember
from marchland.rules.ruleset import Extra
from marchland.world.pieces import City, Site
from marchland.world.world import World, has_kind

_CLOSEST_FAR_MARKERS = 22
"""Logical pixels. From afar, only the leading city in each square of this side is shown."""


def city_rank(city: City) -> int:
    return city.size + 5 * city.capital


def marker_scale(layout: Layout) -> float:
    return float(min(max(layout.zoom / 11, 0.5) ** 0.62, 3.4))


def symbol_side(layout: Layout) -> float:
    """Device pixels across a base or a start."""
    return round(min(max(0.62 * layout.zoom, 4 + 0.4 * layout.zoom), 44) * layout.ratio)


@remember()
def shown_cities(cities: Mapping[int, City], layout: Layout) -> list[City]:
    """Leading cities first."""
    ranked = sorted(cities.values(), key=lambda city: (-city_rank(city), city.id))
    if layout.detailed or not ranked:
        return ranked
    x, y = (
        each // (_CLOSEST_FAR_MARKERS * layout.ratio)
        for each in layout.centres([city.tile for city in ranked])
    )
    _, first = np.unique(y * (x.max() + 1) + x, return_index=True)
    return [ranked[index] for index in np.sort(first)]


@remember()
def _base_tiles(extra_types: tuple[Extra, ...], extras: Bytes) -> Ints:
    return np.flatnonzero(has_kind(extra_types, extras, "base"))


def base_tiles(world: World) -> Ints:
    return _base_tiles(world.extra_types, world.extras)


def base_marks(world: World) -> bytes:
    """Equal for two worlds whose bases look alike, whatever else has been painted."""
    tiles = base_tiles(world)
    kinds = [world.has_extra(extra.name, tiles) for extra in world.extra_types if extra.kind == "base"]
    return b"".join(part.tobytes() for part in (tiles, world.extra_owner[tiles], *kinds))


def _leading_base(world: World, site: Site) -> str:
    """Of several on a tile, the last in the ruleset, which lists a Fortress after its Fort."""
    return next(base.name for base in reversed(world.extra_types) if base.name in site.bases)


def _showings(layout: Layout, tiles: list[int] | Ints, box: Box) -> list[tuple[int, float, float]]:
    which, x, y = layout.centres_in(np.asarray(tiles, np.intp), box.grown(round(30 * layout.ratio)))
    return list(zip(which.tolist(), x.tolist(), y.tolist(), strict=True))


def draw_markers(painter: QPainter, frame: Frame, box: Box) -> None:
    world, layout, layers = frame.world, frame.layout, frame.layers
    side, ratio = symbol_side(layout), layout.ratio
    if "bases" in layers and layout.detailed:
        tiles = base_tiles(world)
        for index, x, y in _showings(layout, tiles, box):
            site = world.site(int(tiles[index]))
            owner = world.players.get(site.base_owner)
            base_sprite(_leading_base(world, site), owner.colour if owner else None, side, ratio).stamp(
                painter, x, y
            )
    if "starts" in layers:
        for _, x, y in _showings(layout, list(world.starts), box):
            start_sprite(max(side, 9 * ratio), ratio).stamp(painter, x, y)
    if "notes" in layers:
        for _, x, y in _showings(layout, list(world.markers), box):
            note_sprite(max(side, 11 * ratio), ratio).stamp(painter, x, y)
    if "units" in layers and layout.detailed:
        stacks = {unit.tile: unit.owner for unit in world.units.values()}
        owners, shift = list(stacks.values()), layout.tile_size * 0.2
        for index, x, y in _showings(layout, list(stacks), box):
            unit_sprite(world.players[owners[index]].colour, side * 0.7, ratio).stamp(
                painter, x - shift, y - shift
            )
    if "cities" in layers:
        cities, scale = shown_cities(world.cities, layout), marker_scale(layout) * ratio
        for index, x, y in reversed(_showings(layout, [city.tile for city in cities], box)):
            city_sprite(cities[index].size, cities[index].capital, scale).stamp(painter, x, y)
