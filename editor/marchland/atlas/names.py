"""The top layer: names and markers, kept as one picture a little larger than the view."""

from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from operator import is_

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter

from marchland.arrays import Floats, Ints, frozen
from marchland.atlas.chunks import Job
from marchland.atlas.drawing import blank_image, painting
from marchland.atlas.frame import Frame
from marchland.atlas.layout import Box, Layout
from marchland.atlas.lettering import shortened
from marchland.atlas.markers import MARKER_REACH, base_marks, base_tiles, draw_markers
from marchland.atlas.placement import place_names, wants_realm_names
from marchland.atlas.typesetter import Lettered
from marchland.grid.patches import Patch
from marchland.lineage import changed_keys
from marchland.world.world import World

_SLACK = 96
_ZOOMS_KEPT = 6
_GRIP = 3
_MOST_PLACED = 2000
_MOST_MENDED = 8
_FAR_AROUND = 900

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
    within: Patch | None
    """None: the whole map."""

    def serves(self, frame: Frame) -> bool:
        return self.within is None or self.within.covers(frame.layout.patch_over(frame.box.grown(3 * _SLACK)))

    @cached_property
    def tiles(self) -> Ints:
        return np.array([name.tile for name in self.names], np.intp)

    @cached_property
    def reaches(self) -> Floats:
        return np.asarray(np.array([name.reach for name in self.names]) * self.frame.layout.ratio)


def _placement_inputs(frame: Frame) -> _Inputs:
    world = frame.world
    claims = frame.claims if wants_realm_names(frame.layout, frame.layers) and world.players else None
    settings = frame.layout, frame.layers, base_tiles(world).tobytes()
    return _Inputs(settings, *_lettered_parts(world), world.starts, world.players, world.terrain, claims)


def _surroundings(frame: Frame) -> Patch | None:
    """Placing every name of a huge game would take seconds after each edit."""
    if len(frame.world.cities) + len(frame.world.names) <= _MOST_PLACED:
        return None
    return frame.layout.patch_over(frame.box.grown(round(_FAR_AROUND * frame.layout.ratio)))


def _present_tiles(placement: _Placement, world: World) -> Ints:
    """Where each name belongs in a world that may have changed since it was placed; -1 if it has gone."""
    then = placement.frame.world
    if _Inputs((), *_lettered_parts(then)).matches(_Inputs((), *_lettered_parts(world))):
        return placement.tiles
    changed = changed_keys(then.cities, world.cities)
    cities = {city.id: city for tile in changed if (city := world.cities.get(tile))}

    def tile_of(name: Lettered) -> int:
        subject = name.subject
        if subject.layer == "city_names":
            city = cities.get(subject.id) or world.cities.get(name.tile)
            same = (
                city
                and city.id == subject.id
                and (city is then.cities.get(city.tile) or shortened(city.name) == subject.text)
            )
            return city.tile if city and same else -1
        if subject.layer == "notes" or subject.plain_label:
            return name.tile if subject.id in (world.labels if subject.plain_label else world.markers) else -1
        if subject.layer == "labels":
            now = world.names.get(subject.id)
            return name.tile if now and not now.hidden else -1
        return name.tile

    only_cities = all(map(is_, _lettered_parts(then)[1:], _lettered_parts(world)[1:]))
    tiles = placement.tiles.copy()
    for place in np.flatnonzero(np.isin(tiles, changed)).tolist() if only_cities else range(len(tiles)):
        tiles[place] = tile_of(placement.names[place])
    return tiles


def _showings(placement: _Placement | None, frame: Frame, box: Box) -> list[Showing]:
    layout = frame.layout
    if placement is None or not placement.names:
        return []
    then = placement.frame.layout
    # Until they are placed again, names from a much closer zoom would pile up.
    if (then.grid, then.ratio) != (layout.grid, layout.ratio) or layout.zoom < 0.6 * then.zoom:
        return []
    tiles = _present_tiles(placement, frame.world)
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


@dataclass(frozen=True, eq=False)
class _Picture:
    frame: Frame
    placement: _Placement | None
    box: Box
    image: QImage
    tiles: Ints
    """Those whose bases may show on it."""

    def shows_all_but_cities(self, frame: Frame, placement: _Placement | None) -> bool:
        then, now = self.frame.world, frame.world
        parts = "labels", "names", "markers", "starts", "players", *["units"] * ("units" in frame.layers)
        return (
            (self.frame.layout, self.frame.layers) == (frame.layout, frame.layers)
            and self.placement is placement
            and all(getattr(then, part) is getattr(now, part) for part in parts)
            and base_marks(then, self.tiles) == base_marks(now, self.tiles)
        )


