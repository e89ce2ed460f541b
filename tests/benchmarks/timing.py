"""Driving the real window against the clock."""

import time

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from marchland.formats.files import open_world
from marchland.gui.application import first_window

LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton


def report(name, figure, target=""):
    print(f"{name:62}{figure:>26}  {target}", flush=True)


def report_times(name, seconds, target=""):
    median, slow = np.percentile(seconds, [50, 95]) * 1000
    report(name, f"{median:.1f} ms (95%: {slow:.1f})", target)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def wait_for(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
        time.sleep(0.0002)
    QApplication.processEvents()


def open_window(path):
    window = first_window(open_world(path), path)
    window.resize(1600, 900)
    window.show()
    return window


def settle(window):
    wait_for(lambda: window.canvas.complete and window.session.background.idle)


def drag(window, widget, points, button=LEFT):
    """For each step: until its borders are painted, and the longest that the GUI thread was held."""
    steps, held = [], []
    QTest.mousePress(widget, button, pos=points[0])
    for point in points[1:]:
        start = time.perf_counter()
        held.append(timed(lambda point=point: (QTest.mouseMove(widget, point), QApplication.processEvents())))
        while window.session.latest.world is not window.session.on_show[0]:
            time.sleep(0.0002)
            held.append(timed(QApplication.processEvents))
        QApplication.processEvents()
        steps.append(time.perf_counter() - start)
    QTest.mouseRelease(widget, button, pos=points[-1])
    window.session.go_to(0)
    settle(window)
    return steps, max(held)


def slide(window, key, values):
    slider = window.panels.rules.sliders[key].slider
    there_and_back = [slider.value(), *[*values, *values[-2:0:-1]] * 3]
    return drag(window, slider, [QPoint(round(slider.x_of(value)), 10) for value in there_and_back])


def sweep(canvas, step, count=60):
    middle = canvas.rect().center()
    return [middle + QPoint((n - count // 2) * step, round(60 * np.sin(n / 5))) for n in range(count)]
