from argparse import ArgumentParser, Namespace

from marchland.cli.options import add_json_option, add_map_options, map_from
from marchland.cli.output import report_written

SUMMARY = "write a map as a project, or as a Freeciv scenario or save"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="IN", help="a project, or a Freeciv save or scenario")
    parser.add_argument("out", metavar="OUT", help="ends in .marchland or .sav[.gz .xz .bz2 .zst]")
    parser.add_argument("--map-only", action="store_true", help="export the map and its starts alone")
    add_map_options(parser)
    add_json_option(parser)


def run(arguments: Namespace) -> int:
    map_from(arguments).save(arguments.out, map_only=arguments.map_only)
    report_written(arguments)
    return 0
