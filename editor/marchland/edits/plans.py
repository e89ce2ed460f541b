"""Plans, and the cities and bases that are pencilled into them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from marchland.borders.knowledge import Knowledge
from marchland.edits.bases import AddBase
from marchland.edits.cities import AddCity, placement_faults
from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.errors import MarchlandError, pick_name
from marchland.grid.grid import Grid, Position
from marchland.limits import MAX_TURN, checked_name, checked_size, checked_turn
from marchland.vision.known import visible_cities
from marchland.vision.sight import Sight
from marchland.world.plans import Pencilled, Plan
from marchland.world.world import World


def plan_named(world: World, name: str) -> Plan:
    plans = {plan.name: plan for plan in world.plans}
    return plans[pick_name("plan", name, plans)]


def spare_plan_name(world: World) -> str:
    taken = {plan.name.casefold() for plan in world.plans}
    return next(name for number in count(1) if (name := f"Plan {number}").casefold() not in taken)


def telling_name(grid: Grid, piece: Pencilled) -> str:
    """Its name, or else what and where it is."""
    return piece.name or "{} at {}, {}".format(piece.title, *grid.position(piece.tile))


def edit_that_builds(world: World, piece: Pencilled) -> Edit:
    at = world.grid.position(piece.tile)
    if piece.base:
        return AddBase(at, piece.base, piece.player)
    return AddCity(at, piece.player, piece.name, piece.size)


def rewrite_plans(draft: Draft, rewritten: Callable[[Pencilled], Pencilled | None]) -> None:
    """Retell every pencilled piece, and drop those that come to None."""
    plans = draft.world.plans
    draft.set(plans=tuple(replace(p, pieces=tuple(filter(None, map(rewritten, p.pieces)))) for p in plans))


def _put(draft: Draft, old: Plan | None, new: Plan | None) -> None:
    plans = [new if plan is old else plan for plan in draft.world.plans] if old else [*draft.world.plans, new]
    draft.set(plans=tuple(filter(None, plans)))


def _unshared(world: World, name: str, own: Plan | None = None) -> str:
    name = checked_name(name.strip(), "the plan's name")
    if not name:
        raise MarchlandError("a plan needs a name")
    if any(plan is not own and plan.name.casefold() == name.casefold() for plan in world.plans):
        raise MarchlandError(f"there is already a plan called {name}")
    return name


def _found(world: World, at: Position, name: str) -> tuple[Plan, Pencilled]:
    """Without a name, the plans that are switched on come first."""
    tile = world.grid.tile(at)
    for plan in [plan_named(world, name)] if name else sorted(world.plans, key=lambda plan: not plan.shown):
        if piece := plan.piece_at(tile):
            return plan, piece
    raise MarchlandError(f"nothing is pencilled in at {at[0]}, {at[1]}")


def _without_secrets(world: World, tile: int, viewer: int) -> World:
    """So that no word about this tile betrays a city which the planner has not seen."""
    near = np.fromiter(world.cities, np.intp)
    near = near[world.grid.steps(tile, near) < max(world.city_distance, 1)]
    if world.known is None or all(world.cities[each].owner == viewer for each in near.tolist()):
        return world
    sight = Sight(world, world.stored.claims)
    return replace(world, cities=visible_cities(sight, viewer, sight.owners(viewer)))


def _faults(world: World, plan: Plan, piece: Pencilled, viewer: int) -> list[str]:
    if piece.base:
        return []
    cities = (other for other in plan.pieces if not other.base and other.tile != piece.tile)
    explored = Knowledge.after_edits(world).knows(np.array([viewer]), np.array([piece.tile])).all()
    return (placement_faults(world, piece.tile) if explored else []) + [
        f"is closer to the pencilled {telling_name(world.grid, other)} "
        f"than citymindist ({world.city_distance}) allows"
        for other in cities
        if world.grid.steps(piece.tile, other.tile) < world.city_distance
    ]


def _draw(draft: Draft, plan: Plan, old: Pencilled | None, new: Pencilled, viewer: int | None) -> None:
    viewer = new.player if viewer is None else draft.world.player(viewer).number
    world = _without_secrets(draft.snapshot(), new.tile, viewer)
    checked_turn(new.turn)
    checked_name(new.name, "the name")
    checked_size(new.size)
    x, y = world.grid.position(new.tile)
    arrives = old is None or old.tile != new.tile
    if arrives and (other := plan.piece_at(new.tile)):
        raise MarchlandError(f"{plan.name} already has {other.title} at {x}, {y}")
    if arrives and not new.base and new.tile in world.cities:
        raise MarchlandError(f"{world.cities[new.tile].name} already stands at {x}, {y}")
    pieces = tuple(new if each is old else each for each in plan.pieces) if old else (*plan.pieces, new)
    _put(draft, plan, drawn := replace(plan, pieces=pieces))
    for fault in _faults(world, drawn, new, viewer) if arrives else ():
        draft.warn(f"{new.title} at {x}, {y} {fault}")


def _rub_out(draft: Draft, plan: Plan, piece: Pencilled) -> None:
    _put(draft, plan, replace(plan, pieces=tuple(each for each in plan.pieces if each is not piece)))


@dataclass(frozen=True)
class AddPlan(Edit, op="add_plan"):
    name: str = ""

    def apply(self, draft: Draft) -> None:
        _put(draft, None, Plan(_unshared(draft.world, self.name or spare_plan_name(draft.world))))


@dataclass(frozen=True)
class SetPlan(Edit, op="set_plan"):
    """Whatever is None stays as it is."""

    plan: str
    name: str | None = None
    shown: bool | None = None

    def apply(self, draft: Draft) -> None:
        plan = plan_named(draft.world, self.plan)
        name = plan.name if self.name is None else _unshared(draft.world, self.name, plan)
        _put(draft, plan, replace(plan, name=name, shown=plan.shown if self.shown is None else self.shown))


@dataclass(frozen=True)
class RemovePlan(Edit, op="remove_plan"):
    plan: str

    def apply(self, draft: Draft) -> None:
        _put(draft, plan_named(draft.world, self.plan), None)


@dataclass(frozen=True)
class Pencil(Edit, op="pencil"):
    at: Position
    player: int
    turn: int | None = None
    """By default the next."""
    plan: str = ""
    """Made if there is none of that name. By default the first that is switched on."""
    name: str = ""
    size: int = 1
    base: str = ""
    """A kind of base, in place of a city."""
    viewer: int | None = None
    """Warnings tell only what this player knows. By default the piece's own."""

    def apply(self, draft: Draft) -> None:
        world = draft.world
        base = self.base and pick_name("base", self.base, (each.name for each in world.base_types))
        turn = min(max(world.turn + 1, 0), MAX_TURN) if self.turn is None else self.turn
        player = world.player(self.player).number
        piece = Pencilled(world.grid.tile(self.at), player, turn, self.name.strip(), self.size, base)
        name = self.plan.strip() or next((plan.name for plan in world.plans if plan.shown), "")
        name = name or spare_plan_name(world)
        if not any(plan.name.casefold() == name.casefold() for plan in world.plans):
            AddPlan(name).apply(draft)
        _draw(draft, plan_named(draft.world, name), None, piece, self.viewer)


