"""What each player or team has researched."""

from marchland.formats.export import blanks
from marchland.formats.export.editor import Record, RowEditor
from marchland.formats.export.job import FORMAT_2_6, Job
from marchland.formats.export.vectors import Vector
from marchland.world.pieces import Player
from marchland.world.world import World


def _researcher(world: World, player: Player) -> int:
    return player.team if world.setting("team_pooled_research") else player.number


def write_research(job: Job) -> None:
    world, before = job.world, job.before
    techs = Vector(job.file["savefile"], "technology")
    known = frozenset().union(*(player.techs for player in world.players.values()))
    grew = techs.extend(["A_NONE", *sorted(known)] if known else [])
    teams: dict[int, list[Player]] = {}
    for _, player in sorted(world.players.items()):
        teams.setdefault(_researcher(world, player), []).append(player)
    section = job.file["research"]
    rows = {row.number("number"): row for row in section.rows("r", "count")}
    kept = {}
    for number, team in teams.items():
        pooled = frozenset().union(*(player.techs for player in team))
        veterans = [before.players[player.number] for player in team if player.number in job.staying]
        if all(player == before.players.get(player.number) for player in team) and job.version < FORMAT_2_6:
            pooled = None
        elif any(player.techs != pooled for player in team):
            job.note(
                "Teammates pool their research, so these gain techs: {}.",
                *(p.name for p in team if p.techs != pooled),
            )
        if job.version < FORMAT_2_6:
            for player in team:
                old = before.players[player.number].techs if player.number in job.staying else None
                _write(job, job.player(player.number), "research.", techs, old, pooled or player.techs)
            continue
        # Whoever had this number before brings the research under way; failing that, any old member.
        veteran = min(veterans, key=lambda player: _researcher(before, player) != number, default=None)
        old_row = rows.get(_researcher(before, veteran)) if veteran else None
        if veteran and old_row is None and not pooled:
            continue
        if old_row is None:
            kept[number] = blanks.row_like(next(iter(rows.values()), None), {})
        else:
            kept[number] = old_row if old_row.number("number") == number else RowEditor(old_row.cells)
        kept[number].set("number", number)
        _write(
            job,
            kept[number],
            "",
            techs,
            veteran.techs if veteran and old_row else None,
            pooled or frozenset(),
        )
    if job.version >= FORMAT_2_6:
        in_use = {_researcher(before, player) for player in before.players.values()}
        idle = {number: row for number, row in rows.items() if number not in in_use and not job.gone}
        order = dict.fromkeys([*rows, *sorted(kept)])
        section.put_rows("r", filter(None, map((idle | kept).get, order)), "count")
        for row in idle.values() if grew else ():
            techs.pad(row, "done")
    game = job.file["game"]
    gained = known - frozenset().union(*(player.techs for player in before.players.values()))
    if "global_advances" in game and (grew or gained):
        game.set("global_advances", techs.bits(gained, game.text("global_advances")))


def _write(
    job: Job, record: Record, prefix: str, techs: Vector, old: frozenset[str] | None, new: frozenset[str]
) -> None:
    if old is None:
        record.update({prefix + key: value for key, value in blanks.research(job.version).items()})
    if old != new or job.target.switched:
        # What was being researched may now be known, or out of reach.
        record.reset(
            {f"{prefix}now_name": "A_UNSET", f"{prefix}goal_name": "A_UNSET", f"{prefix}saved_name": ""}
        )
        future = record.number(f"{prefix}futuretech", 0)
        record.update(
            {f"{prefix}techs": len(new) + 1 + future, f"{prefix}done": techs.bits(["A_NONE", *new])}
        )
    elif len(techs) > len(job.file["savefile"].old.vector("technology_vector")):
        techs.pad(record, f"{prefix}done")
