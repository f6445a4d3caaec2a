"""`rp-teach check FILE`: exit status 0 only if there is a step and every step is proved."""

import argparse
import json
import sys
from pathlib import Path

from rp_teach.checker import DEFAULT_TIME_LIMIT, documents

LONG_REPORT = 10  # steps not proved; after more, the findings are grouped as well


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a LaTeX, Markdown, Quarto or knitr file")
    add(
        "--macros",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="read the commands that this file defines; may be repeated",
    )
    view = parser.add_mutually_exclusive_group().add_argument
    view("--all", action="store_true", help="print every step (the default if givens are stated)")
    view("--brief", action="store_true", help="print one screen (the default if none is)")
    view("--suggest", action="store_true", help="print the '%% given' lines to paste")
    view("--json", action="store_true", help="print one JSON object")
    add(
        "--html",
        nargs="?",
        const="",
        metavar="PAGE.html",
        help="also write the displays with their marks (default: FILE-checked.html)",
    )
    add(
        "--time-limit",
        type=float,
        default=DEFAULT_TIME_LIMIT,
        metavar="SECONDS",
        help="for each display, and for finding them (default: %(default)g)",
    )
    parser.epilog = (
        "State givens in comments: '% given X : T x N', or '<!-- given X : T x N -->'. "
        "Mark the next display with '% definition', '% assumption', '% premise' or '% skip'. "
        "In a file with no givens they are guessed. The file is never changed."
    )


def _page(args: argparse.Namespace) -> Path | None:
    """Return where --html writes. Only a page that it wrote itself is replaced."""
    if args.html is None:
        return None
    page = Path(args.html) if args.html else args.file.with_name(f"{args.file.stem}-checked.html")
    if page.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--html takes the name of an .html file to write, not {page}")
    if not page.parent.is_dir():
        raise ValueError(f"--html cannot write {page}: there is no folder {page.parent}")
    if page.exists() and page.stat().st_size and not documents.is_sheet(page):
        raise ValueError(f"{page} exists and is no report of this command: choose another name")
    return page


def run(args: argparse.Namespace) -> int:
    page = _page(args)
    checker = documents.Checker(args.file, args.time_limit, args.macros)
    is_listed = args.all or not (args.brief or args.suggest or args.json or checker.is_guessing)
    for entry in checker.entries():
        if is_listed:
            print(entry, flush=True)
        elif sys.stderr.isatty():
            print(f"\r\x1b[K{entry.path.name}:{entry.line}\r", end="", file=sys.stderr, flush=True)
    print("\x1b[K" * sys.stderr.isatty(), end="", file=sys.stderr, flush=True)
    report = checker.report()
    if args.json:
        print(json.dumps(report.to_dict(), indent=2))
    elif args.suggest:
        print("\n".join(documents.suggestions(checker)) or "% There is no given to suggest.")
    else:
        if not is_listed or sum(not step.verdict for step in report.steps) > LONG_REPORT:
            print("\n" * is_listed + documents.digest(report))
        print(report.summary)
        if checker.is_guessing and report.entries and not is_listed:
            print("--suggest prints the givens to paste, --all each step, and --html a page.")
    if page:
        page.write_text(documents.sheet(report), encoding="utf-8")
        print(f"Wrote {page}", file=sys.stderr)
    return 0 if report.passed else 1
