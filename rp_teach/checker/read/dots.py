"""Fill in dots: `x_1, \\dots, x_n` becomes a run over an index, and `x_1 + \\dots + x_n` a sum."""

from __future__ import annotations

import re
from dataclasses import replace

from rp_teach.checker.read.errors import unread
from rp_teach.checker.read.names import script_parts, spell
from rp_teach.checker.read.scanner import inline_tokens
from rp_teach.checker.read.tokens import SEPARATORS, Token, has, kinds, level, split_at


def _general(first: str, last: str, position: str, letter: str) -> tuple[str, set[str]]:
    """Return the script that is `first` at `position`, and the values at which it is `last`."""
    if first == last:
        return first, set()
    if first in (position, f"({position})"):
        return first.replace(position, letter), {last[1:-1] if first != position else last}
    ours = script_parts(first if "," in first else ",".join(re.findall(r"\\[A-Za-z]+|.", first)))
    theirs = script_parts(last)
    pairs = list(zip(ours, theirs, strict=False))
    if len(ours) != len(theirs) or any(a not in (b, position) for a, b in pairs):
        return first, {""}
    return ",".join(a if a == b else letter for a, b in pairs), {b for a, b in pairs if a != b}


def _pattern(
    first: list[Token], last: list[Token], position: int, letter: str
) -> tuple[list[Token], str] | None:
    """Return the general item and the last value of its index, which is "" if it has none."""
    if [(t.kind, t.value) for t in first] != [(t.kind, t.value) for t in last]:
        return None
    general, ends = [], set[str]()
    for ours, theirs in zip(first, last, strict=True):
        index, below = _general(ours.index, theirs.index, str(position), letter)
        mark, above = _general(ours.mark, theirs.mark, str(position), letter)
        general.append(replace(ours, index=index, mark=mark))
        ends |= below | above
    return None if len(ends) > 1 or "" in ends else (general, "".join(ends))


def _filled(tokens: list[Token], dots: int) -> tuple[int, int, list[Token]] | None:
    """Return the stretch of tokens that the dots stand in, and what it means."""
    between = tokens[dots - 1].kind if 0 < dots < len(tokens) - 1 else ""
    if between not in SEPARATORS | {"PLUS"} or tokens[dots + 1].kind != between:
        return None
    outer = sorted({*level(tokens, dots, -1), *level(tokens, dots)})
    if between != "PLUS" and has((tokens[k] for k in outer), SEPARATORS - {between}):
        return None
    cuts = SEPARATORS | {between}
    before = split_at(tokens[outer[0] : dots - 1], cuts, outer=True)
    last = split_at(tokens[dots + 2 : outer[-1] + 1], cuts, outer=True)[0]
    used = spell([*before[-1], *last])
    letter = next((x for x in "ijlstuvw" if not re.search(f"[_^][^ ]*{x}", used)), "z")
    for count in range(1, min(len(before), 4) + 1):
        found = [_pattern(item, last, k, letter) for k, item in enumerate(before[-count:], 1)]
        patterns = {(spell(one[0]), one[1]) if one else None for one in found}
        if last and found[0] and len(patterns) == 1 and (found[0][1] or between != "PLUS"):
            general, end = found[0]
            start = dots - sum(len(item) + 1 for item in before[-count:])
            at = Token("", "", tokens[start].start, last[-1].end)
            above = tuple(replace(t, start=at.start, end=at.end) for t in inline_tokens(end))
            limit = (at.beside("NAME", letter), at.beside("EQUALS"), at.beside("NUMBER", "1"))
            run = replace(at, kind="SUM" if between == "PLUS" else "RUN", below=limit, above=above)
            group = [at.beside("LBRACE"), *general, at.beside("RBRACE")]
            return start, dots + 2 + len(last), [replace(run, value=between), *group]
    return None


def without_dots(tokens: list[Token], text: str) -> list[Token]:
    while "DOTS" in (found := kinds(tokens)):
        dots = found.index("DOTS")
        if not (filled := _filled(tokens, dots)):
            raise tokens[dots].blamed(unread(r"dots, except as in x_1, \dots, x_n"), text)
        start, end, tokens[start:end] = filled
    return tokens
