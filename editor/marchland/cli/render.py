from argparse import ArgumentParser, Namespace

from marchland.cli.options import add_map_arguments, map_from, report

SUMMARY = "draw a map as a PNG picture"


def configure(parser: ArgumentParser) -> None:
    add_map_arguments(parser, "IN")
    parser.add_argument("out", metavar="OUT", help="the .png file to write")
    parser.add_argument("--tile-size", type=int, metavar="PIXELS", help="default: about 1,800 pixels in all")


def run(arguments: Namespace) -> int:
    map_from(arguments).render(arguments.out, tile_size=arguments.tile_size)
    report(arguments, {"out": arguments.out}, [f"Wrote {arguments.out}"])
    return 0
