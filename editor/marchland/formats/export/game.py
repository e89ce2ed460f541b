"""All that only a running game has, in the order in which its parts depend on each other."""

import numpy as np

from marchland.arrays import Bools
from marchland.borders.knowledge import Knowledge
from marchland.formats.export.cities import read_city_rows, write_cities
from marchland.formats.export.job import FORMAT_2_6, Job
from marchland.formats.export.memory import write_known, write_memories
from marchland.formats.export.notes import note_sight
from marchland.formats.export.players import write_players
from marchland.formats.export.research import write_research
from marchland.formats.export.units import read_unit_rows, write_units
from marchland.formats.export.workers import work_radii, write_workers
from marchland.grid.grid import NOWHERE
from marchland.world.pieces import NOBODY
from marchland.world.world import Claims


def write_game(job: Job, claims: Claims, repainted: Bools, redrawn: Bools) -> None:
    """`repainted` are the tiles whose terrain changed, `redrawn` those whose terrain or extras did."""
    world = job.world
    kept, model = read_city_rows(job)
    unit_rows = read_unit_rows(job)
    write_players(job)
    write_research(job)
    cities = write_cities(job, kept, model)
    reworked = redrawn.copy()
    old_sites = set(job.destinations[list(job.before.cities)].tolist()) - {NOWHERE}
    reworked[list(old_sites ^ world.cities.keys())] = True
    write_units(job, unit_rows, reworked)
    reclaimed = _write_claims(job, claims)
    known = Knowledge.after_edits(world).planes
    explored = write_known(job, known)
    note_sight(job, known)
    radii = work_radii(job, cities)
    write_workers(job, cities, radii, known, repainted | reclaimed)
    write_memories(job, cities, radii, known, explored, redrawn, reclaimed)
    if world.last_id != job.before.last_id or not job.before.players:
        job.file["players"].set("identity_number_used", world.last_id)
    if world.turn != job.before.turn:
        job.file["game"].set("turn", world.turn)
    if job.tiles is not None:
        for event in job.file["event_cache"].rows("events"):
            if job.carry(event) == NOWHERE:
                event.reset({"x": -1, "y": -1})
    if job.target.switched and "placing" in job.layers():
        job.layers()["placing"][:] = -1


def _write_claims(job: Job, claims: Claims) -> Bools:
    """Gives the tiles that changed hands."""
    world, layers = job.world, job.layers()
    # A claim may outlive its player, but the server would follow the number to nobody.
    absent = list(job.gone - world.players.keys())
    orphaned = np.isin(claims.owner, absent)
    owner = np.where(orphaned, NOBODY, claims.owner)
    changed: Bools = layers["owner"] != owner
    layers["owner"][:] = owner
    layers["source"][:] = np.where(orphaned, NOWHERE, claims.source)
    base_owner = np.where(np.isin(world.extra_owner, absent), NOBODY, world.extra_owner)
    if "eowner" in layers:
        changed |= layers["eowner"] != base_owner
        layers["eowner"][:] = base_owner
    elif job.reshaped or (world.extra_owner != job.before.extra_owner).any():
        if job.version >= FORMAT_2_6:
            layers["eowner"][:] = base_owner
        elif len(strays := np.flatnonzero(world.has_kind("base") & (base_owner != owner))):
            job.note(
                "Before Freeciv 2.6 a base belongs to whoever holds its tile, which changes the owner at {}.",
                *map(world.grid.position, strays.tolist()),
            )
    return changed
