"""Files that Finder asks to have opened. Other systems name them on the command line."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtGui import QFileOpenEvent

from marchland.gui.overriding import qt_override
from marchland.gui.window import Window


class OpenRequests(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._opening = window.opening
        application = QCoreApplication.instance()
        assert application
        application.installEventFilter(self)

    @qt_override
    def eventFilter(self, _target: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QFileOpenEvent) and event.file()):
            return False
        self._opening.open_map(Path(event.file()))
        return True
