"""Small pictures that are drawn once and stamped many times."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from marchland.atlas import palette, symbols
from marchland.atlas.drawing import blank_image, painting
from marchland.rules.ruleset import Colour, Extra

UNOWNED = "#cfc7b6"


@dataclass(frozen=True)
class Sprite:
    image: QImage
    left: int
    top: int
    """Of the image, from the point that it is stamped on."""

    @classmethod
    def drawn(cls, bounds: QRectF, scale: float, draw: Callable[[QPainter], None]) -> "Sprite":
        """`draw` works within `bounds`, in units of `scale` device pixels."""
        left, top = math.floor(bounds.left() * scale), math.floor(bounds.top() * scale)
        image = blank_image(
            math.ceil(bounds.right() * scale) - left, math.ceil(bounds.bottom() * scale) - top
        )
        with painting(image) as painter:
            painter.translate(-left, -top)
            painter.scale(scale, scale)
            draw(painter)
        return cls(image, left, top)

    def stamp(self, painter: QPainter, x: float, y: float) -> None:
        painter.drawImage(math.floor(x + 0.5) + self.left, math.floor(y + 0.5) + self.top, self.image)


_UNIT_SQUARE = QRectF(-0.75, -0.75, 1.5, 1.5)


def _hair(side: float, ratio: float) -> float:
    """Lines thicken a little as a symbol grows."""
    return float(ratio / side * max(side / ratio / 12, 0.7) ** 0.45)


@lru_cache(maxsize=512)
def terrain_sprite(look: str, chance: float, side: float, ratio: float) -> Sprite:
    draw = symbols.TERRAIN_SYMBOLS[look][0]
    return Sprite.drawn(_UNIT_SQUARE, side, lambda painter: draw(painter, _hair(side, ratio), chance))


@lru_cache(maxsize=256)
def extra_sprite(extra: Extra, side: float, ratio: float) -> Sprite:
    return Sprite.drawn(
        _UNIT_SQUARE, side, lambda painter: symbols.draw_extra(painter, extra, _hair(side, ratio))
    )


@lru_cache(maxsize=512)
def base_sprite(name: str, owner: Colour | None, side: float, ratio: float) -> Sprite:
    paint = palette.swatch(owner) if owner else UNOWNED
    return Sprite.drawn(
        _UNIT_SQUARE, side, lambda painter: symbols.draw_base(painter, name, paint, _hair(side, ratio))
    )


@lru_cache(maxsize=512)
def unit_sprite(owner: Colour, side: float, ratio: float) -> Sprite:
    paint = palette.swatch(owner)
    return Sprite.drawn(
        _UNIT_SQUARE, side, lambda painter: symbols.draw_unit(painter, paint, _hair(side, ratio))
    )


@lru_cache(maxsize=16)
def start_sprite(side: float, ratio: float) -> Sprite:
    return Sprite.drawn(_UNIT_SQUARE, side, lambda painter: symbols.draw_start(painter, _hair(side, ratio)))


@lru_cache(maxsize=512)
def city_sprite(size: int, capital: bool, scale: float) -> Sprite:
    reach = symbols.city_radius(size) + 3
    bounds = QRectF(-reach, -reach, 2 * reach, 2 * reach)
    return Sprite.drawn(bounds, scale, lambda painter: symbols.draw_city(painter, size, capital))
