"""Runs `marchland FILE`, and prints the time of its first frame and of the first in full detail."""

import sys
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from marchland.cli.main import main
from marchland.gui import application


def watch(window):
    QApplication.processEvents()
    print(time.time())
    while window.canvas.atlas.terrain_jobs(window.canvas.frame()):
        time.sleep(0.002)
        QApplication.processEvents()
    print(time.time(), flush=True)
    window.close()


def watched_window(*arguments, make=application.first_window):
    window = make(*arguments)
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(1600, 900)
    QTimer.singleShot(0, window, lambda: watch(window))
    return window


if __name__ == "__main__":
    application.first_window = watched_window
    main(sys.argv[1:])
