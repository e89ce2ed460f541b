"""Refreshing a panel: only while it is visible, and at a pace that leaves frames their time."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, SignalInstance
from PySide6.QtWidgets import QWidget

from marchland.gui.background import Throttle
from marchland.gui.overriding import qt_override

DURING_DRAGS = 70
"""Milliseconds between refreshes of a panel that follows previews."""


class Refresher(QObject):
    def __init__(
        self, panel: QWidget, refresh: Callable[[], None], *signals: SignalInstance, milliseconds: int = 0
    ) -> None:
        super().__init__(panel)
        self._panel, self._refresh = panel, refresh
        self._throttle = Throttle(self, milliseconds, self._run)
        for signal in signals:
            signal.connect(self._throttle.poke if milliseconds else self._run)
        panel.installEventFilter(self)

    def _run(self) -> None:
        if self._panel.isVisible():
            self._refresh()

    @qt_override
    def eventFilter(self, _panel: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._refresh()
        elif event.type() == QEvent.Type.PaletteChange:
            self._run()
        return False
