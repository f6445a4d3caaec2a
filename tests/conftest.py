import os
from pathlib import Path

import pytest


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to a folder of reference files (see docs/development.md)")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data_folder():
    """Return files that may not be redistributed, so the project does not hold them."""
    return _folder("RP_TEACH_DATA")


@pytest.fixture(scope="session")
def paper_folder():
    """The folder with the paper's appendix.txt and claims/sample.jsonl."""
    return _folder("RP_TEACH_PAPER")
