"""The dark frame round the map."""

from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from marchland.assets import RESOURCES
from marchland.atlas import palette
from marchland.atlas.drawing import blank_image, colour, painting
from marchland.atlas.fonts import SANS, SERIF, load_fonts
from marchland.rules.ruleset import Colour

BAR, PANEL, FIELD, RULE, RAISED = "#1b1f25", "#252a32", "#181b20", "#363d48", "#414956"
TEXT, HINT, FAINT, ACCENT, CREAM = "#e3e6ea", "#98a1ae", "#68717e", "#dfb168", "#f1e7d0"
GAIN, LOSS = "#8fcf9b", "#ec8577"
_ICONS = RESOURCES / "icons"
_ICON_INK = b"#b4bcc8"


def apply_theme(application: QApplication) -> None:
    load_fonts()
    application.setStyle("Fusion")
    font = QFont(SANS)
    font.setPixelSize(12)
    application.setFont(font)
    role = QPalette.ColorRole
    colours = QPalette(QColor(PANEL))
    for paint, roles in {
        PANEL: (role.Window, role.Button, role.AlternateBase),
        FIELD: (role.Base, role.ToolTipBase),
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
        FAINT: (role.PlaceholderText,),
        "#54492f": (role.Highlight,),
        ACCENT: (role.Link, role.Accent),
    }.items():
        for each in roles:
            colours.setColor(each, QColor(paint))
    for each in (role.WindowText, role.Text, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, each, QColor(FAINT))
    application.setPalette(colours)
    application.setWindowIcon(icon("marchland", (32, 128)))


def apply_style_sheet(application: QApplication) -> None:
    names = {name: value for name, value in globals().items() if name.isupper() and isinstance(value, str)}
    sheet = Template((RESOURCES / "theme.qss").read_text("utf-8"))
    application.setStyleSheet(
        sheet.substitute(names, SERIF=SERIF, ICONS=_ICONS.as_posix().replace('"', '\\"'))
    )


def _rendered(svg: bytes, side: int) -> QPixmap:
    image = blank_image(side, side)
    with painting(image) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    return QPixmap.fromImage(image)


@cache
def icon(name: str, sides: tuple[int, ...] = (16, 20, 32, 40)) -> QIcon:
    """Lit when its button is checked."""
    svg = (_ICONS / f"{name}.svg").read_bytes()
    made = QIcon()
    for side in sides:
        made.addPixmap(_rendered(svg, side))
        made.addPixmap(_rendered(svg.replace(_ICON_INK, ACCENT.encode()), side), state=QIcon.State.On)
        made.addPixmap(_rendered(svg.replace(_ICON_INK, b"#4f5763"), side), QIcon.Mode.Disabled)
    return made


@cache
def swatch_icon(player_colour: Colour) -> QIcon:
    image = blank_image(48, 48)
    with painting(image) as painter:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(palette.swatch(player_colour)))
        painter.drawRoundedRect(QRectF(8, 8, 32, 32), 7, 7)
    made = QIcon(QPixmap.fromImage(image))
    made.addPixmap(QPixmap.fromImage(image), QIcon.Mode.Selected)
    return made
