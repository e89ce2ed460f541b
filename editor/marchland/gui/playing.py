"""Playing one nation: the map as it sees it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from marchland.arrays import Ints
from marchland.atlas.frame import Frame
from marchland.gui import overlays
from marchland.gui.background import Newest
from marchland.gui.session import Session
from marchland.gui.tints import BLUE
from marchland.gui.veiling import View, blank_view, next_view
from marchland.vision.names import visible_names
from marchland.vision.sight import Sight, sight_of
from marchland.world.gazetteer import all_names
from marchland.world.names import Name
from marchland.world.pieces import NOBODY
from marchland.world.world import Claims, World

_MOST_TILES_AT_ONCE = 60_000
_VIEWS_KEPT = 4
_Question = tuple[World, Claims, int]


def _answer(question: _Question, last: View) -> tuple[_Question, View]:
    world, claims, player = question
    return question, next_view(sight_of(world, claims), player, last)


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
        self.pointed_at: tuple[Ints, Ints] | None = None
        """The tiles of a name that is on offer, and those that it would gain."""
        self._worker = Newest(session.background, self._arrived)
        self._asked: _Question | None = None
        self._views: dict[_Question, View] = {}
        """Oldest first."""
        session.opened.connect(lambda: self.choose(player=NOBODY))
        session.edited.connect(self._keep_valid)

    def choose(self, **choices: Any) -> None:
        for name, value in choices.items():
            setattr(self, name, value)
        if self.viewer == NOBODY:
            self._worker.cancel()
            self._asked, self._views = None, {}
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
    def viewer(self) -> int:
        """The nation whose knowledge is all that may be shown or used, or NOBODY."""
        return self.player if self.veiled else NOBODY

    def in_question(self, actor: int) -> int:
        """The nation that is played, or else the one that acts."""
        return actor if self.player == NOBODY else self.player

    @property
    def sight(self) -> Sight:
        """Of the document's own world, once its borders are there."""
        settled = self._session.settled
        return sight_of(settled.world, settled.claims)

    def name_lister(self) -> Callable[[], Sequence[Name]]:
        """What lists the names, cities' too, that the viewer knows. It may run off the GUI thread."""
        settled, viewer = self._session.settled, self.viewer
        if viewer == NOBODY:
            return partial(all_names, self._session.world)
        if viewer not in settled.world.players or settled.world.grid != self._session.world.grid:
            return list
        return lambda: visible_names(sight_of(settled.world, settled.claims), viewer)

    def dressed(self, frame: Frame) -> Frame:
        if not (self.veiled and self.player in frame.world.players):
            return frame
        view = self._view((frame.world, frame.claims, self.player))
        return replace(frame, world=view.world, claims=view.claims, fog=view.fog)

    def _view(self, question: _Question) -> View:
        """On a large map the player's last view stands in, until the answer comes from the background."""
        if question in self._views:
            return self._views[question]
        world, _, player = question
        earlier = [
            view
            for (then, _, viewer), view in self._views.items()
            if (then.grid, viewer) == (world.grid, player)
        ]
        last = earlier[-1] if earlier else blank_view(world)
        if world.grid.size <= _MOST_TILES_AT_ONCE:
            self._keep(_answer(question, last))
            return self._views[question]
        if question != self._asked:
            self._asked = question
            self._worker.request(partial(_answer, question, last))
        return last

    def _keep(self, answered: tuple[_Question, View]) -> None:
        self._views = dict([*self._views.items(), answered][-_VIEWS_KEPT:])

    def _arrived(self, answered: tuple[_Question, View]) -> None:
        self._keep(answered)
        self._asked = self._asked if self._worker.busy else None
        self.changed.emit()
        self._session.shown.emit()

    def paint(self, painter: QPainter, frame: Frame) -> None:
        if self.pointed_at:
            overlays.highlight_tiles(painter, frame, self.pointed_at[0])
            overlays.shade_tiles(painter, frame, self.pointed_at[1], BLUE, 0.55)
