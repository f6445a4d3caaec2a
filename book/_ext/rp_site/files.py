"""The site's files other than pages: pictures, downloads, and what the theme loads in vain."""

import base64
import hashlib
import json
import re
from pathlib import Path

from rp_site.pages import Page

_INLINE = "data:image/png;base64,"


def move_pictures_out(site: Path, page: Page) -> None:
    """Make each figure a file, so that a browser loads only the size that its screen needs."""
    (site / "_images").mkdir(exist_ok=True)
    for source in ("src", "srcset"):
        for tag in page.article.select(f'[{source}^="{_INLINE}"]'):
            png = base64.b64decode(str(tag[source]).removeprefix(_INLINE))
            name = f"_images/{hashlib.sha256(png).hexdigest()[:16]}.png"
            (site / name).write_bytes(png)
            tag[source] = "../" * page.name.count("/") + name


def wrap_downloads(site: Path) -> None:
    """Write each source as a script too, which `book.js` can load where the site is on disk."""
    for source in [*site.glob("_sources/**/*.ipynb"), *site.glob("_sources/**/*.md")]:
        call = f"saveDownload({json.dumps(source.name)}, {json.dumps(source.read_text('utf-8'))});"
        source.with_name(f"{source.name}.js").write_text(call, "utf-8")


def drop_unused_loaders(site: Path) -> None:
    """Remove the theme's font preloads, which fail from disk, and Thebe, which needs a server."""
    unused = r'<link [^>]*as="font"[^>]*>|<script[^<]*(THEBE_JS_URL|sphinx-thebe)[^<]*</script>'
    for page in site.rglob("*.html"):
        page.write_text(re.sub(unused, "", page.read_text("utf-8")), "utf-8")
