"""The givens that a document lacks, tried and ready to paste.

Each is written `given?`, which the checker takes as a guess, so no refutation can rest on it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from rp_teach.checker.documents.checking import Checker, Section
from rp_teach.checker.documents.files import MARKDOWN
from rp_teach.checker.documents.findings import Entry
from rp_teach.checker.documents.scan import read_file
from rp_teach.checker.documents.scopes import shapes_for
from rp_teach.checker.elaborate import names_in
from rp_teach.checker.elaborate.derivation import as_definitions
from rp_teach.checker.elaborate.givens import outline
from rp_teach.checker.hints.hypotheses import DRASTIC
from rp_teach.checker.syntax.comments import Directive, read_comment
from rp_teach.checker.syntax.errors import IllFormed

_OPENS = re.compile(r"\s*(\$\$|\\+\[|\\begin|```)")
_ADVICE = (
    "These are guesses. Correct them, and add the shapes that are missing and what the text "
    "defines in words, such as `given M := I - P`. A given knows only the macros above it. Then "
    "delete each ?, which ends the guessing."
)


class Offer(NamedTuple):
    position: int  # it goes before the thing that the document's scan gave this number
    where: str  # that place in words
    comment: str
    name: str = ""  # to which it gives a shape


def suggestions(checker: Checker) -> list[str]:
    """Return lines that are all comments. Call it once the checker has gone through its entries.

    One set of shapes serves the whole file, unless its sections state givens of their own.
    """
    groups = [checker.sections] if checker.is_guessing else [[x] for x in checker.sections]
    offers = [*(x for group in groups for x in _shapes(checker, group)), *_for_displays(checker)]
    while offers and (harmed := _harmed(checker, offers)):
        blamed = {x for number in harmed for x in _blamed(checker, offers, number)}
        offers = [x for x in offers if x not in blamed] if blamed else []
    comment = "<!-- {} -->" if checker.path.suffix.lower() in MARKDOWN else "% {}"
    lines = [comment.format(_ADVICE)] if offers else []
    offers = sorted(dict.fromkeys(offers), key=lambda offer: offer.position)
    for where, group in groupby(offers, lambda offer: offer.where):
        lines += ["", *map(comment.format, [f"{where}:", *(offer.comment for offer in group)])]
    return lines


def _shapes(checker: Checker, sections: Sequence[Section]) -> Iterator[Offer]:
    """Offer one shape for each name.

    A display has no say if its guessed shapes clash, or make a scalar of what is elsewhere none.
    One with a likely slip has its say as mended.
    """
    entries, first = checker.report().entries, sections[0]
    clashing = {x.display for x in entries if x.status == "ill-formed" and x.needs is not None}
    clashing -= {x.display for x in entries if x.verdict}
    kinds = {x.display: _kinds(x) for x in entries if x.verdict is not None}
    arrays = {name for own in kinds.values() for name in own if "scalar" not in own[name]}
    clashing |= {k for k, own in kinds.items() if any("scalar" in own.get(x, ()) for x in arrays)}
    displays = [
        (_mended([x for x in entries if x.display == k]) or text, own)
        for one in sections
        for k, (text, own) in one.displays.items()
        if k not in clashing
    ]
    made = {
        x.text for x in entries if x.is_guess and any(x.display in y.displays for y in sections)
    }
    stated = [x for _, own in displays for x in own if x not in made]
    where = f"After the heading at {first.place}" if first.start else f"At the top of {first.place}"
    with suppress(IllFormed):
        defined = {part.name for text in made for part in outline(text)}
        for line in shapes_for([text for text, _ in displays], [*dict.fromkeys(stated)]):
            parts = (part for part in outline(line) if part.name not in defined)
            yield from (Offer(first.start, where, f"given? {x.text}", x.name or "") for x in parts)


def _mended(entries: Sequence[Entry]) -> str:
    """Return the steps of a display with its likely slips mended, or "" if it has none.

    A mended step that has the guessed size of an I, as in I_n, is of no use here.
    """
    steps = [x.slip.latex if x.slip else x.text for x in entries]
    is_plain = all(names_in(new) <= names_in(x.text) for new, x in zip(steps, entries, strict=True))
    return " \\\\\n".join(steps) if is_plain and any(x.slip for x in entries) else ""


def _for_displays(checker: Checker) -> Iterator[Offer]:
    """Offer a mark for what was taken as a definition, and the givens that prove a step."""
    for entry in checker.report().entries:
        comments = [f"given? (display) {x}" for x in entry.needs or () if not _may_hide(entry)]
        for comment in ["definition"] if entry.is_guess else comments:
            found = checker.found[entry.display]
            # Pasted above a line that opens with words, a mark would be parted from its display.
            if entry.is_guess and not _OPENS.match(
                read_file(found.path).split("\n")[found.line - 1]
            ):
                continue
            yield Offer(entry.display, f"Before the display at {found.path}:{found.line}", comment)


def _may_hide(entry: Entry) -> bool:
    """Tell whether the givens that prove a step may only hide a slip or a known mistake."""
    hints = entry.verdict.hints if entry.verdict is not None else ()
    is_drastic = any(x.endswith(DRASTIC) for x in entry.needs or ())
    return bool(entry.slip or is_drastic or any(hint.rule for hint in hints))


def _harmed(checker: Checker, offers: Sequence[Offer]) -> set[int]:
    """Check the document as if the offers were pasted, and return the displays that fare worse."""
    comments: dict[int, list[Directive]] = {}
    for offer in offers:
        comments.setdefault(offer.position, []).extend(read_comment(offer.comment, 0))
    before, after = checker.report().entries, list(checker.with_comments(comments).entries())

    def count(entries: Sequence[Entry], status: str) -> Counter[tuple[int, int]]:
        return Counter((x.display, x.line) for x in entries if x.status == status)

    worse = count(before, "proved") - count(after, "proved")
    # Under the right shapes a slip may be a clash, if it is still listed. It may not be proved.
    old = {(x.display, x.line) for x in before if x.slip}
    new = {(x.display, x.line) for x in after if x.slip or x.status == "undecided"}
    others = [x for x in after if not (x.slip and (x.display, x.line) in old)]
    # The mark of a definition may also take in an equation that could only be meant as one.
    naming = (
        x for x in before if x.needs == () and not x.slip and as_definitions(x.text, ()) != x.text
    )
    before = [*before, *(replace(x, status="definition") for x in naming)]
    for status in "ill-formed", "refuted", "definition":
        worse += count(others, status) - count(before, status)
    return {display for display, _ in [*worse, *(old - new)]}


def _blamed(checker: Checker, offers: Sequence[Offer], number: int) -> list[Offer]:
    """Return the offers most likely to have harmed a display.

    A scalar in place of its column, or the like, is likeliest. Next is a shape for P, which
    changes how its P_1 is read.
    """
    shapes = [x for x in offers if x.name and x.position <= number]
    entries = [x for x in checker.report().entries if x.display == number]
    alone = {name: kind for entry in entries for name, kind in _kinds(entry).items()}
    used = [x for x in shapes if x.name in alone]
    unlike = [x for x in used if _kind(x.comment) != alone[x.name]]
    own = [x for x in offers if x.position == number and not x.name]
    names = names_in(checker.found[number].text)
    kin = [x for x in shapes if x.name in names and x not in used]
    return unlike or kin or own or used or shapes


def _kinds(entry: Entry) -> dict[str | None, list[str]]:
    """Say of each name what kind of thing it was guessed to be."""
    lines = entry.verdict.guessed if entry.verdict is not None else ()
    return {part.name: _kind(part.text) for line in lines for part in outline(line)}


def _kind(given: str) -> list[str]:
    return re.findall(r"scalar|random|integer| x 1\b|: 1 x", given)
