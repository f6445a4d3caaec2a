"""Fetch a file of Kenneth French's data library by name, once."""

import os
import re
import tempfile
import zipfile
from pathlib import Path

import pooch
import requests

LIBRARY = "https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp/"
TIMEOUT_SECONDS = 30


def download_french(
    name: str,
    *,
    cache: str | os.PathLike[str] | None = None,
    refresh: bool = False,
    base_url: str = LIBRARY,
) -> Path:
    """Return the path of a file such as "25_Portfolios_5x5", to pass to `read_returns`.

    The file is downloaded unless the folder `cache` (by default the user's cache folder) has it.
    The library is revised every month: `refresh` fetches it again, and keeps the old copy
    if that fails. `base_url` names a mirror.
    """
    stem = re.sub(r"(_csv)?(\.zip|\.csv)?$", "", name, count=1, flags=re.I)
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", stem, re.ASCII):
        raise ValueError(
            f"name is {name!r}, but must be the name of a file in the library, "
            "such as '25_Portfolios_5x5' or 'F-F_Research_Data_Factors'."
        )
    folder = Path(cache).expanduser() if cache is not None else Path(pooch.os_cache("rp_teach"))
    target = folder / f"{stem}_CSV.zip"
    if zipfile.is_zipfile(target) and not refresh:
        return target
    url = f"{base_url.rstrip('/')}/{target.name}"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        fetched = Path(scratch, target.name)
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(fetched), None)
        except requests.RequestException as error:
            raise OSError(
                f"Could not download {url}: {error}. Check the name and the connection."
            ) from error
        if not zipfile.is_zipfile(fetched):
            raise OSError(f"{url} is not a zip file. Check the name.")
        fetched.replace(target)
    return target
