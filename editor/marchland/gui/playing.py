"""Playing one nation: the map as it sees it, and overlays of what names do."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from marchland.arrays import Bools, Ints, frozen
from marchland.atlas import palette
from marchland.atlas.frame import Frame, Wash
from marchland.atlas.furniture import key_sprite, patch
from marchland.atlas.sprites import Sprite
from marchland.atlas.washes import WashLayer, fog_washes
from marchland.grid.grid import NOWHERE
from marchland.gui import overlays
from marchland.gui.session import Session
from marchland.memo import remember
from marchland.toponymy.overlays import bribe_percent, cultural_reach, strongest_culture, won_and_lost
from marchland.vision.names import visible_names
from marchland.vision.sight import Sight, sight_of
from marchland.world.pieces import NOBODY
from marchland.world.world import Claims, World

OVERLAYS = {
    "": "None",
    "reach": "Cultural reach",
    "won": "Tiles won and lost by names",
    "vision": "Vision gained",
    "bribe": "Bribe costs",
}
# Blue against orange, which colour-blind eyes tell apart too.
_GOOD, _BAD, _LIGHT = "#0072b2", "#d55e00", "#ffe83a"
_MOST_LEGEND_ROWS = 10


@dataclass(frozen=True, eq=False)
class _View:
    world: World
    claims: Claims
    fog: tuple[Wash, ...]


@remember()
def _view(sight: Sight, player: int) -> _View:
    world, known, seen = sight.world, sight.known(player), sight.seen(player)
    owner = frozen(sight.owners(player))
    hidden_bases = world.has_kind("base") & ~known
    veiled = replace(
        world,
        names={name.id: name for name in visible_names(sight, player) if name.id > 0},
        labels={tile: text for tile, text in world.labels.items() if known[tile]},
        cities={tile: city for tile, city in world.cities.items() if known[tile]},
        units={number: unit for number, unit in world.units.items() if seen[unit.tile]},
        starts={},
        extras=world.extras * ~hidden_bases if hidden_bases.any() else world.extras,
    )
    source = np.where(owner == sight.claims.owner, sight.claims.source, NOWHERE)
    return _View(veiled, Claims(owner, frozen(source)), fog_washes(known, seen))


def _graded(values: Ints, good: int, words: tuple[str, str]) -> list[Wash]:
    """A wash for each value but 0. `good` is the sign that favours the player."""
    top = max(int(np.abs(values).max()), 1)
    return [
        Wash(
            np.flatnonzero(values == value),
            _GOOD if value * good > 0 else _BAD,
            0.2 + 0.4 * abs(value) / top,
            words[value < 0].format(abs(value)),
        )
        for value in np.unique(values[values != 0]).tolist()[::-good]
    ]


def _plain(where: Bools, paint: str, meaning: str) -> Wash:
    return Wash(np.flatnonzero(where), paint, 0.55, f"{meaning}: {int(where.sum()):,}")


@remember()
def overlay_washes(sight: Sight, overlay: str, player: int) -> tuple[Wash, ...]:
    """For the player, or for everyone at once where that has a meaning."""
    world, everyone = sight.world, player == NOBODY
    if overlay == "reach" and everyone:
        who, _ = strongest_culture(world)
        leaders = (world.players[number] for number in np.unique(who[who >= 0]).tolist())
        return tuple(
            Wash(np.flatnonzero(who == each.number), palette.ribbon(each.colour), 0.6, each.nation)
            for each in leaders
        )
    if overlay == "reach":
        return tuple(_graded(cultural_reach(world, player), 1, ("{} nearer", "{} further")))
    if overlay == "won":
        won, lost = won_and_lost(world, sight.claims, None if everyone else player)
        return _plain(won, _GOOD, "Won"), _plain(lost & ~won, _BAD, "Lost to nobody" if everyone else "Lost")
    if overlay == "vision":
        gains = [sight.gained(number) for number in (world.players if everyone else [player])]
        return (_plain(np.logical_or.reduce(gains), _LIGHT, "In sight by names"),) if gains else ()
    if overlay == "bribe" and not everyone:
        return tuple(_graded(bribe_percent(world, sight.claims, player), -1, ("{}% dearer", "{}% cheaper")))
    return ()


@lru_cache(maxsize=2)
def _legend(title: str, washes: tuple[Wash, ...], ratio: float) -> Sprite:
    rows = [
        (patch(wash.paint, palette.SEPIA, wash.alpha), wash.meaning) for wash in washes[:_MOST_LEGEND_ROWS]
    ]
    return key_sprite(title, rows or [(lambda _: None, "Nothing to show")], ratio)


class Playing(QObject):
    changed = Signal()
    pointed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.player = NOBODY
        """NOBODY is the author, who sees all."""
        self.veiled = True
        self.assume_unit = True
        self.overlay = ""
        self.pointed_at: tuple[Ints, Ints] | None = None
        """The tiles of a name that is on offer, and those that it would gain."""
        self._layer = WashLayer()
        session.opened.connect(lambda: self.choose(player=NOBODY, overlay=""))
        session.edited.connect(self._keep_valid)

    def choose(self, **choices: Any) -> None:
        for name, value in choices.items():
            setattr(self, name, value)
        self.point_at(None)
        self.changed.emit()

    def point_at(self, tiles: tuple[Ints, Ints] | None) -> None:
        self.pointed_at = tiles
        self.pointed.emit()

    def _keep_valid(self) -> None:
        self.point_at(None)
        if self.player != NOBODY and self.player not in self._session.world.players:
            self.choose(player=NOBODY)

    @property
    def sight(self) -> Sight:
        """Of the document's own world, once its borders are there."""
        settled = self._session.settled
        return sight_of(settled.world, settled.claims)

    def dressed(self, frame: Frame) -> Frame:
        if not (self.veiled and self.player in frame.world.players):
            return frame
        view = _view(sight_of(frame.world, frame.claims), self.player)
        return replace(frame, world=view.world, claims=view.claims, fog=view.fog)

    def _washes(self) -> tuple[Wash, ...]:
        latest = self._session.latest
        player = self.player if self.player in latest.world.players else NOBODY
        return overlay_washes(sight_of(latest.world, latest.claims), self.overlay, player)

    def paint(self, painter: QPainter, frame: Frame) -> None:
        if self.overlay and self._session.latest.world.grid == frame.world.grid:
            self._layer.draw(painter, frame, self._washes())
        if self.pointed_at:
            overlays.highlight_tiles(painter, frame, self.pointed_at[0])
            overlays.shade_tiles(painter, frame, self.pointed_at[1], _GOOD, 0.55)

    def paint_legend(self, painter: QPainter, frame: Frame) -> None:
        if self.overlay:
            legend, gap = (
                _legend(OVERLAYS[self.overlay], self._washes(), frame.layout.ratio),
                10 * frame.layout.ratio,
            )
            legend.stamp(painter, frame.box.left + gap, frame.box.bottom - legend.height)
