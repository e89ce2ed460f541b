"""A picture to trace the map from."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from marchland.atlas.drawing import png_bytes
from marchland.atlas.image_input import read_image
from marchland.edits.tracing import SetTracing
from marchland.errors import MarchlandError
from marchland.gui.dialogs.asking import choose_picture, tell
from marchland.gui.panels.panel import Refresher
from marchland.gui.session import Session
from marchland.gui.slider import NumberSlider
from marchland.gui.widgets import (
    STRETCH,
    ElidedLabel,
    NumberBox,
    button,
    column,
    form,
    holder,
    icon_button,
    label,
    row,
)
from marchland.limits import MAX_TILES
from marchland.rules.settings import Number
from marchland.world.pieces import Tracing

_LONGEST_SIDE = 4096
_OPACITY = Number("opacity", 0, 100, "Opacity", "How strongly the picture shows through the map, in percent.")


class TracingSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choose = button(
            "Choose a picture…", self._choose, "A scan, a screenshot or a sketch, to paint over."
        )
        self.remove = icon_button(
            "delete", "Take the picture away", lambda: session.perform("Remove the tracing", SetTracing(None))
        )
        self._name = ElidedLabel("hint")
        self.opacity = NumberSlider(_OPACITY, terse=True)
        self.place = [NumberBox(low, MAX_TILES) for low in (-MAX_TILES, -MAX_TILES, 1, 1)]
        for box in self.place:
            box.setMinimumWidth(50)
            box.valueChanged.connect(self._placed)
        self._controls = holder(
            column(
                self._name,
                self.opacity,
                form({"Corner": row(*self.place[:2]), "Tiles": row(*self.place[2:])}),
            )
        )
        self.setLayout(
            column(
                label("Tracing picture", "heading"), row(self.choose, STRETCH, self.remove), self._controls
            )
        )
        self.opacity.moved.connect(lambda value: session.preview(self._faded(value)))
        self.opacity.chosen.connect(lambda value: session.perform("Fade the tracing", *self._faded(value)))
        session.interrupted.connect(self.opacity.slider.abandon_drag)
        Refresher(self, self.refresh, session.edited, session.interrupted)

    def _faded(self, opacity: int) -> list[SetTracing]:
        tracing = self._session.world.tracing
        return [SetTracing(replace(tracing, opacity=opacity))] if tracing else []

    def _placed(self) -> None:
        if tracing := self._session.world.tracing:
            x, y, width, height = (box.value() for box in self.place)
            self._session.perform(
                "Move the tracing", SetTracing(replace(tracing, place=(x, y, width, height)))
            )

    def _choose(self) -> None:
        if path := choose_picture(self):
            self.load(path)

    def load(self, path: Path) -> None:
        try:
            image = read_image(path)
        except MarchlandError as error:
            tell(self, "That picture cannot be traced.", str(error))
            return
        if max(image.width(), image.height()) > _LONGEST_SIDE:
            image = image.scaled(
                _LONGEST_SIDE,
                _LONGEST_SIDE,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
        grid = self._session.world.grid
        tracing = Tracing(path.name, png_bytes(image), (0, 0, grid.width, grid.height))
        self._session.perform("Add a tracing", SetTracing(tracing))

    def refresh(self) -> None:
        tracing = self._session.world.tracing
        for part in (self._controls, self.remove):
            part.setVisible(tracing is not None)
        if tracing:
            self._name.setText(tracing.name)
            self.opacity.show_value(tracing.opacity)
            for box, value in zip(self.place, tracing.place, strict=True):
                box.show_value(value)
