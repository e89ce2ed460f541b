"""The whole map as one image."""

import os
from pathlib import Path

from PySide6.QtCore import QBuffer, QCoreApplication
from PySide6.QtGui import QGuiApplication, QImage

from marchland.atlas import palette
from marchland.atlas.drawing import OPAQUE, colour, painting
from marchland.atlas.fonts import load_fonts
from marchland.atlas.frame import Frame, usual_layers
from marchland.atlas.layout import Box, Layout
from marchland.atlas.map_painter import MapPainter
from marchland.atlas.markers import draw_markers
from marchland.atlas.overview import draw_spread, political_image
from marchland.errors import MarchlandError
from marchland.formats.atomic import write_atomically
from marchland.grid.grid import Grid
from marchland.world.world import Claims, World

USUAL_SIZE = 1800, 1400
LARGEST_TILE = 220
_USUAL_LARGEST_TILE = 24
_MOST_PIXELS = 200_000_000
_LONGEST_SIDE = 32_000
_PIECE = 2048
"""A large picture is painted a piece at a time, so that only the picture itself grows with its size."""
_own_application: list[QGuiApplication] = []


def ensure_application() -> None:
    """Text needs an application, though no screen."""
    if QCoreApplication.instance() is None:
        # Windows' offscreen platform knows no system fonts, and its own needs no screen.
        platform = ["-platform", "offscreen"] if os.name != "nt" else []
        _own_application.append(QGuiApplication(["marchland", *platform]))
    load_fonts()


def draw_picture(world: World, claims: Claims, layout: Layout, layers: frozenset[str]) -> QImage:
    bounds = layout.bounds
    if bounds.width * bounds.height > _MOST_PIXELS or max(bounds.width, bounds.height) > _LONGEST_SIDE:
        raise MarchlandError(
            f"a picture of {bounds.width:,} × {bounds.height:,} pixels is too large; choose smaller tiles"
        )
    ensure_application()
    image = QImage(bounds.width, bounds.height, OPAQUE)
    atlas = MapPainter()
    with painting(image) as painter:
        painter.translate(-bounds.left, -bounds.top)
        for top in range(bounds.top, bounds.bottom, _PIECE):
            for left in range(bounds.left, bounds.right, _PIECE):
                piece = Box(left, top, min(_PIECE, bounds.right - left), min(_PIECE, bounds.bottom - top))
                frame = Frame(world, claims, layout, piece, layers)
                atlas.finish(frame)
                painter.setClipRect(left, top, piece.width, piece.height)
                atlas.paint(painter, frame)
    return image


def thumbnail(
    world: World,
    claims: Claims,
    width: int,
    height: int,
    ratio: float,
    *,
    quick: bool = False,
    bare: bool = False,
) -> QImage:
    """The whole map within a size in pixels. A `quick` one has plain tiles, a `bare` one no markers."""
    layout = Layout.fitting(world.grid, width, height, ratio)
    layers = (
        usual_layers(world)
        - {"city_names", "nations", "labels"}
        - ({"starts", "cities", "bases"} if bare else set())
    )
    if not quick:
        return draw_picture(world, claims, layout, layers)
    image = QImage(layout.bounds.width, layout.bounds.height, OPAQUE)
    image.fill(colour(palette.SEA))
    with painting(image) as painter:
        painter.translate(0, -layout.bounds.top)
        draw_spread(
            painter, political_image(world, claims), layout, layout.bounds, smooth=layout.tile_size < 2
        )
        draw_markers(painter, Frame(world, claims, layout, layout.bounds, layers), layout.bounds)
    return image


def usual_layout(grid: Grid) -> Layout:
    layout = Layout.fitting(grid, *USUAL_SIZE)
    return layout if layout.zoom <= _USUAL_LARGEST_TILE else Layout.at(grid, _USUAL_LARGEST_TILE)


def save_picture(
    world: World,
    claims: Claims,
    path: Path,
    tile_size: int | None = None,
    layers: frozenset[str] | None = None,
) -> None:
    if path.suffix.lower() != ".png":
        raise MarchlandError("a picture's name must end in .png", path)
    if tile_size is not None and not 1 <= tile_size <= LARGEST_TILE:
        raise MarchlandError(f"the tile size must be from 1 to {LARGEST_TILE} pixels, not {tile_size}")
    layout = Layout.at(world.grid, tile_size) if tile_size else usual_layout(world.grid)
    image, buffer = (
        draw_picture(world, claims, layout, usual_layers(world) if layers is None else layers),
        QBuffer(),
    )
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, bytes(buffer.data().data()))