class Names:
    def __init__(self, sheet: Box | None = None) -> None:
        """With a `sheet`, no name reaches past it."""
        self._sheet = sheet
        self._placement: _Placement | None = None
        self._by_zoom: dict[Layout, _Placement] = {}
        self._picture: _Picture | None = None
        self._shaped: Box | None = None

    @property
    def placed(self) -> list[Lettered]:
        return self._placement.names if self._placement else []

    def jobs(self, frame: Frame) -> list[Job]:
        inputs, known = _placement_inputs(frame), self._by_zoom.get(frame.layout)
        if not (known and inputs.matches(known.inputs) and known.serves(frame)):
            return [("names", partial(self._place, frame, inputs))]
        ready = self._sheet or (self._shaped and self._shaped.holds(frame.box.grown(2 * _SLACK)))
        return [] if ready else [("names", partial(self._shape, known, frame))]

    def _shape(self, placement: _Placement, frame: Frame) -> None:
        """Drawing text is slow too, so what is in view or soon may be is done here and not in a frame."""
        box = frame.box.grown(4 * _SLACK)
        for name, _, _ in _showings(placement, frame, box):
            name.sprite().prepare()
        self._shaped = box

    def _place(self, frame: Frame, inputs: _Inputs) -> None:
        within = None if self._sheet else _surroundings(frame)
        placement = _Placement(inputs, frame, place_names(frame, self._sheet, within), within)
        if not self._sheet:
            self._shape(placement, frame)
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

    def _stamp_afresh(self, image: QImage, frame: Frame, box: Box, parts: list[Box]) -> None:
        with painting(image) as layer:
            layer.translate(-box.left, -box.top)
            for part in parts:
                rect = QRect(part.left, part.top, part.width, part.height)
                layer.setClipRect(rect)
                layer.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
                layer.fillRect(rect, Qt.GlobalColor.black)
                layer.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
                self.stamp_all(layer, frame, part)

    def _spoilt_by_cities(self, picture: _Picture, frame: Frame) -> list[Box] | None:
        """The parts of the picture that other cities would change, if they are few."""
        layout, placement = frame.layout, picture.placement
        changed = np.array(changed_keys(picture.frame.world.cities, frame.world.cities), np.intp)
        if not len(changed):
            return []
        if len(changed) > _MOST_MENDED or not layout.detailed:
            return None
        reach = MARKER_REACH * layout.ratio
        if placement and placement.names:
            tiles = _present_tiles(placement, picture.frame.world), _present_tiles(placement, frame.world)
            reach = placement.reaches[tiles[0] != tiles[1]].max(initial=reach)
        _, xs, ys = layout.centres_in(changed, picture.box.grown(int(reach)))
        spots = (Box(int(x), int(y), 1, 1).grown(int(reach) + 1) for x, y in zip(xs, ys, strict=True))
        return [reduce(Box.joined, spots)] if len(xs) else []

    def _drawn(self, frame: Frame) -> _Picture:
        old, box = self._picture, frame.box.grown(_SLACK)
        spoilt = None
        if old and old.shows_all_but_cities(frame, self._placement):
            spoilt = self._spoilt_by_cities(old, frame)
            if spoilt is not None and old.box.holds(frame.box):
                if spoilt:
                    self._stamp_afresh(old.image, frame, old.box, spoilt)
                return replace(old, frame=frame)
        image = blank_image(box.width, box.height)
        if old and spoilt is not None:
            # A pan keeps most of the picture.
            with painting(image) as layer:
                layer.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
                layer.drawImage(old.box.left - box.left, old.box.top - box.top, old.image)
        self._stamp_afresh(
            image, frame, box, [*box.without(old.box), *spoilt] if old and spoilt is not None else [box]
        )
        near = frame.layout.patch_over(box.grown(round(MARKER_REACH * frame.layout.ratio)))
        tiles = near.tiles if frame.layout.detailed else np.empty(0, np.intp)
        return _Picture(frame, self._placement, box, image, frozen(tiles))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        self._placement = self._by_zoom.get(frame.layout, self._placement)
        self._picture = self._drawn(frame)
        view, box, image = frame.box, self._picture.box, self._picture.image
        painter.drawImage(
            view.left, view.top, image, view.left - box.left, view.top - box.top, view.width, view.height
        )
