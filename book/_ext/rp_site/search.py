"""What `search.js` searches: the numbered places, and every passage with an anchor of its own.

The data is a script, since a page opened from disk may load scripts but fetch nothing.
"""

import json
from pathlib import Path

from bs4 import Tag

from rp_site.pages import Page, section_of, text
from rp_site.places import Place

# What is folded may be a solution, which a search must not give away.
_PASSAGES = (
    ":is(p, tr):not(details *, tr *, .admonition-title, .rp-answer *, .rp-index *, .rp-time)"
)


def _passage(tag: Tag) -> str:
    return " · ".join(map(text, tag.select("td, th"))) if tag.name == "tr" else text(tag)


def _excerpt(place: Place) -> str:
    if place.kind == "Equation":
        before = place.element.find_previous("p")
        return text(before) if before else ""
    if place.kind == "Entry":
        return text(place.element)
    parts = place.element.select(f"{_PASSAGES}, div.math:not(details *)", limit=4)
    return " ".join(map(text, parts))


def write(site: Path, book: list[Page], found: list[Place]) -> None:
    places = [
        {
            "kind": place.kind,
            "number": place.number,
            "title": place.title,
            "page": place.page.title,
            "url": f"{place.page.name}.html" + f"#{place.anchor}" * bool(place.anchor),
            "text": _excerpt(place),
        }
        for place in found
        if place.kind != "Entry"
    ]
    passages = []
    for page in book:
        for number, tag in enumerate(page.article.select(_PASSAGES)):
            if tag.name == "tr" and not tag.select("td"):
                continue
            box = tag.find_parent(class_="admonition")
            titles = box.select(".admonition-title") if box else []
            anchor = tag.attrs.setdefault("id", f"passage-{number}")
            passages.append(
                {
                    "title": text(titles[0]) if titles else section_of(tag)[0],
                    "page": page.title,
                    "url": f"{page.name}.html#{anchor}",
                    "text": _passage(tag),
                    "defines": " ".join(map(text, tag.select("strong"))),
                }
            )
    data = json.dumps({"places": places, "passages": passages})
    (site / "passages.js").write_text(f"const BOOK = {data};\n", "utf-8")
