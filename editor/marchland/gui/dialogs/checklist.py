"""Ticking any number of names in a long list."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from marchland.gui.dialogs.asking import Dialog
from marchland.gui.widgets import button, row


class Checklist(Dialog):
    def __init__(self, parent: QWidget, title: str, offered: Iterable[str], ticked: Collection[str]) -> None:
        super().__init__(parent, title)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.list = QListWidget()
        self._items = [
            QListWidgetItem(name, self.list)
            for name in sorted({*offered, *ticked}, key=lambda name: (name not in ticked, name))
        ]
        for item in self._items:
            item.setCheckState(Qt.CheckState.Checked if item.text() in ticked else Qt.CheckState.Unchecked)
        everything = button(
            "All", lambda: self._tick_shown(Qt.CheckState.Checked), "Tick all that the search shows."
        )
        nothing = button(
            "None", lambda: self._tick_shown(Qt.CheckState.Unchecked), "Clear all that the search shows."
        )
        self.fill(row(self.search, everything, nothing), self.list)
        self.resize(360, 460)
        self.search.textChanged.connect(self._filter)

    def _filter(self, text: str) -> None:
        for item in self._items:
            item.setHidden(text.casefold() not in item.text().casefold())

    def _tick_shown(self, state: Qt.CheckState) -> None:
        for item in self._items:
            if not item.isHidden():
                item.setCheckState(state)

    @property
    def ticked(self) -> frozenset[str]:
        return frozenset(item.text() for item in self._items if item.checkState() == Qt.CheckState.Checked)


def choose_many(
    parent: QWidget, title: str, offered: Iterable[str], ticked: Collection[str]
) -> frozenset[str] | None:
    dialog = Checklist(parent, title, offered, ticked)
    return dialog.ticked if dialog.run() else None
