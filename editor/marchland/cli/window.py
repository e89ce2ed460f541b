from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None: ...
def run(arguments: Namespace) -> int:
    return 0
