"""The top layer: names and markers, kept as one picture a little larger than the view."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from PySide6.QtGui import QImage, QPainter

from marchland.arrays import Floats
from marchland.atlas.chunks import Job
from marchland.atlas.drawing import blank_image, painting
from marchland.atlas.frame import Frame
from marchland.atlas.layout import Box, Layout
from marchland.atlas.lettering import shortened
from marchland.atlas.markers import base_marks, base_tiles, draw_markers
from marchland.atlas.placement import place_names, wants_realm_names
from marchland.atlas.typesetter import Lettered
from marchland.world.world import World

_SLACK = 96
_ZOOMS_KEPT = 6
_GRIP = 3

Showing = tuple[Lettered, float, float]
"""A name, and where in the plane the centre of its tile shows."""


class _Inputs:
    """Parts of a frame, alike when each is the very same object."""

    def __init__(self, settings: tuple[object, ...], *parts: object) -> None:
        self._settings, self._parts = settings, parts

    def matches(self, other: "_Inputs") -> bool:
        return self._settings == other._settings and list(map(id, self._parts)) == list(map(id, other._parts))


def _lettered_parts(world: World) -> tuple[object, ...]:
    return world.cities, world.labels, world.names, world.markers


@dataclass(frozen=True, eq=False)
class _Placement:
    inputs: _Inputs
    frame: Frame
    names: list[Lettered]

    @cached_property
    def reaches(self) -> Floats:
        return np.asarray(np.array([name.reach for name in self.names]) * self.frame.layout.ratio)


def _placement_inputs(frame: Frame) -> _Inputs:
    world = frame.world
    claims = frame.claims if wants_realm_names(frame.layout, frame.layers) and world.players else None
    settings = frame.layout, frame.layers, base_tiles(world).tobytes()
    return _Inputs(settings, *_lettered_parts(world), world.starts, world.players, world.terrain, claims)


def _present_tiles(placement: _Placement, world: World) -> list[int]:
    """Where each name belongs in a world that may have changed since it was placed; -1 if it has gone."""
    then = placement.frame.world
    if _Inputs((), *_lettered_parts(then)).matches(_Inputs((), *_lettered_parts(world))):
        return [name.tile for name in placement.names]
    cities = {city.id: city for city in world.cities.values()}

    def tile_of(name: Lettered) -> int:
        subject = name.subject
        if subject.layer == "city_names":
            city = cities.get(subject.id)
            same = city and (city is then.cities.get(city.tile) or shortened(city.name) == subject.text)
            return city.tile if city and same else -1
        if subject.layer == "notes" or subject.plain_label:
            return name.tile if subject.id in (world.labels if subject.plain_label else world.markers) else -1
        if subject.layer == "labels":
            now = world.names.get(subject.id)
            return name.tile if now and not now.hidden else -1
        return name.tile

    return list(map(tile_of, placement.names))


def _showings(placement: _Placement | None, frame: Frame, box: Box) -> list[Showing]:
    layout = frame.layout
    if placement is None or not placement.names:
        return []
    then = placement.frame.layout
    # Until they are placed again, names from a much closer zoom would pile up.
    if (then.grid, then.ratio) != (layout.grid, layout.ratio) or layout.zoom < 0.6 * then.zoom:
        return []
    tiles = np.array(_present_tiles(placement, frame.world))
    which, x, y = layout.centres_in(tiles, box.grown(int(placement.reaches.max())))
    reach = placement.reaches[which]
    near = (
        (tiles[which] >= 0)
        & (x + reach > box.left)
        & (x - reach < box.right)
        & (y + reach > box.top)
        & (y - reach < box.bottom)
    )
    found = zip(
        map(placement.names.__getitem__, which[near].tolist()),
        x[near].tolist(),
        y[near].tolist(),
        strict=True,
    )
    return [showing for showing in found if showing[0].subject.layer in frame.layers]


class Names:
    def __init__(self, sheet: Box | None = None) -> None:
        """With a `sheet`, no name reaches past it."""
        self._sheet = sheet
        self._placement: _Placement | None = None
        self._by_zoom: dict[Layout, _Placement] = {}
        self._picture: tuple[_Inputs, Box, QImage] | None = None

    @property
    def placed(self) -> list[Lettered]:
        return self._placement.names if self._placement else []

    def jobs(self, frame: Frame) -> list[Job]:
        inputs, known = _placement_inputs(frame), self._by_zoom.get(frame.layout)
        return (
            [] if known and inputs.matches(known.inputs) else [("names", partial(self._place, frame, inputs))]
        )

    def _place(self, frame: Frame, inputs: _Inputs) -> None:
        placement = _Placement(inputs, frame, place_names(frame, self._sheet))
        # Shaping the text in view is slow too, so it is done here and not in the next frame.
        for name, _, _ in _showings(placement, frame, frame.box.grown(3 * _SLACK)) if not self._sheet else ():
            name.sprite().prepare()
        others = [pair for pair in self._by_zoom.items() if pair[0] != frame.layout]
        self._by_zoom = dict([*others[1 - _ZOOMS_KEPT :], (frame.layout, placement)])
        self._placement = placement

    def at(self, frame: Frame, x: float, y: float) -> Showing | None:
        """The name whose letters are under a point of the plane."""
        for name, left, top in _showings(self._placement, frame, Box(int(x), int(y), 1, 1)):
            dx, dy = (x - left) / frame.layout.ratio, (y - top) / frame.layout.ratio
            if any(r[0] - _GRIP < dx < r[2] + _GRIP and r[1] - _GRIP < dy < r[3] + _GRIP for r in name.rects):
                return name, left, top
        return None

    def stamp_all(self, painter: QPainter, frame: Frame, box: Box) -> None:
        ratio = frame.layout.ratio
        for name, x, y in _showings(self._placement, frame, box):
            name.sprite().stamp(painter, x + name.offset[0] * ratio, y + name.offset[1] * ratio)
        draw_markers(painter, frame, box)

    def draw(self, painter: QPainter, frame: Frame) -> None:
        world, view = frame.world, frame.box
        self._placement = self._by_zoom.get(frame.layout, self._placement)
        parts = *_lettered_parts(world), world.starts, world.players, world.units
        inputs = _Inputs((frame.layout, frame.layers, base_marks(world)), self._placement, *parts)
        if not (self._picture and inputs.matches(self._picture[0]) and self._picture[1].holds(view)):
            box = view.grown(_SLACK)
            image = blank_image(box.width, box.height)
            with painting(image) as layer:
                layer.translate(-box.left, -box.top)
                self.stamp_all(layer, frame, box)
            self._picture = inputs, box, image
        _, box, image = self._picture
        painter.drawImage(
            view.left, view.top, image, view.left - box.left, view.top - box.top, view.width, view.height
        )
