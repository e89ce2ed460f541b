"""Walking all the controls that the window has."""

from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QDialogButtonBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QScrollBar,
    QTabBar,
    QTableView,
    QToolBar,
    QWidget,
)

_CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)
_WHOLES = (QAbstractSpinBox, QComboBox, QLineEdit, QTabBar, QTableView, QDialogButtonBox)


def ancestors(widget):
    while widget := widget.parentWidget():
        yield widget


def controls(parent):
    """Without the inner parts of Qt's own widgets, and without OK and Cancel."""
    return [
        each
        for each in parent.findChildren(QWidget)
        if isinstance(each, (*_CONTROLS, QPlainTextEdit))
        and not isinstance(each, QScrollBar | QHeaderView)
        and not each.objectName().startswith("qt_")
        and not any(isinstance(above, _WHOLES) for above in ancestors(each))
    ]


def described(widget):
    owner = next(
        (type(each).__name__ for each in ancestors(widget) if "marchland" in type(each).__module__), ""
    )
    text = widget.text() if isinstance(widget, QAbstractButton) else widget.accessibleName()
    return f"{owner}: {type(widget).__name__} {text!r}"


def without_tooltip(parent):
    """Qt shows an ancestor's tooltip for a widget that has none."""
    return [
        described(each)
        for each in controls(parent)
        if not any(holder.toolTip() for holder in (each, *ancestors(each)))
    ]


def out_of_tab_order(parent):
    """The tool bar's buttons have keys of their own, and the arrows move among radio buttons."""
    return [
        described(each)
        for each in controls(parent)
        if not each.focusPolicy().value & 1
        and not isinstance(each.parentWidget(), QToolBar)
        and not isinstance(each, QRadioButton)
    ]
