"""Picks the command, and turns every refusal into one message and status 2."""

import io
import os
import sys
import warnings
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

from marchland.api.maps import MarchlandWarning
from marchland.cli import (
    borders,
    check,
    city,
    compare,
    convert,
    features,
    forecast,
    info,
    labels,
    new,
    presets,
    render,
    rules,
    sites,
    sweep,
    window,
    write_ruleset,
)
from marchland.cli.output import plain
from marchland.errors import MarchlandError
from marchland.planning.sweep_pool import serve_if_asked
from marchland.version import __version__

COMMANDS: dict[str, ModuleType] = {
    "info": info,
    "rules": rules,
    "borders": borders,
    "compare": compare,
    "sweep": sweep,
    "forecast": forecast,
    "features": features,
    "labels": labels,
    "convert": convert,
    "sites": sites,
    "city": city,
    "check": check,
    "new": new,
    "render": render,
    "presets": presets,
    "write-ruleset": write_ruleset,
}
BAD_INPUT = 2


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MarchlandError(f"{message} (see {self.prog} --help)")


def _parser(name: str | None) -> ArgumentParser:
    if name:
        parser = _Parser(prog=f"marchland {name}", description=COMMANDS[name].SUMMARY, allow_abbrev=False)
        COMMANDS[name].configure(parser)
        return parser
    listing = "".join(f"\n  {name:15}{command.SUMMARY}" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="marchland",
        usage="marchland [FILE] [options]\n       marchland COMMAND ...",
        description="A map editor and border visualizer for Freeciv. Without a command it opens the window.",
        epilog=f"commands, each with its own --help:{listing}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"marchland {__version__}")
    window.configure(parser)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    serve_if_asked(words)
    name = words.pop(0) if words and words[0] in COMMANDS else None
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that cannot show a name should still show the rest.
        sys.stdout.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", MarchlandWarning)
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            status: int = (COMMANDS[name] if name else window).run(_parser(name).parse_args(words))
            sys.stdout.flush()
            return status
    except MarchlandError as error:
        _say(str(error))
        return BAD_INPUT
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _say(text: str) -> None:
    print(f"marchland: {plain(text)}", file=sys.stderr)
