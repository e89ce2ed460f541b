from argparse import ArgumentParser, Namespace

from marchland.cli.options import add_map_arguments, columns, map_from, report

SUMMARY = "recognise the geography: continents, seas, gulfs, ranges, rivers and more"


def configure(parser: ArgumentParser) -> None:
    add_map_arguments(parser)


def run(arguments: Namespace) -> int:
    features = map_from(arguments).features()
    listed = [
        {"kind": each.kind, "name": "", "tiles": each.tiles.tolist(), "prominence": each.prominence}
        for each in features
    ]
    rows = [(each.kind.replace("_", " "), len(each.tiles), f"{each.prominence:.1f}") for each in features]
    lines = columns([("Kind", "Tiles", "Prominence"), *rows]) if rows else ["No features."]
    report(arguments, {"features": listed}, lines)
    return 0
