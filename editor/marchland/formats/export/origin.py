"""The imported file, read again."""

from dataclasses import replace

from marchland.formats.save_reader import world_from_save
from marchland.formats.sections import SectionFile
from marchland.rules.ruleset import Ruleset
from marchland.world.world import World


def read_again(file: SectionFile, ruleset: Ruleset) -> World:
    # Without its folder, a ruleset puts up with a file that was made under another.
    return world_from_save(file, replace(ruleset, location=""))


def is_running(file: SectionFile) -> bool:
    game = file["game"]
    return game.text("server_state", "S_S_INITIAL") != "S_S_INITIAL" and game.flag("save_players", True)
