"""A word above the panels that go on describing the real map while the timeline shows an estimate."""

from PySide6.QtWidgets import QLabel

from marchland.gui.session import Session
from marchland.gui.timeline import Timeline


class EstimateNotice(QLabel):
    def __init__(self, session: Session, timeline: Timeline) -> None:
        super().__init__()
        self._session, self._timeline = session, timeline
        self.setProperty("role", "notice")
        self.setContentsMargins(12, 6, 8, 0)
        timeline.moved.connect(self.refresh)

    def refresh(self) -> None:
        self.setText(f"This is turn {self._session.world.turn}, not the estimate.")
        self.setVisible(self._timeline.stage is not None)