@dataclass(frozen=True)
class SetPencilled(Edit, op="set_pencilled"):
    """Whatever is None stays as it is."""

    at: Position
    plan: str = ""
    to: Position | None = None
    turn: int | None = None
    name: str | None = None
    size: int | None = None
    player: int | None = None
    viewer: int | None = None

    def apply(self, draft: Draft) -> None:
        world = draft.world
        plan, old = _found(world, self.at, self.plan)
        new = Pencilled(
            old.tile if self.to is None else world.grid.tile(self.to),
            old.player if self.player is None else world.player(self.player).number,
            old.turn if self.turn is None else self.turn,
            old.name if self.name is None else self.name.strip(),
            old.size if self.size is None else self.size,
            old.base,
        )
        _draw(draft, plan, old, new, self.viewer)


@dataclass(frozen=True)
class RemovePencilled(Edit, op="remove_pencilled"):
    at: Position
    plan: str = ""

    def apply(self, draft: Draft) -> None:
        _rub_out(draft, *_found(draft.world, self.at, self.plan))


@dataclass(frozen=True)
class MakeReal(Edit, op="make_real", has_consequences=True):
    """Builds it now, whatever its turn, and takes it out of its plan."""

    at: Position
    plan: str = ""

    def apply(self, draft: Draft) -> None:
        plan, piece = _found(draft.world, self.at, self.plan)
        edit_that_builds(draft.world, piece).apply(draft)
        _rub_out(draft, plan, piece)
