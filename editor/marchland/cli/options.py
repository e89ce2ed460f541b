"""What the commands share: the options that shape a map, and the form of their output."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from marchland.api.maps import Map, open_map
from marchland.api.tuning import with_preset
from marchland.errors import MarchlandError
from marchland.formats.edit_lists import read_edit_list
from marchland.world.world import HISTORIES


def add_map_options(parser: ArgumentParser, history: str | None = None) -> None:
    parser.add_argument("--ruleset", metavar="NAME_OR_DIR", help="a ruleset's name, folder or .serv file")
    parser.add_argument(
        "--history",
        choices=list(HISTORIES),
        default=history,
        help=f"default: {history or 'continue if the file stores claims'}",
    )
    parser.add_argument("--preset", metavar="NAME", help="start from the changes of one of your presets")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting; repeatable"
    )
    parser.add_argument(
        "--apply",
        action="append",
        default=[],
        type=Path,
        metavar="EDITS.json",
        help="apply a list of edits in order",
    )
    parser.add_argument(
        "--names", action="append", default=[], metavar="FILE", help="bring in names from CSV or JSON"
    )
    parser.add_argument(
        "--name-everything",
        nargs="?",
        const=sys.maxsize,
        type=int,
        metavar="N",
        help="name the N most prominent features, or all",
    )


def add_map_arguments(parser: ArgumentParser, metavar: str = "FILE") -> None:
    parser.add_argument("file", metavar=metavar, help="a project, or a Freeciv save or scenario")
    add_map_options(parser)
    add_json_option(parser)


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def map_from(arguments: Namespace) -> Map:
    return with_options(open_map(arguments.file, ruleset=arguments.ruleset), arguments)


def with_options(opened: Map, arguments: Namespace, prefix: str = "--") -> Map:
    if arguments.history:
        opened = opened.with_history(arguments.history)
    if arguments.preset is not None:
        opened = with_preset(opened, arguments.preset)
    for setting in arguments.set:
        key, equals, value = setting.partition("=")
        try:
            if not equals:
                raise MarchlandError("write it as KEY=VALUE")
            opened = opened.with_settings({key.strip(): value.strip()})
        except MarchlandError as error:
            raise MarchlandError(f"{prefix}set {setting}: {error}") from None
    for path in arguments.apply:
        edits: Any = read_edit_list(path)
        try:
            opened = opened.with_edits(edits)
        except MarchlandError as error:
            raise MarchlandError(str(error), path) from None
    for path in arguments.names:
        opened = opened.with_labels_from(path)
    if arguments.name_everything is not None:
        opened = opened.with_everything_named(arguments.name_everything)
    return opened


def plain(text: object) -> str:
    """Names come from files, and must not reach a terminal as control codes."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def report(arguments: Namespace, data: Mapping[str, Any], lines: Iterable[str]) -> None:
    """Print `data` for --json, otherwise the lines."""
    sys.stdout.write((json.dumps(data) if arguments.json else "\n".join(map(plain, lines))) + "\n")


def columns(rows: Sequence[Sequence[object]], left: int = 1) -> list[str]:
    """Aligned text: the first `left` columns to the left, the rest to the right."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    formats = [f"{{!s:{'<' if index < left else '>'}{width}}}" for index, width in enumerate(widths)]
    return ["  ".join(formats).format(*row).rstrip() for row in rows]
