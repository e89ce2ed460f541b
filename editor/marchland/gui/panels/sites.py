"""The site advisor: where a nation should found its next cities or build its bases."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox

from marchland.atlas.frame import Frame
from marchland.atlas.washes import WashLayer
from marchland.economy.prospects import Footprint, Progress
from marchland.edits.plans import Pencil
from marchland.edits.tiles import counted
from marchland.errors import MarchlandError
from marchland.gui.background import Newest
from marchland.gui.lenses import Lens
from marchland.gui.overriding import qt_override
from marchland.gui.panels.panel import Refresher
from marchland.gui.panels.score_sheet import ScoreSheet, figure
from marchland.gui.panels.site_list import HeatSwitch, SiteList
from marchland.gui.session import Outcome
from marchland.gui.site_marks import draw_footprint_legend, draw_footprints, draw_ranks, site_lens
from marchland.gui.stoppable import Stoppable
from marchland.gui.tools.kit import Kit
from marchland.gui.widgets import (
    Choice,
    NumberBox,
    Scrolling,
    button,
    form,
    label,
    named,
    player_options,
    row,
    sentence,
    tipped,
)
from marchland.limits import MAX_CITY_SIZE
from marchland.planning.sites import MOST_STEPS, MOST_TOGETHER, Advisor, ScoredSite, Wishes, advisor_for
from marchland.vision.known import as_known
from marchland.world.pieces import NOBODY

_LISTED = 30
_NUMBERED = 10
_USUAL_STEPS = 8
_TICK_MILLISECONDS = 400
Weighed = tuple[ScoredSite, Footprint]


@dataclass(frozen=True)
class _Question:
    settled: Outcome
    player: int
    viewer: int
    wishes: Wishes
    together: int
    """0 for the best sites, each alone."""
    apart: bool
    weights: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class _Answer:
    asked: _Question
    summary: str
    advisor: Advisor | None = None
    sites: Mapping[int, ScoredSite] = field(default_factory=dict)
    """By tile, in the order of the list."""
    footprints: Mapping[int, Footprint] = field(default_factory=dict)
    """Of sites that fit together."""


def _answer(asked: _Question, progress: Progress) -> _Answer:
    world = asked.settled.world
    if asked.player == NOBODY:
        return _Answer(asked, "The map has no nations yet. Add one under Players.")
    try:
        known = as_known(world, asked.settled.claims, asked.viewer)
        advisor = advisor_for(known.world, known.claims, asked.player, asked.wishes)
        count = len(advisor.survey(progress).tiles)
        weighed = advisor.together(asked.weights, asked.together, progress) if asked.together else []
    except MarchlandError as error:
        return _Answer(asked, sentence(str(error)))
    best = advisor.best_apart if asked.apart else advisor.best
    sites = [site for site, _ in weighed] or best(asked.weights, _LISTED)
    found = counted(count, "site") if count else "No site"
    if weighed:
        only = "Room for only " * (len(sites) < asked.together)
        found = f"{only}{counted(len(sites), 'site')}, {figure(sum(each.score for each in sites))} in all"
    basis = "by all that the map holds" if asked.viewer == NOBODY else "by what it knows"
    if not count and asked.wishes.within:
        found += f" within {counted(asked.wishes.within, 'step')}"
    by_tile = {world.grid.tile(site.at): site for site in sites}
    footprints = {world.grid.tile(site.at): footprint for site, footprint in weighed}
    return _Answer(asked, f"{found}, {basis}.", advisor, by_tile, footprints)


def _inspected(answer: _Answer, tile: int) -> tuple[Weighed | None, str]:
    """The site on a tile, and what more there is to say of it."""
    advisor = answer.advisor
    assert advisor is not None
    if tile in answer.footprints:
        site, footprint = answer.sites[tile], answer.footprints[tile]
    elif obstacle := advisor.obstacle(tile):
        return None, "No site at {}, {}: {}.".format(*advisor.grid.position(tile), obstacle)
    else:
        site, footprint = advisor.site(tile, answer.asked.weights), advisor.footprint(tile)
    remark = f"An estimate: {counted(site.unknown, 'tile')} in reach unknown." if site.unknown else ""
    return (site, footprint), remark


class SitesPanel(Scrolling):
    tile_wanted = Signal(int)
    marked = Signal()

    def __init__(self, kit: Kit) -> None:
        super().__init__()
        self._kit, self._session = kit, kit.session
        self._asked: _Question | None = None
        self._answer: _Answer | None = None
        self.chosen: Weighed | None = None
        self._ranker = Stoppable(kit.session.background, self._show_answer)
        self._inspector = Newest(kit.session.background, self._show_site)
        self._ticker = QTimer(self, interval=_TICK_MILLISECONDS)
        self._layer = WashLayer()
        self._make_controls()
        self.fill(
            form(
                {
                    "For": row(self.nation, self.within),
                    "Build": row(self.kind, self.size_box),
                    "List": row(self.mode, self.count),
                }
            ),
            row(self.heat, self.plans),
            row(self.summary, self.stop),
            self.list,
            self.sheet,
            self.remark,
            row(self.pencil, self.pencil_all),
            spacing=5,
        )
        self.list.take_the_room()
        self.nation.picked.connect(self._advise)
        for signal in (
            self.kind.picked,
            self.mode.picked,
            self.size_box.valueChanged,
            self.count.valueChanged,
            self.within.valueChanged,
        ):
            signal.connect(self._choices_changed)
        self.plans.clicked.connect(self._choices_changed)
        self.sheet.changed.connect(self._choices_changed)
        self.list.picked.connect(self.tile_wanted)
        self._ticker.timeout.connect(self._show_progress)
        Refresher(self, self.refresh, kit.changed, kit.playing.changed, kit.session.settled_anew)
        Refresher(self, self._inspect, kit.session.selected)

    def _make_controls(self) -> None:
        self.nation = Choice(tip="The nation to advise. Choose it under View as to go only by what it knows.")
        self.kind = Choice([("City", "")], "A city, or a base that claims territory.")
        self.size_box = tipped(
            NumberBox(1, MAX_CITY_SIZE), "Weigh a city of this size, with its work radius and borders."
        )
        self.size_box.setPrefix("size ")
        self.within = tipped(
            NumberBox(0, MOST_STEPS, _USUAL_STEPS),
            "Keep within so many steps of the nation's cities and units. 0 is anywhere.",
        )
        self.within.setPrefix("within ")
        self.within.setSpecialValueText("anywhere")
        self.mode = Choice(
            [("Best apart", "apart"), ("Best of all", "all"), ("Sites together", "together")],
            "The best site of each neighbourhood, or the best with their neighbours, each as if it were "
            "the only one; or a set that fits together, in order.",
        )
        self.count = tipped(NumberBox(1, MOST_TOGETHER, 3), "How many sites are to fit together.")
        for box, name in (
            (self.nation, "For"),
            (self.within, "Within"),
            (self.kind, "Build"),
            (self.mode, "List"),
            (self.size_box, "Size"),
            (self.count, "Sites together"),
        ):
            box.setAccessibleName(name)
        for number in (self.within, self.size_box, self.count):
            number.setFixedWidth(92)
        self.plans = tipped(
            QCheckBox("Count plans"), "Take what is pencilled into plans that are switched on as built."
        )
        self.plans.setChecked(True)
        self.sheet = ScoreSheet()
        self.heat = HeatSwitch(self._kit.lenses, self._lens)
        self.summary, self.remark = label(role="hint", wrap=True), label(role="hint", wrap=True)
        self.stop = button("Stop", self._stop, "Give up weighing the sites.")
        self.stop.hide()
        self.list = SiteList(
            "Sites", {"Site": 0, "Land": 42, "Score": 48}, "Click a site to go there and see what it brings."
        )
        self.pencil = button("Pencil in", self._pencil_chosen, "Add the chosen site to a plan.")
        self.pencil_all = button(
            "Pencil in all", self._pencil_set, "Add all the sites that fit together to a plan."
        )

    @property
    def ready(self) -> bool:
        return not (self._ranker.busy or self._inspector.busy)

    @property
    def sites(self) -> list[ScoredSite]:
        return list(self._answer.sites.values()) if self._answer else []

    def _lens(self) -> Lens:
        return site_lens(self.sheet.weights, self._wishes())

    def _wishes(self) -> Wishes:
        size, base = self.size_box.value(), self.kind.value
        return Wishes(1 if base else size, base, self.plans.isChecked(), self.within.value() or None)

    def _advise(self, player: int) -> None:
        if self._kit.playing.player != NOBODY:
            self._kit.playing.choose(player=player)
        self._kit.choose(player=player)

    def _choices_changed(self) -> None:
        self.heat.renew()
        self.refresh()

    @qt_override
    def hideEvent(self, _event: object) -> None:
        self._ranker.cancel()
        self._ticker.stop()
        self._asked = None
        self.marked.emit()

    def refresh(self) -> None:
        kit, settled, base = self._kit, self._session.settled, self.kind.value
        world = settled.world
        player, viewer = (
            each if each in world.players else NOBODY
            for each in (kit.playing.in_question(kit.player), kit.playing.viewer)
        )
        self.nation.offer(player_options(world))
        self.nation.show_value(player)
        self.kind.offer([("City", ""), *named(world.rules.claiming_bases)])
        if self.kind.value != base:
            base = self.kind.value
            self.heat.renew()
        self.size_box.setEnabled(not base)
        self.count.setEnabled(self.mode.value == "together")
        self.sheet.weigh_bases(bool(base))
        together = self.count.value() if self.mode.value == "together" else 0
        apart = self.mode.value == "apart"
        asked = _Question(settled, player, viewer, self._wishes(), together, apart, self.sheet.weights)
        if asked != self._asked:
            old = self._answer and self._answer.asked
            if old and (old.viewer, old.player, old.settled.world.grid) != (viewer, player, world.grid):
                self._ranker.cancel()
                self._show_answer(_Answer(asked, ""))
            self._asked = asked
            self._ranker.request(partial(_answer, asked))
            self._ticker.start()
            self._enable_pencils()

    def _show_progress(self) -> None:
        self.summary.setText(f"Weighing the sites… {self._ranker.share:.0%}")
        self.stop.show()

    def _stop(self) -> None:
        assert self._asked is not None
        self._ranker.cancel()
        self._kit.lenses.hide("sites")
        self._show_answer(_Answer(self._asked, "Stopped. Change any choice to start again."))

    def _show_answer(self, answer: _Answer) -> None:
        self._answer, world = answer, answer.asked.settled.world
        if answer.asked is self._asked:
            self._ticker.stop()
            self.stop.hide()
        self.summary.setText(answer.summary)
        rows = [
            (
                "{}.  {} at {}, {}".format(rank, world.terrain_at(tile).name, *site.at),
                f"+{sum(term.amount for term in site.terms if term.key in ('gained', 'taken')):,}",
                figure(site.score),
            )
            for rank, (tile, site) in enumerate(answer.sites.items(), 1)
        ]
        self.list.show_rows(list(answer.sites), rows)
        self._inspect()

    def _inspect(self) -> None:
        """The selected tile, or else the first site."""
        if (answer := self._answer) is None:
            return
        fits = answer.asked.settled.world.grid == self._session.world.grid
        tile = (
            self._session.tile if fits and self._session.tile is not None else next(iter(answer.sites), None)
        )
        self.list.mark(tile)
        if tile is None or answer.advisor is None:
            self._inspector.cancel()
            self._show_site((None, ""))
        else:
            self._inspector.request(partial(_inspected, answer, tile))

    def _show_site(self, found: tuple[Weighed | None, str]) -> None:
        self.chosen, remark = found
        self.sheet.explain(self.chosen[0] if self.chosen else None)
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))
        self._enable_pencils()
        self.marked.emit()

    def _enable_pencils(self) -> None:
        fresh = self._answer is not None and self._answer.asked is self._asked
        self.pencil.setEnabled(fresh and self.chosen is not None)
        self.pencil_all.setEnabled(bool(fresh and self._answer and self._answer.footprints))

    def _pencil_chosen(self) -> None:
        self._pencil([self.chosen[0]] if self.chosen else [])

    def _pencil_set(self) -> None:
        self._pencil(self.sites)

    def _pencil(self, sites: list[ScoredSite]) -> None:
        assert self._asked is not None
        asked = self._asked
        edits = (
            Pencil(site.at, asked.player, size=asked.wishes.size, base=asked.wishes.base) for site in sites
        )
        if self._session.perform(f"Pencil in {counted(len(sites), 'site')}", *edits):
            self._session.select_tile(None)

    def _on_show(self, frame: Frame) -> tuple[str, list[Footprint]]:
        """The set, unless a site outside it is chosen."""
        answer = self._answer
        if not (answer and self.isVisible() and answer.asked.settled.world.grid == frame.world.grid):
            return "", []
        if answer.footprints and (not self.chosen or self.chosen[0] in answer.sites.values()):
            return f"{counted(len(answer.footprints), 'site')} together", list(answer.footprints.values())
        if self.chosen:
            return "{} at {}, {}".format(answer.asked.wishes.base or "A city", *self.chosen[0].at), [
                self.chosen[1]
            ]
        return "", []

    def paint_ground(self, painter: QPainter, frame: Frame) -> None:
        if footprints := self._on_show(frame)[1]:
            draw_footprints(painter, frame, self._layer, footprints)

    def paint_over(self, painter: QPainter, frame: Frame) -> None:
        answer, (title, footprints) = self._answer, self._on_show(frame)
        if answer and self.isVisible() and answer.asked.settled.world.grid == frame.world.grid:
            chosen = frame.world.grid.tile(self.chosen[0].at) if self.chosen else None
            draw_ranks(painter, frame, list(answer.sites), chosen, len(answer.footprints) or _NUMBERED)
            if footprints:
                draw_footprint_legend(painter, frame, title, footprints, bool(answer.asked.wishes.base))
