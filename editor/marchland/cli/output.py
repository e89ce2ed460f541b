"""The form of what the commands print."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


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


def report_written(arguments: Namespace) -> None:
    report(arguments, {"written": arguments.out}, [f"Wrote {arguments.out}"])


def table(
    heading: Sequence[str], rows: Sequence[Sequence[object]], if_empty: str, left: int = 1
) -> list[str]:
    return columns([heading, *rows], left) if rows else [if_empty]
