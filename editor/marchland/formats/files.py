"""The one door to Marchland's files: opening, saving a project, and exporting to Freeciv."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path

import zstandard

from marchland.errors import MarchlandError, Warn, ignore
from marchland.formats.atomic import write_atomically
from marchland.formats.export.job import FORMAT_3_0
from marchland.formats.export.writer import Export, export_text
from marchland.formats.save_reader import read_save
from marchland.rules.ruleset import Ruleset
from marchland.world.world import World

_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".sav": bytes,
    # The gzip header would otherwise hold the time.
    ".gz": lambda text: gzip.compress(text, 6, mtime=0),
    ".xz": lambda text: lzma.compress(text, preset=3),
    ".bz2": bz2.compress,
    ".zst": lambda text: zstandard.ZstdCompressor(level=9).compress(text),
}
FREECIV_SUFFIXES = tuple(_PACKERS)


def open_world(path: Path, ruleset: Ruleset | None = None, warn: Warn = ignore) -> World:
    """A project or a Freeciv file, told by its content. A given ruleset is put in force."""
    return read_save(path, ruleset, warn)


def export_freeciv(
    world: World, path: Path, *, map_only: bool = False, as_scenario: bool | None = None, warn: Warn = ignore
) -> None:
    """The suffix chooses the compression. `warn` hears all of `export_notes`.

    Without `as_scenario`, an imported file stays what it was unless its scenario texts were edited.
    """
    pack = _PACKERS.get(path.suffix.lower())
    if pack is None:
        raise MarchlandError(
            "a Freeciv file's name ends in .sav, .sav.gz, .sav.xz, .sav.bz2 or .sav.zst", path
        )
    export = export_text(world, map_only=map_only, as_scenario=as_scenario)
    write_atomically(path, pack(export.text))
    for note in _notes(export, path):
        warn(note)


def export_notes(
    world: World, *, map_only: bool = False, as_scenario: bool | None = None, path: Path | None = None
) -> list[str]:
    """What such an export would lose or change, a sentence each. It costs about as much as the export."""
    return _notes(export_text(world, map_only=map_only, as_scenario=as_scenario), path)


def _notes(export: Export, path: Path | None) -> list[str]:
    if path and path.suffix.lower() == ".zst" and export.format_version <= FORMAT_3_0:
        return [*export.notes, "Freeciv 3.0 and older cannot read zstd; .sav.gz and .sav.xz load everywhere."]
    return export.notes
