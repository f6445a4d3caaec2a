"""`rp-teach copy DIR`."""

import argparse
from pathlib import Path

from rp_teach.materials import copy_for_reader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", type=Path, metavar="DIR", help="files already there are kept")


def run(arguments: argparse.Namespace) -> int:
    written, kept = copy_for_reader(arguments.dir)
    print(f"Wrote {len(written)} files to {arguments.dir}.")
    if kept:
        print(f"Kept {len(kept)} that were there. Delete one and copy again for a fresh one.")
    print(f"Open {arguments.dir / 'book' / '01-why.ipynb'} in JupyterLab to begin.")
    return 0
