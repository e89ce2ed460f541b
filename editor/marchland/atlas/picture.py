"""The whole map as one image."""

import os
from pathlib import Path

from PySide6.QtCore import QBuffer, QCoreApplication
from PySide6.QtGui import QGuiApplication, QImage

from marchland.atlas.drawing import OPAQUE, painting
from marchland.atlas.fonts import load_fonts
from marchland.atlas.frame import Frame, usual_layers
from marchland.atlas.layout import LARGEST, Box, Layout
from marchland.atlas.map_painter import MapPainter
from marchland.errors import MarchlandError
from marchland.formats.atomic import write_atomically
from marchland.world.world import Claims, World

USUAL_SIZE = 1800, 1400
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
            f"a picture of {bounds.width:,} × {bounds.height:,} pixels is too large; choose a smaller tile size"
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


def save_picture(
    world: World,
    claims: Claims,
    path: Path,
    tile_size: int | None = None,
    layers: frozenset[str] | None = None,
) -> None:
    if path.suffix.lower() != ".png":
        raise MarchlandError("a picture's name must end in .png", path)
    if tile_size is not None and not 1 <= tile_size <= 2 * LARGEST:
        raise MarchlandError(f"the tile size must be from 1 to {2 * LARGEST} pixels, not {tile_size}")
    layout = Layout.at(world.grid, tile_size) if tile_size else Layout.fitting(world.grid, *USUAL_SIZE)
    if not tile_size and layout.zoom > 24:
        layout = Layout.at(world.grid, 24)
    buffer = QBuffer()
    draw_picture(world, claims, layout, usual_layers(world) if layers is None else layers).save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, bytes(buffer.data().data()))
