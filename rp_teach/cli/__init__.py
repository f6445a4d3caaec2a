"""The `rp-teach` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "copy": "write the book's chapters and labs to a folder",
    "check": "check the derivations in a .tex or .md file",
    "fit": "fit the estimator to a file of returns",
    "course": "release and grade assignments",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand. Bad input gives one message and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show every name or sign.
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="rp-teach", description="Learn, check and fit RP-PCA.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # Load only the command that was asked for.
            command = import_module(f"rp_teach.cli.{name}")
            command.add_arguments(subparser)
    arguments = parser.parse_args(words)
    try:
        return command.run(arguments)
    except (ValueError, OSError) as error:
        print(f"rp-teach: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("rp-teach: interrupted", file=sys.stderr)
        return 130
