"""Find the numbered results and other things that can be cited, and give each an anchor."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import Tag

from rp_site.pages import HEADINGS, Page, text

ERRATA, GLOSSARY, BIBLIOGRAPHY = "book/errata", "book/glossary", "book/bibliography"
STATEMENTS = ["Lemma", "Proposition", "Corollary", "Theorem", "Definition", "Algorithm"]
NUMBER = r"(?:[A-Z]\.\d+|\d+(?:\.\d+)?[ab]?)(?!\w|\.\d)"
ERRATUM = r"\bE\d+\b"
_TITLE = re.compile(rf"({'|'.join(STATEMENTS)}|Exercise)s? ({NUMBER}(?: and {NUMBER})?)")


@dataclass(frozen=True, eq=False)
class Place:
    kind: str  # a statement's, or "Exercise", "Equation", "Erratum", "Chapter", "API" or "Entry"
    number: str  # the name, for the last two kinds; nothing, for a statement that has no number
    title: str
    page: Page
    element: Tag
    anchor: str
    other_names: tuple[str, ...] = ()


def _anchor(page: Page, element: Tag, *words: str) -> str:
    """Make an anchor from the words. It stays the same when the text around it changes."""
    anchor = re.sub(r"\W+", "-", " ".join(words).lower()).strip("-")
    while (taken := page.article.find(id=anchor)) is not None:
        if element is taken or element is taken.parent:
            return anchor
        anchor += "-2"
    if element.has_attr("id"):
        element.insert(0, page.tag("span", id=anchor, **{"class": "rp-anchor"}))
    else:
        element["id"] = anchor
    return anchor


def _boxes(page: Page, selector: str) -> Iterator[Place]:
    for box in page.article.select(selector):
        title = text(box.select(".admonition-title")[0])
        if numbered := _TITLE.match(title):
            kind, printed = numbered[1], "printed" * ("erratum" in box["class"])
            for number in numbered[2].split(" and "):
                yield Place(
                    kind, number, title, page, box, _anchor(page, box, kind, number, printed)
                )
        elif "theorem" in box["class"]:
            yield Place("Theorem", "", title, page, box, _anchor(page, box, title))


def _equations(page: Page) -> Iterator[Place]:
    for element in page.article.select('div.math, div.cell[class*="rp-tags-"]'):
        if "math" in element["class"]:
            tags = re.findall(r"\\tag\{([\w.]+)\}", element.get_text())
        else:
            tags = re.findall(r"rp-tags-(\S+)", " ".join(element["class"]))
        # Eq. 23 is the pair of 23a and 23b.
        for tag in [*(tag[:-1] for tag in tags if tag.endswith("a")), *tags]:
            title = f"Equation ({tag})" if "." in tag else f"Eq. {tag}"
            yield Place("Equation", tag, title, page, element, _anchor(page, element, "eq", tag))


def _sections(page: Page) -> Iterator[Place]:
    if page.chapter:
        yield Place("Chapter", page.chapter, page.title, page, page.article, "")
    for heading in page.article.find_all(HEADINGS):
        title, section = text(heading), heading.find_parent("section")
        if section is None:
            continue
        if page.name == ERRATA and (number := re.match(ERRATUM, title)):
            yield Place(
                "Erratum", number[0], title, page, section, _anchor(page, section, number[0])
            )
        elif page.name == "book/api" and re.fullmatch(r"rp\.[\w.]+|rp-teach \w+", title):
            yield Place("API", title, title, page, section, _anchor(page, section, title))


def entries(book: list[Page], name: str) -> list[Place]:
    """Return the paragraphs of a page that begin `**Term** (other, names).`"""
    found = []
    for page in (page for page in book if page.name == name):
        for paragraph in page.article.select("section > p:has(> strong)"):
            term = text(paragraph.select("strong")[0])
            if lead := re.match(rf"{re.escape(term)}(?: \(([^()]*)\))?", text(paragraph)):
                others = tuple(lead[1].split(", ")) if lead[1] else ()
                term = term.rstrip(".")
                anchor = _anchor(page, paragraph, term)
                found.append(Place("Entry", term, term, page, paragraph, anchor, others))
    return found


def find(book: list[Page]) -> list[Place]:
    """Return every place. Of two with one number, the first is the one that a mention means."""
    found = [
        place
        for page in book
        for places in (
            _boxes(page, ".admonition:not(.erratum):has(> .admonition-title)"),
            _equations(page),
            _sections(page),
        )
        for place in places
    ]
    printed = [place for page in book for place in _boxes(page, ".admonition.erratum")]
    return [*found, *printed, *entries(book, BIBLIOGRAPHY)]


def showing(page: Page, erratum: str) -> str:
    """Return the anchor of the box, or failing that the cell, that shows an erratum on a page."""
    boxes = [
        box
        for box in page.article.select(".admonition.erratum")
        if erratum in re.findall(ERRATUM, text(box.select(".admonition-title")[0]))
    ]
    shown = boxes or page.article.select(f".rp-shows-{erratum}")
    return _anchor(page, shown[0], erratum) if shown else ""
