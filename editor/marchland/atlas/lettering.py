"""Map text as outlines with halos. Text is only ever shaped into glyphs, so markup in a name stays text."""

from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath, QTransform

from marchland.atlas import palette
from marchland.atlas.drawing import colour, pen
from marchland.atlas.fonts import DESIGN_SIZE, SERIF, map_font
from marchland.atlas.sprites import Sprite

CAP_HEIGHT = 0.65
DESCENT = 0.22
"""Both as shares of the size."""
_LONGEST = 28


@dataclass(frozen=True)
class Face:
    size: float
    """In logical pixels, as are `weight` and `halo`."""
    ink: str | tuple[int, ...] = palette.INK
    italic: bool = False
    spacing: float = 0.0
    """Between letters, as a share of the size."""
    weight: float = 0.25
    halo: float = 2.2
    halo_alpha: float = 0.72
    family: str = SERIF


def shortened(name: str) -> str:
    """One line, short enough to stand on a map. The inspector shows names whole."""
    line = " ".join(name.split())
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1].rstrip()}…"


def _font(italic: bool, spacing: float, family: str) -> QFont:
    font = map_font(italic=italic, family=family)
    if spacing:
        font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, spacing * DESIGN_SIZE)
    return font


@lru_cache(maxsize=65_536)
def _advance(text: str, italic: bool, spacing: float, family: str) -> float:
    return QFontMetricsF(_font(italic, spacing, family)).horizontalAdvance(text) / DESIGN_SIZE - spacing


def text_width(text: str, face: Face) -> float:
    return _advance(text, face.italic, face.spacing, face.family) * face.size


def outline(text: str, face: Face) -> QPainterPath:
    """From the origin, which is the left end of the baseline."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    path.addText(0, 0, _font(face.italic, face.spacing, face.family), text)
    return QTransform.fromScale(face.size / DESIGN_SIZE, face.size / DESIGN_SIZE).map(path)


def draw_outline(painter: QPainter, path: QPainterPath, face: Face) -> None:
    if face.halo:
        painter.strokePath(path, pen(palette.HALO, face.halo + 0.5, face.halo_alpha))
    painter.fillPath(path, colour(face.ink))
    if face.weight:
        painter.strokePath(path, pen(face.ink, face.weight))


def write(painter: QPainter, x: float, y: float, text: str, face: Face, align: float = 0.0) -> None:
    """`align` is the share of the text that lies left of x."""
    draw_outline(painter, outline(text, face).translated(x - align * text_width(text, face), y), face)


def outline_sprite(path: QPainterPath, face: Face, ratio: float) -> Sprite:
    margin = face.halo + 1
    bounds = path.boundingRect().adjusted(-margin, -margin, margin, margin)
    return Sprite.drawn(bounds, ratio, lambda painter: draw_outline(painter, path, face))


@lru_cache(maxsize=3000)
def text_sprite(text: str, face: Face, ratio: float) -> Sprite:
    return outline_sprite(outline(text, face), face, ratio)
