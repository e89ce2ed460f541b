"""Starting a map of a running game, and bringing in its screenshots and lists of cities."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from marchland.edits.draft import Draft
from marchland.edits.edit import Edit, apply_edits
from marchland.edits.tracing import SetTracing, corners_of
from marchland.errors import MarchlandError
from marchland.formats.city_lists import is_city_list, read_cities, save_cities
from marchland.gui.dialogs.align import AlignDialog
from marchland.gui.dialogs.asking import choose_destination, choose_file, choose_picture, tell
from marchland.gui.panels.tracing import picture_in, tracing_of
from marchland.gui.waiting import awaited
from marchland.vision.known import as_known
from marchland.world.world import World

if TYPE_CHECKING:
    from marchland.gui.window import Window


def choose_screenshot(window: "Window") -> None:
    if path := choose_picture(window):
        open_screenshot(window, path)


def open_screenshot(window: "Window", path: Path) -> None:
    if image := picture_in(window, path):
        _take_screenshot(window, path.name, image)


def paste_screenshot(window: "Window") -> None:
    """A picture, or a picture's file as a file manager copies it."""
    clipboard = QApplication.clipboard()
    content = clipboard.mimeData()
    files = [url.toLocalFile() for url in content.urls() if url.isLocalFile()] if content else []
    if not (image := clipboard.image()).isNull():
        _take_screenshot(window, "Pasted screenshot", image)
    elif files:
        open_screenshot(window, Path(files[0]))
    else:
        tell(window, "The clipboard holds no picture.", "Copy a screenshot of the game first.")


def _take_screenshot(window: "Window", name: str, image: QImage) -> None:
    session = window.session
    old, new = session.world.tracing, tracing_of(session.world, name, image)
    dialog = AlignDialog(window, session.world.grid, new.picture)
    if old and (old.place, old.corners) == (new.place, new.corners):
        dialog.offer_to_keep()
    if dialog.run():
        session.perform("Add a screenshot", SetTracing(new), *filter(None, [dialog.edit]))
        window.panels.reveal("game")
        _look_at_screenshot(window)


def align_screenshot(window: "Window") -> None:
    world = window.session.world
    if world.tracing:
        dialog = AlignDialog(window, world.grid, world.tracing.picture)
        if dialog.run() and dialog.edit and window.session.perform("Align the screenshot", dialog.edit):
            _look_at_screenshot(window)


def _look_at_screenshot(window: "Window") -> None:
    if tracing := window.session.world.tracing:
        camera = window.canvas.camera
        room = np.divide(camera.size, camera.layout.unit) / np.maximum(tracing.place[2:], 1)
        camera.set_zoom(float(room.min()) / camera.layout.ratio)
        x, y = corners_of(tracing)[1:].mean(0).tolist()
        camera.look_at(x * camera.layout.brick_width, y * camera.layout.brick_height)
        window.canvas.moved()


def holds_cities(path: Path) -> bool:
    """For a dropped table. One that cannot be read is left for its importer to explain."""
    try:
        return is_city_list(path)
    except MarchlandError:
        return False


def choose_cities(window: "Window") -> None:
    if path := choose_file(window, "Import cities", "Cities (*.csv *.tsv *.txt)"):
        import_cities(window, path)


def import_cities(window: "Window", path: Path) -> None:
    session, before = window.session, window.session.world
    remarks: list[str] = []

    def work() -> tuple[World, int]:
        edit = read_cities(before, path, remarks.append)
        return apply_edits(before, [edit], remarks.append), len(edit.cities)

    future = awaited(session.background, "Reading the cities…", work, cancellable=True)
    if not future.done() or session.world is not before:
        return
    try:
        after, rows = future.result()
    except MarchlandError as error:
        tell(window, f"{path.name} cannot be imported.", str(error))
        return
    session.perform(f"Import {path.name}", _Become(after))
    window.panels.reveal("game")
    window.banner.show_remarks(remarks)
    new = len(after.cities) - len(before.cities)
    updated = sum(before.cities.get(tile) != city for tile, city in after.cities.items()) - new
    nations = [each.nation for number, each in after.players.items() if number not in before.players]
    joined = f"; new nations: {', '.join(nations)}" if nations else ""
    session.remarked.emit(f"of {rows:,} listed, {new:,} new and {updated:,} updated{joined}")


@dataclass(frozen=True)
class _Become(Edit):
    """For a world that was worked out elsewhere from the present one."""

    world: World

    def apply(self, draft: Draft) -> None:
        draft.set(**vars(self.world))


def export_cities(window: "Window") -> None:
    """In one player's view, only those that it knows."""
    if path := choose_destination(window, "Export cities", window.saving.stem, {".csv": "Cities as CSV"}):
        viewer, settled = window.kit.playing.viewer, window.session.settled
        window.saving.write(
            path, lambda: save_cities(as_known(settled.world, settled.claims, viewer).world, path)
        )
