"""The comments that speak to the checker: givens, and marks on displays."""

from __future__ import annotations

import re
from dataclasses import dataclass

# In "% % given ...", the first sign comments the given out.
_PREFIX = r"%*\s*(?:(?:rp-teach|check)\s*:\s*)?"
_GIVEN = re.compile(
    _PREFIX + r"givens?(?![A-Za-z])\s*(?:\((display|section|file)\))?\s*:?\s*(.*)", re.IGNORECASE
)
_MARK = re.compile(
    _PREFIX + r"(?:(?P<definition>definition)|(?P<assumption>assumption)"
    r"|(?P<skipped>skip|no-?check|(?:do )?not check(?:ed)?)(?:\s*[:(].*)?)[.\s]*",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\\.|%([^\n]*)|<!--(.*?)(?:-->|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Directive:
    kind: str  # "given", "definition", "assumption" or "skipped"
    line: int
    text: str = ""  # of a given
    scope: str = ""  # of a given that names one: "display", "section" or "file"


def read_comment(comment: str, line: int) -> list[Directive]:
    """Return what a comment that starts on `line` asks for. Ordinary comments ask for nothing."""
    found = []
    for number, words in enumerate(comment.split("\n"), start=line):
        if given := _GIVEN.fullmatch(words.rstrip()):
            text = re.split(r"(?<!\\)%", given[2])[0].strip()
            is_prose = re.match(r"[a-z]{2,}\s", text) and not re.search("[:=∈>]", text)
            if text and not is_prose:
                found.append(Directive("given", number, text, (given[1] or "").lower()))
        elif mark := _MARK.fullmatch(words):
            found.append(Directive(str(mark.lastgroup), number))
    return found


def take_comments(text: str, line: int = 1) -> tuple[str, list[Directive]]:
    """Return mathematics without its comments, on the same lines, and what they ask for."""
    found: list[Directive] = []

    def take(match: re.Match[str]) -> str:
        if match.lastindex is None:
            return match.group()
        found.extend(
            read_comment(match[match.lastindex], line + text.count("\n", 0, match.start()))
        )
        return "\n" * match.group().count("\n")

    return _COMMENT.sub(take, text), found
