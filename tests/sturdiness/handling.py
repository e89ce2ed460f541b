"""Finding whatever controls are on show, and working each with the mouse and the keys."""

import re
from functools import cache

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QScrollBar,
    QSplitterHandle,
    QTabBar,
    QTextEdit,
    QWidget,
)
from shiboken6 import isValid

from tests.support.window import CONTROL, LEFT, PLAIN, RIGHT, SHIFT

_TEXTS = ["", " ", "Ashford", "a", "e", "3", "-1", "4, 5", "<b>&amp;", "=1+1", 'a"b\\', "Ærø 東京", "W" * 220]
_LARGEST_TYPED = 60
"""Where a box takes thousands, as for a map's width. Larger maps would only make the run slow."""


def _spot(widget, chance):
    return QPoint(chance.randrange(max(widget.width(), 1)), chance.randrange(max(widget.height(), 1)))


def _push(user, button, _chance):
    user.click_in(button, QPoint(min(8, button.width() // 2), button.height() // 2))


def _pick(user, box, _chance):
    user.click_in(box, QPoint(box.width() - 8, box.height() // 2))


def _enter(user, box, text, chance):
    box.setFocus()
    box.selectAll()
    QTest.keyClick(box, Qt.Key.Key_Delete)
    QTest.sendKeyEvent(QTest.KeyAction.Click, box, Qt.Key.Key_A, text, PLAIN)
    user.keys(*chance.choice([["Tab"], ["Tab"], ["Return"], []]))
    return repr(text[:20])


def _count(user, box, chance):
    low, high = int(box.minimum()), int(box.maximum())
    near = int(box.value()) + chance.randint(-4, 4)
    wanted = chance.choice([near, near, max(low, -_LARGEST_TYPED), high if high < 420 else _LARGEST_TYPED])
    return _enter(user, box, str(wanted), chance)


def _write(user, box, chance):
    return _enter(user, box, chance.choice(_TEXTS), chance)


def _turn(user, bar, chance):
    if shown := [index for index in range(bar.count()) if bar.isTabVisible(index)]:
        user.click_in(bar, bar.tabRect(index := chance.choice(shown)).center())
        return bar.tabText(index)
    return ""


def _choose_row(user, view, chance):
    if not (rows := view.model().rowCount()):
        return ""
    index = view.model().index(row := chance.randrange(rows), 0)
    view.scrollTo(index)
    rect = view.visualRect(index)
    x = chance.choice([rect.left() + 8, rect.center().x(), chance.randrange(max(view.viewport().width(), 1))])
    how = chance.choice(["click"] * 4 + ["Return", "F2", "Space", "Del", "Down", "double"])
    user.click_in(view.viewport(), point := QPoint(x, rect.center().y()))
    if how == "double":
        QTest.mouseDClick(view.viewport(), LEFT, PLAIN, point)
    elif how != "click":
        user.keys(how)
    return f"row {row} {how}"


def wheel(widget, point, notches):
    where = QPointF(point), QPointF(widget.mapToGlobal(point))
    still = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(widget, QWheelEvent(*where, QPoint(), QPoint(0, 120 * notches), *still))


def drag(user, widget, chance, start=None):
    """A click or a drag, which a key may interrupt."""
    widget = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    points = [
        start or _spot(widget, chance),
        *(_spot(widget, chance) for _ in range(chance.choice([0, 0, 1, 2]))),
    ]
    how = {
        "button": chance.choice([LEFT] * 9 + [RIGHT]),
        "modifiers": chance.choice([PLAIN] * 6 + [SHIFT, CONTROL]),
    }
    keys = [chance.choice(["Esc", "Ctrl+Z", "Del", "B", "S", "F5", "+"])] if chance.random() < 0.1 else []
    top, ends = widget.window(), [widget.mapTo(widget.window(), point) for point in points]
    user.press_in(top, ends[0], **how)
    for end in ends[1:]:
        user.move_in(top, end)
        QApplication.processEvents()
    user.keys(*keys)
    if isValid(top):
        user.release_in(top, ends[-1], **how)
    return f"{[point.toTuple() for point in points]} {how['button'].name} {how['modifiers'].name} {keys}"


def _nudge(user, handle, chance):
    user.press_in(handle, QPoint())
    user.move_in(handle, QPoint(chance.randint(-30, 30), chance.randint(-30, 30)))
    user.release_in(handle, QPoint())


_WAYS = {
    QAbstractButton: _push,
    QComboBox: _pick,
    QAbstractSpinBox: _count,
    QLineEdit: _write,
    QPlainTextEdit: _write,
    QTextEdit: _write,
    QTabBar: _turn,
    QHeaderView: drag,
    QAbstractItemView: _choose_row,
    QAbstractSlider: drag,
    QGraphicsView: drag,
    QSplitterHandle: _nudge,
}


@cache
def _way_for(kind):
    """A widget of the project's own counts as a control if it listens to the mouse."""
    listens = any("mousePressEvent" in vars(each) for each in kind.__mro__ if "marchland" in each.__module__)
    known = next((way for base, way in _WAYS.items() if issubclass(kind, base)), None)
    return None if issubclass(kind, QScrollBar) else known or (drag if listens else None)


def controls_on_show(top):
    return [
        each
        for each in top.findChildren(QWidget)
        if _way_for(type(each))
        and each.isVisible()
        and each.isEnabled()
        and each.window() is top
        and not isinstance(each.parentWidget(), QAbstractSpinBox | QComboBox)
    ]


def name_of(control):
    """Alike from run to run, and for a control that its panel has made anew."""
    owner = control.parentWidget()
    while owner.parentWidget() and "marchland.gui." not in type(owner).__module__.removesuffix(
        ".gui.widgets"
    ):
        owner = owner.parentWidget()
    text = control.text() if isinstance(control, QAbstractButton) else ""
    words = text or control.accessibleName() or re.sub("<.*?>", "", control.toolTip())
    return f"{type(owner).__name__}/{type(control).__name__} {words[:30]!r}"


def work(user, control, chance):
    """Gives what was done, for the log."""
    area = control.parentWidget()
    while area and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if area:
        area.ensureWidgetVisible(control)
    return _way_for(type(control))(user, control, chance) or ""
