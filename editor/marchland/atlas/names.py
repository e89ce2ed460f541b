"""The top layer: names and markers, kept as one picture a little larger than the view."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtGui import QImage, QPainter

from marchland.atlas.chunks import Job
from marchland.atlas.drawing import blank_image, painting
from marchland.atlas.frame import Frame
from marchland.atlas.layout import Box, Layout
from marchland.atlas.lettering import shortened
from marchland.atlas.markers import base_marks, base_tiles, draw_markers
from marchland.atlas.placement import Name, place_names, wants_realm_names
from marchland.world.world import World

_SLACK = 96
_WIDEST_NAME = 420
"""Logical pixels from its tile that a name may reach."""


class _Inputs:
    """Parts of a frame, alike when each is the very same object."""

    def __init__(self, settings: tuple[object, ...], *parts: object) -> None:
        self._settings, self._parts = settings, parts

    def matches(self, other: "_Inputs | None") -> bool:
        return (
            other is not None
            and self._settings == other._settings
            and list(map(id, self._parts)) == list(map(id, other._parts))
        )


@dataclass(frozen=True, eq=False)
class _Placement:
    inputs: _Inputs
    layout: Layout
    names: list[Name]


def _placement_inputs(frame: Frame) -> _Inputs:
    world = frame.world
    claims = frame.claims if wants_realm_names(frame.layout, frame.layers) and world.players else None
    settings = frame.layout, frame.layers, base_tiles(world).tobytes()
    return _Inputs(settings, world.cities, world.labels, world.starts, world.players, world.terrain, claims)


def _anchor(name: Name, world: World, city_tiles: dict[int, int]) -> int:
    """Where a name belongs in a world that may have changed since it was placed; -1 if it has gone."""
    if name.city_id:
        tile = city_tiles.get(name.city_id, -1)
        return tile if tile >= 0 and shortened(world.cities[tile].name) == name.text else -1
    return -1 if name.layer == "labels" and name.tile not in world.labels else name.tile


class Names:
    def __init__(self) -> None:
        self._placement: _Placement | None = None
        self._picture: tuple[_Inputs, Box, QImage] | None = None

    @property
    def placed(self) -> list[Name]:
        return self._placement.names if self._placement else []

    def jobs(self, frame: Frame) -> list[Job]:
        inputs = _placement_inputs(frame)
        if self._placement and inputs.matches(self._placement.inputs):
            return []
        return [("names", partial(self._place, frame, inputs))]

    def _place(self, frame: Frame, inputs: _Inputs) -> None:
        placement = _Placement(inputs, frame.layout, place_names(frame))
        # Shaping the text in view is slow too, so it is done here and not in the next frame.
        for name, _, _ in self._showings(placement, frame, frame.box.grown(_SLACK)):
            name.sprite()
        self._placement = placement

    @staticmethod
    def _showings(placement: _Placement, frame: Frame, box: Box) -> list[tuple[Name, float, float]]:
        layout, world = frame.layout, frame.world
        if (placement.layout.grid, placement.layout.ratio) != (layout.grid, layout.ratio):
            return []
        city_tiles = {city.id: tile for tile, city in world.cities.items()}
        # Until they are placed again, names from a much closer zoom would pile up.
        alike = layout.zoom > 0.6 * placement.layout.zoom
        names = [name for name in placement.names if alike and name.layer in frame.layers]
        tiles = np.array([_anchor(name, world, city_tiles) for name in names], np.intp)
        which, xs, ys = layout.centres_in(tiles, box.grown(round(_WIDEST_NAME * layout.ratio)))
        reach = box.grown(round(160 * layout.ratio))
        return [
            (names[index], x + names[index].dx * layout.ratio, y + names[index].dy * layout.ratio)
            for index, x, y in zip(which.tolist(), xs.tolist(), ys.tolist(), strict=True)
            if tiles[index] >= 0
            and (
                names[index].layer == "nations"
                or (reach.left < x < reach.right and reach.top < y < reach.bottom)
            )
        ]

    def draw(self, painter: QPainter, frame: Frame) -> None:
        world, placement = frame.world, self._placement
        parts = world.cities, world.starts, world.labels, world.players, world.units
        inputs = _Inputs((frame.layout, frame.layers, base_marks(world)), placement, *parts)
        if not (self._picture and inputs.matches(self._picture[0]) and self._picture[1].holds(frame.box)):
            box = frame.box.grown(_SLACK)
            image = blank_image(box.width, box.height)
            with painting(image) as layer:
                layer.translate(-box.left, -box.top)
                for name, x, y in self._showings(placement, frame, box) if placement else ():
                    name.sprite().stamp(layer, x, y)
                draw_markers(layer, frame, box)
            self._picture = inputs, box, image
        _, box, image = self._picture
        view = frame.box
        painter.drawImage(
            view.left, view.top, image, view.left - box.left, view.top - box.top, view.width, view.height
        )
