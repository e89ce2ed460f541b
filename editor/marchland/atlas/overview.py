"""The whole map at a texel or two a tile: the minimap, the far view, and a stand-in for unpainted chunks."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from marchland.arrays import Array, Bytes
from marchland.atlas import palette
from marchland.atlas.drawing import image_of, packed, rgb, saved
from marchland.atlas.layout import Box, Layout
from marchland.atlas.ownership import owner_colours
from marchland.grid.grid import Grid
from marchland.memo import remember
from marchland.rules.ruleset import Terrain
from marchland.world.pieces import Player
from marchland.world.world import Claims, World


def texel_image(grid: Grid, pixels: Array) -> QImage:
    """An image from a pixel for each tile."""
    table = pixels.reshape(grid.height, grid.width)
    if grid.staggered:
        table = table.repeat(2, 1)
        table[1::2] = (
            np.roll(table[1::2], 1, 1) if grid.wrap_x else np.column_stack([table[1::2, 0], table[1::2, :-1]])
        )
    return image_of(table)


def _plain_colours(terrains: tuple[Terrain, ...]) -> Array:
    """Between the far and the close colours, since there are no symbols here to tell terrains apart."""
    return np.array(
        [
            0.6 * palette.terrain_colour(each) + 0.4 * palette.terrain_colour(each, close=True)
            for each in terrains
        ]
    ).T


@remember()
def _terrain_images(grid: Grid, terrains: tuple[Terrain, ...], terrain: Bytes) -> tuple[QImage, QImage]:
    pixels = packed(_plain_colours(terrains))
    sea = np.where([each.water for each in terrains], pixels, np.uint32(0))
    return texel_image(grid, pixels.take(terrain)), texel_image(grid, sea.take(terrain))


def terrain_images(world: World) -> tuple[QImage, QImage]:
    """All the terrain, and the water alone."""
    return _terrain_images(world.grid, world.terrains, world.terrain)


@remember()
def _political_colours(
    terrains: tuple[Terrain, ...], players: Mapping[int, Player], owners: int, sea: bool
) -> Array:
    """Pixels by owner + 1, whether on a border, and terrain."""
    ground = _plain_colours(terrains)[:, None, None, :]
    paints = [
        (rgb(palette.PAPER),) * 2,
        *((palette.tint(each), palette.ribbon(each)) for each in owner_colours(players, owners)),
    ]
    water = np.array([each.water for each in terrains])
    share = (
        np.where(water, [[0.1 * sea], [0.2 * sea]], [[0.48], [0.85]])
        * (np.arange(len(paints)) > 0)[:, None, None]
    )
    return packed(ground + (np.array(paints).transpose(2, 0, 1)[..., None] - ground) * share)


@remember()
def _political_image(grid: Grid, terrain: Bytes, claims: Claims, colours: Array) -> QImage:
    owner = claims.owner.reshape(grid.height, grid.width)
    code = (owner + 1).astype(np.int32) * 2
    down = 2 if grid.iso else 1
    code[:-down] |= owner[:-down] != owner[down:]
    code[:, :-1] |= owner[:, :-1] != owner[:, 1:]
    return texel_image(grid, colours.take(code.ravel() * colours.shape[2] + terrain))


def political_image(world: World, claims: Claims, *, sea_claims: bool = True) -> QImage:
    owners = max(int(claims.owner.max()), *world.players, 0) + 1
    colours = _political_colours(world.terrains, world.players, owners, sea_claims)
    colours.flags.writeable = False
    return _political_image(world.grid, world.terrain, claims, colours)


def draw_spread(painter: QPainter, image: QImage, layout: Layout, box: Box, *, smooth: bool) -> None:
    """Stretch one of these images over every copy of the map that meets the box."""
    width, height = layout.period
    with saved(painter):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        for dx, dy in layout.copies(box):
            painter.drawImage(QRectF(dx, dy, width, height), image)
