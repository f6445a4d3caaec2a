"""The written pages of the site, in the order of the contents."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from sphinx.application import Sphinx

HEADINGS = ["h1", "h2", "h3", "h4"]
_UNREAD = ["script", "style", "textarea", "button", "select"]


@dataclass(eq=False)
class Page:
    name: str  # such as "book/02-projectors"
    soup: BeautifulSoup
    article: Tag

    @property
    def title(self) -> str:
        return text(self.article.select("h1")[0])

    @property
    def chapter(self) -> str:
        """The chapter's number, or nothing for another kind of page."""
        number = re.match(r"book/0*(\d+)-", self.name)
        return number[1] if number else ""

    def address(self, page: "Page", anchor: str = "") -> str:
        """Return the address of a place on `page`, as seen from this page."""
        path = posixpath.relpath(f"{page.name}.html", posixpath.dirname(self.name) or ".")
        return f"#{anchor}" if anchor and page is self else path + f"#{anchor}" * bool(anchor)

    def link(self, words: str, page: "Page", anchor: str = "") -> Tag:
        return self.tag("a", words, href=self.address(page, anchor), **{"class": "rp-link"})

    def tag(self, name: str, *contents: str | Tag, **attributes: str) -> Tag:
        tag = self.soup.new_tag(name, attrs=attributes)
        tag.extend(contents)
        return tag

    def write(self, site: Path) -> None:
        (site / f"{self.name}.html").write_text(str(self.soup), "utf-8")


def read(app: Sphinx) -> list[Page]:
    pages = []
    for name in app.env.collect_relations():
        soup = BeautifulSoup(Path(app.outdir, f"{name}.html").read_text("utf-8"), "html.parser")
        pages.append(Page(name, soup, soup.select("article.bd-article")[0]))
    return pages


def text(tag: Tag) -> str:
    """Return what a reader sees of an element, with formulas as LaTeX."""
    strings = (
        string
        for string in tag.find_all(string=True)
        if type(string) is NavigableString
        and string.parent is not None
        and string.parent.name not in _UNREAD
        and "headerlink" not in string.parent.get_attribute_list("class")
    )
    return " ".join("".join(strings).split())


def section_of(tag: Tag) -> tuple[str, str]:
    """Return the heading and the anchor of the section that holds an element."""
    section = tag.find_parent("section", id=True)
    if section is None or (heading := section.find(HEADINGS)) is None:
        return "", ""
    return text(heading), str(section["id"])
