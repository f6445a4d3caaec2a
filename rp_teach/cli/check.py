"""`rp-teach check FILE`: exit status 0 only if there is a step and every step is proved."""

import argparse
import io
import json
import sys
from pathlib import Path

from rp_teach.checker import DEFAULT_TIME_LIMIT, Checker, Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a .tex or .md file")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=DEFAULT_TIME_LIMIT,
        metavar="SECONDS",
        help="for each display (default: %(default)g)",
    )
    parser.epilog = (
        "State givens in comments: '% given X : T x N', or '<!-- given X : T x N -->'. "
        "Mark the next display with '% definition', '% assumption' or '% skip'."
    )


def run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal can show a quoted λ.
        sys.stdout.reconfigure(errors="backslashreplace")
    checker, entries = Checker(args.file, args.time_limit), []
    for entry in checker.entries():
        entries.append(entry)
        if not args.json:
            print(entry, flush=True)
    report = Report(entries, checker.inline)
    print(json.dumps(report.to_dict(), indent=2) if args.json else report.summary)
    return 0 if report.passed else 1
