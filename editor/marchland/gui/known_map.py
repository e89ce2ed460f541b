"""The newest world and borders as the viewing nation knows them, for the panels that describe the map."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from marchland.gui.background import Newest
from marchland.gui.outcome import Outcome
from marchland.gui.playing import Playing
from marchland.gui.session import Session
from marchland.vision.known import Known, as_known

_Question = tuple[Outcome, int]


def _answer(question: _Question) -> tuple[_Question, Known]:
    latest, viewer = question
    return question, as_known(latest.world, latest.claims, viewer)


class KnownMap(QObject):
    changed = Signal()
    """Another nation views, or what it knows has been worked out."""

    def __init__(self, session: Session, playing: Playing) -> None:
        super().__init__(session)
        self._session, self._playing = session, playing
        self._worker = Newest(session.background, self._arrived)
        self._asked: _Question | None = None
        self._answered: tuple[_Question, Known] | None = None
        playing.changed.connect(self.changed)

    @property
    def veiled(self) -> bool:
        return self._playing.viewer in self._session.latest.world.players

    def get(self) -> Known | None:
        """None while it is being worked out. `changed` follows."""
        latest = self._session.latest
        if not self.veiled:
            self._asked = self._answered = None
            return Known(latest.world, latest.claims)
        question = latest, self._playing.viewer
        if self._answered and self._answered[0] == question:
            return self._answered[1]
        if question != self._asked:
            self._asked = question
            self._worker.request(partial(_answer, question))
        return None

    def _arrived(self, answered: tuple[_Question, Known]) -> None:
        self._answered = answered
        self.changed.emit()
