"""The keys of project.json that hold plans, and what must hold of them."""

from marchland.formats.project_codec import FLAG, TEXT, WHOLE, Damage, Keys, list_of, record, whole
from marchland.limits import MAX_CITY_SIZE, MAX_PLAYERS, MAX_TILES
from marchland.world.plans import Pencilled, Plan
from marchland.world.world import World

_PENCILLED = record(
    Pencilled,
    {
        "tile": ("tile", whole(0, MAX_TILES - 1)),
        "player": ("player", whole(0, MAX_PLAYERS - 1)),
        "turn": ("turn", WHOLE),
        "name": ("name", TEXT),
        "size": ("size", whole(1, MAX_CITY_SIZE)),
        "base": ("base", TEXT),
    },
)
_PLAN = record(
    Plan, {"name": ("name", TEXT), "shown": ("shown", FLAG), "pieces": ("pieces", list_of(_PENCILLED))}
)
PLANS: Keys = {"plans": ("plans", list_of(_PLAN))}


def check_plans(world: World) -> None:
    if len({plan.name.casefold() for plan in world.plans}) < len(world.plans):
        raise Damage("two plans have the same name")
    for plan in world.plans:
        if len({piece.tile for piece in plan.pieces}) < len(plan.pieces):
            raise Damage("a plan has two pieces on one tile")
        for piece in plan.pieces:
            if piece.tile >= world.grid.size:
                raise Damage("a pencilled piece lies off the map")
            if piece.player not in world.players:
                raise Damage(f"a pencilled piece belongs to player {piece.player}, who is not listed")
