"""Small widgets that the panels share. Names from files only ever reach them as plain text."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from marchland.gui.overriding import qt_override
from marchland.gui.theme import set_icon, swatch_icon
from marchland.limits import MAX_NAME_LENGTH
from marchland.world.pieces import NOBODY
from marchland.world.world import World

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
FormRows = Mapping[str, QWidget | QLayout]
STRETCH = None
"""Among the items of a row or a column."""


def tooltip(text: str) -> str:
    """Qt would take markup in a tooltip for formatting. As rich text it also wraps."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def tipped(widget: Widget, text: str) -> Widget:
    widget.setToolTip(tooltip(text))
    return widget


def menu_text(text: str) -> str:
    return " ".join(text.replace("&", "&&").split())


def sentence(remark: str) -> str:
    """Messages are written to follow a file's name. Alone, they need a capital and a full stop."""
    first = remark.partition(" ")[0]
    return (remark[:1].upper() + remark[1:] if first.isalpha() else remark) + "." * (not remark.endswith("."))


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text.upper() if role == "heading" else text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    if wrap:
        # Or one long word would widen the whole panel.
        made.setMinimumWidth(40)
    return made


def set_style_flag(widget: QWidget, name: str, value: object) -> None:
    """For properties that the style sheet selects by."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


class ElidedLabel(QLabel):
    """Takes what room there is, and ends in an ellipsis when that is too little."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @qt_override
    def paintEvent(self, _event: QPaintEvent) -> None:
        room = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            " ".join(self.text().split(chr(10))), Qt.TextElideMode.ElideRight, room.width()
        )
        with QPainter(self) as painter:
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, shown)


def divider() -> QFrame:
    made = QFrame()
    made.setProperty("role", "rule")
    return made


def button(text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    return tipped(made, tip)


def icon_button(name: str, tip: str, action: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    set_icon(made, name)
    made.setIconSize(QSize(16, 16))
    made.setProperty("role", "tight")
    made.setAccessibleName(tip)
    made.clicked.connect(lambda: action())
    return tipped(made, tip)


def _filled(
    layout: Box, items: Iterable[QWidget | QLayout | None], spacing: int, margins: Sequence[int]
) -> Box:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(
    *items: QWidget | QLayout | None, spacing: int = 6, margins: Sequence[int] = (0, 0, 0, 0)
) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(
    *items: QWidget | QLayout | None, spacing: int = 6, margins: Sequence[int] = (0, 0, 0, 0)
) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def form(rows: FormRows) -> QFormLayout:
    made = QFormLayout()
    made.setContentsMargins(0, 0, 0, 0)
    made.setVerticalSpacing(5)
    made.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows.items():
        caption = label(name)
        caption.setMinimumHeight(24)
        made.addRow(caption, field)
        if isinstance(field, QWidget):
            field.setAccessibleName(name)
            caption.setToolTip(field.toolTip())
    return made


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


class Scrolling(QScrollArea):
    """A panel that scrolls down but never sideways."""

    def fill(self, *items: QWidget | QLayout | None, spacing: int = 8) -> None:
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(holder(column(*items, STRETCH, spacing=spacing, margins=(14, 12, 12, 12))))


def table(headings: dict[str, int]) -> QTreeWidget:
    """By heading, a column's width. The first takes what is left, and the others hold figures."""
    made = QTreeWidget()
    made.setProperty("role", "flat")
    made.setHeaderLabels(list(headings))
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    header = made.header()
    header.setStretchLastSection(False)
    header.setMinimumSectionSize(20)
    header.setSectionsMovable(False)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    for index, width in list(enumerate(headings.values()))[1:]:
        header.resizeSection(index, width)
        made.headerItem().setTextAlignment(index, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return made


def _is_undo_or_redo(event: QEvent) -> bool:
    keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
    return (
        event.type() == QEvent.Type.ShortcutOverride
        and isinstance(event, QKeyEvent)
        and any(map(event.matches, keys))
    )


def is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class NumberBox(QSpinBox):
    """Reports a typed number once it is finished. Undo and the wheel pass it by."""

    def __init__(self, low: int, high: int, value: int | None = None) -> None:
        super().__init__()
        self.setRange(low, high)
        self.setValue(low if value is None else value)
        self.setKeyboardTracking(False)
        self.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_value(self, value: int) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    @property
    def typing(self) -> bool:
        return self.cleanText() != self.textFromValue(self.value())

    def finish(self) -> None:
        self.interpretText()

    def revert(self) -> None:
        self.lineEdit().setText(self.textFromValue(self.value()))

    @qt_override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        finishes = is_enter(event) and self.typing
        super().keyPressEvent(event)
        if finishes and isinstance(self.window(), QDialog):
            # The dialog stays, to show what the number does. A second Enter accepts it.
            event.accept()

    @qt_override
    def event(self, event: QEvent) -> bool:
        return False if _is_undo_or_redo(event) and not self.typing else super().event(event)

    @qt_override
    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class NameBox(QLineEdit):
    entered = Signal(str)

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.setMaxLength(MAX_NAME_LENGTH)
        self.setPlaceholderText(placeholder)
        self.editingFinished.connect(self.finish)
        self._shown = ""

    def revert(self) -> None:
        self.setText(self._shown)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text().strip())

    def show_text(self, text: str) -> None:
        """Leaves alone what the user is still typing."""
        self._shown = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    @qt_override
    def event(self, event: QEvent) -> bool:
        return False if _is_undo_or_redo(event) and not self.isModified() else super().event(event)


def finish_typing(window: QWidget) -> None:
    """Enters what has been typed so far, as leaving the box would."""
    if isinstance(box := window.focusWidget(), NumberBox | NameBox):
        box.finish()


class SearchBox(QLineEdit):
    """It filters as it is typed in, so Enter has nothing to do, least of all to close the dialog."""

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder, clearButtonEnabled=True)
        tipped(self, "Type to narrow the list.")

    @qt_override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_enter(event):
            super().keyPressEvent(event)


Option = tuple[str, Any] | tuple[str, Any, QIcon]


class Choice(QComboBox):
    """Reports only what the user picks, by its value."""

    picked = Signal(object)

    def __init__(self, options: Iterable[Option] = (), tip: str = "") -> None:
        super().__init__()
        self._options: list[Option] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(18)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(options)
        self.activated.connect(lambda _: self.picked.emit(self.value))
        tipped(self, tip)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def offer(self, options: Iterable[Option]) -> None:
        options, value = list(options), self.value
        if options != self._options:
            self._options = options
            self.clear()
            for text, _, *picture in options:
                self.addItem(picture[0] if picture else QIcon(), text)
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 420))
            if any(option[1] == value for option in options):
                self.show_value(value)

    def explain(self, tips: Iterable[str]) -> None:
        """A tooltip for each option."""
        for index, tip in enumerate(tips):
            self.setItemData(index, tooltip(tip), Qt.ItemDataRole.ToolTipRole)

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(
            next((index for index, each in enumerate(self._options) if each[1] == value), -1)
        )

    @qt_override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def named(names: Iterable[str]) -> list[Option]:
    return [(name, name) for name in names]


def player_options(world: World, *, nobody: bool = False) -> list[Option]:
    options: list[Option] = [("Nobody", NOBODY)] if nobody else []
    return options + [
        (each.nation, number, swatch_icon(each.colour)) for number, each in sorted(world.players.items())
    ]
