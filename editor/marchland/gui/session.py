"""The open document as the window sees it: its world, any preview laid over it, and its borders."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from marchland.arrays import Ints
from marchland.borders.histories import compute_within
from marchland.borders.revision import changes_in_part
from marchland.borders.territory import territories
from marchland.edits.document import Document
from marchland.edits.edit import Edit, apply_edits
from marchland.errors import MarchlandError
from marchland.grid.patches import Patch
from marchland.gui.background import Background, Newest, Throttle
from marchland.gui.nudging import present_series
from marchland.gui.outcome import Outcome
from marchland.gui.panels.panel import DURING_DRAGS
from marchland.gui.waiting import awaited
from marchland.pacing import give_way
from marchland.world.world import Claims, World

_PATIENCE_SECONDS = 0.04


@dataclass(frozen=True, eq=False)
class _Glimpse:
    """Borders that are right only within a patch."""

    world: World
    claims: Claims
    patch: Patch


class Session(QObject):
    opened = Signal()
    """Another document has taken the place of the last. `edited` and `shown` follow."""
    edited = Signal()
    """The document's own world has changed, by an edit, an undo or a redo."""
    shown = Signal()
    """What is on show has changed, perhaps only by a preview or by borders that have arrived."""
    settled_anew = Signal()
    """The borders of the document's own world have arrived."""
    interrupted = Signal()
    """Any gesture in progress must end without effect."""
    selected = Signal()
    saved = Signal()
    remarked = Signal(str)

    def __init__(self, parent: QObject, first: Outcome) -> None:
        super().__init__(parent)
        self.background = Background(self)
        self._borders = Newest(self.background, self._arrived)
        self._selecting = Throttle(self, DURING_DRAGS, self.selected.emit)
        self._glimpses = Newest(self.background, self._glimpsed)
        self.in_view: Callable[[], Patch | None] = lambda: None
        """The part of the map whose borders should come first. Call `view_moved` when it changes."""
        self._start(first, None, "")

    def _start(self, first: Outcome, path: Path | None, title: str, unsaved: bool = False) -> None:
        self.document = Document(first.world, unsaved=unsaved)
        self.path = path
        """Where it was read from or last saved; None for a new map or a sample."""
        self.title = title
        self.loaded_tiles = {each.player: each.tiles for each in territories(first.world, first.claims)}
        self.latest = self._newest = first
        """The newest borders that are ready."""
        self.settled = first
        """The newest borders of the document's own world, without any preview."""
        self._wanted = first.world
        self._asked: World | None = None
        self._glimpse: _Glimpse | None = None
        self.tile: int | None = None
        self.area: Ints | None = None

    def open(self, first: Outcome, path: Path | None, title: str, *, unsaved: bool = False) -> None:
        self.interrupted.emit()
        self._borders.cancel()
        self._glimpses.cancel()
        self._start(first, path, title, unsaved)
        for signal in (self.opened, self.edited, self.shown, self.settled_anew, self.selected):
            signal.emit()

    @property
    def world(self) -> World:
        """The document's own, without any preview."""
        return self.document.world

    @property
    def on_show(self) -> tuple[World, Claims]:
        """An edit shows at once, even while its borders are still on their way."""
        fits = self._wanted.grid == self.latest.world.grid
        newest = self._glimpse if fits and self._glimpse else self.latest
        return self._wanted if fits else self.latest.world, newest.claims

    @property
    def caught_up(self) -> bool:
        """Whether the borders in view are those of the world on show."""
        return (self._glimpse or self.latest).world is self._wanted

    @property
    def previewing(self) -> bool:
        return self._wanted is not self.world

    def preview(self, edits: Sequence[Edit]) -> str:
        """Show what edits would do, in place of any earlier preview. Gives a warning or refusal, if any."""
        remarks: list[str] = []
        try:
            self._show(apply_edits(self.world, edits, remarks.append))
        except MarchlandError as error:
            self.end_preview()
            return str(error)
        return remarks[0] if remarks else ""

    def end_preview(self) -> None:
        if self.previewing:
            self._show(self.world)

    def perform(self, title: str, *edits: Edit, slow: bool = False) -> bool:
        """One undo step. A refusal changes nothing, is remarked on, and gives False.

        `slow` edits are applied off the GUI thread, and the user may give up on them.
        """
        remarks: list[str] = []
        before, done = self.world, True
        try:
            work = partial(apply_edits, before, edits, remarks.append)
            self.document.record(title, self._awaited(work) if slow else work(), present_series())
        except MarchlandError as error:
            remarks, done = [str(error)], False
        self._changed(before)
        if remarks:
            self.remarked.emit(remarks[0] + (f" (and {len(remarks) - 1} more)" if remarks[1:] else ""))
        return done

    def _awaited(self, work: Callable[[], World]) -> World:
        before, future = self.world, awaited(self.background, "Working…", work, cancellable=True)
        # Another map may have finished opening meanwhile.
        if not future.done() or self.world is not before:
            raise MarchlandError("cancelled")
        return future.result()

    def go_to(self, position: int) -> None:
        """Undo or redo to a place in the history."""
        self.interrupted.emit()
        before = self.world
        self.document.go_to(position)
        self._changed(before)

    def undo(self) -> None:
        self.go_to(self.document.position - 1)

    def redo(self) -> None:
        self.go_to(self.document.position + 1)

    def mark_saved(self, path: Path) -> None:
        self.path, self.title = path, path.name
        self.document.mark_saved()
        self.saved.emit()

    def select_tile(self, tile: int | None) -> None:
        self.tile = tile
        # A dragged piece carries the selection along, and the inspector need not follow every frame.
        if self.previewing:
            self._selecting.poke()
        else:
            self.selected.emit()

    def select_area(self, tiles: Ints | None) -> None:
        self.area = tiles if tiles is not None and len(tiles) else None
        self.selected.emit()

    def _changed(self, before: World) -> None:
        reshaped = before.grid != self.world.grid
        if reshaped:
            self.tile = self.area = None
        self._show(self.world)
        self.edited.emit()
        if reshaped:
            self.selected.emit()

    def _show(self, world: World) -> None:
        self._wanted, self._asked = world, None
        known = next((each for each in (self.latest, self.settled) if each.serves(world)), None)
        if known:
            self._borders.cancel()
            self._arrived(replace(known, world=world))
        elif not self._borders.busy and (outcome := self.latest.at_once(world)):
            self._arrived(outcome)
        else:
            if not self._glimpse_at(world):
                self._ask_for(world)
            self.shown.emit()

    def _ask_for(self, world: World) -> None:
        if world is not self._asked:
            self._asked = world
            self._borders.request(partial(self._work_out, world))

    def _work_out(self, world: World) -> Outcome | None:
        """Off the GUI thread. Long work is given up once nobody waits for it."""
        patience = time.monotonic() + _PATIENCE_SECONDS

        def go_on() -> None:
            give_way()
            if self.background.closed or (self._wanted is not world and time.monotonic() > patience):
                raise CancelledError

        with suppress(CancelledError):
            self._newest = self._newest.followed_by(world, go_on)
            return self._newest
        return None

    def _glimpse_at(self, world: World) -> bool:
        """Starts on the borders in view, if they can be had much sooner than all of them."""
        patch, (_, claims) = self.in_view(), self.on_show
        if patch is None or not patch.grid == world.grid == self.latest.world.grid:
            return False
        if 3 * len(patch) > world.grid.size or changes_in_part(self.latest.world, world):
            return False
        self._glimpses.request(lambda: _Glimpse(world, compute_within(world, patch, claims), patch))
        return True

    def view_moved(self) -> None:
        patch = self.in_view() if self._glimpse else None
        if patch is not None and self._glimpse and not self._glimpse.patch.covers(patch):
            self._glimpse_at(self._wanted)

    def _glimpsed(self, glimpse: _Glimpse) -> None:
        self._glimpse = glimpse
        self.shown.emit()
        if glimpse.world is self._wanted:
            self._ask_for(glimpse.world)

    def _arrived(self, outcome: Outcome | None) -> None:
        if outcome is None:
            return
        if outcome.world.grid != self.latest.world.grid:
            self._glimpses.cancel()
            self._glimpse = None
        self.latest = self._newest = outcome
        if outcome.world is self._wanted:
            self._glimpses.cancel()
            self._glimpse = self._asked = None
        settles = outcome.world is self.world and self.settled.world is not self.world
        if settles:
            self.settled = outcome
        self.shown.emit()
        if settles:
            self.settled_anew.emit()
