from argparse import ArgumentParser, Namespace

from marchland.api.maps import Map, open_map
from marchland.api.tuning import rules_alone, write_ruleset
from marchland.cli.options import add_json_option, add_map_options, report, with_options
from marchland.errors import MarchlandError

SUMMARY = "write the changed rules as a copy of the real ruleset"


def add_rules_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="file", metavar="FILE", help="take the rules of this project or Freeciv file"
    )
    add_map_options(parser)
    add_json_option(parser)


def rules_from(arguments: Namespace) -> Map:
    if arguments.file:
        return with_options(open_map(arguments.file, ruleset=arguments.ruleset), arguments)
    if not arguments.ruleset:
        raise MarchlandError("say whose rules, with --ruleset NAME_OR_DIR or --from FILE")
    return with_options(rules_alone(arguments.ruleset), arguments)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="DIR", help="the new folder; DIR.serv is written beside it")
    add_rules_arguments(parser)


def run(arguments: Namespace) -> int:
    done = write_ruleset(rules_from(arguments), arguments.out)
    report(arguments, done, [*done["diff"], f"Wrote {done['written']} and {done['script']}"])
    return 0
