"""Reading a ruleset again while someone may still be writing it."""

from marchland.errors import MarchlandError, Warn
from marchland.formats.rulesets import open_ruleset
from marchland.rules.ruleset import Ruleset

_TABLES = {
    "terrains": "terrains",
    "extras": "extras",
    "techs": "techs",
    "buildings": "buildings",
    "unit_types": "units",
    "governments": "governments",
    "nations": "nations",
    "effects": "effects",
    "player_colours": "player colours",
}


def source_of(ruleset: Ruleset) -> str:
    """What it was opened by; empty for a built-in preset."""
    return ruleset.script or ruleset.location


def read_again(old: Ruleset, warn: Warn, *, wary: bool) -> Ruleset:
    """A `wary` reading also refuses what is legal but looks unfinished."""
    new = open_ruleset(source_of(old), warn)
    if not new.location:
        raise MarchlandError("the ruleset is no longer here", old.location)
    if wary:
        for path, state in new.stamps.items():
            if any(old.stamps.get(path, ())[:1]) and not any(state[:1]):
                raise MarchlandError("the file is empty" if state else "the file is gone", path)
        for what in (what for key, what in _TABLES.items() if getattr(old, key) and not getattr(new, key)):
            raise MarchlandError(f"it has no {what} any more, so a file may be cut short", old.location)
    return new
