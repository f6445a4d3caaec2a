"""Judge every display of a document, and account for each one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import indent, shorten
from typing import Any

from rp_teach.checker.documents.scan import Document, Found
from rp_teach.checker.documents.scopes import DISPLAY, FILE, Scopes, UnreadableGiven
from rp_teach.checker.judge import judge_derivation
from rp_teach.checker.limits import DEFAULT_TIME_LIMIT
from rp_teach.checker.read import IllFormed, Step
from rp_teach.checker.read.comments import Directive
from rp_teach.checker.read.declarations import read_declared
from rp_teach.checker.read.derivation import read_display
from rp_teach.checker.report import wording
from rp_teach.checker.report.text import explanation
from rp_teach.checker.report.verdict import Verdict, ill_formed

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Entry:
    """A step with its verdict, or a "definition", an "assumption" or a "skipped" display."""

    path: Path
    line: int
    status: str
    text: str
    verdict: Verdict | None = None

    def __str__(self) -> str:
        head = (
            f"{self.path}:{self.line}: {self.status}: {shorten(self.text, 160, placeholder=' ...')}"
        )
        lines = [head.rstrip(": ")]
        if self.verdict is not None and not self.verdict:
            lines.append(indent(explanation(self.verdict), "    "))
        elif self.verdict and self.verdict.assumed:
            lines.append(f"    {wording.ASSUMED}: {'; '.join(self.verdict.assumed)}")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        facts = {} if self.verdict is None else self.verdict.to_dict()
        place = {"file": str(self.path), "line": self.line}
        return facts | place | {"status": self.status, "text": self.text}


@dataclass(frozen=True)
class Report:
    """Everything that was found in a document, in its order."""

    entries: list[Entry]
    inline: int  # equations in the running text, which are not checked

    @property
    def passed(self) -> bool:
        """Is there a step, and is every step proved?"""
        verdicts = [entry.verdict for entry in self.entries if entry.verdict is not None]
        return bool(verdicts) and all(verdicts)

    @property
    def summary(self) -> str:
        steps = Counter(entry.status for entry in self.entries if entry.verdict is not None)
        marks = Counter(entry.status for entry in self.entries if entry.verdict is None)
        marks["inline equation"] = self.inline
        marks["skipped display"] = marks.pop("skipped", 0)
        counts = ", ".join(f"{count} {status}" for status, count in steps.items())
        summary = f"{_count(steps.total(), 'step')}: {counts}." if steps else "Nothing was checked."
        unchecked = ", ".join(_count(count, noun) for noun, count in marks.items() if count)
        return f"{summary} Not checked: {unchecked}." if unchecked else summary

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT_VERSION,
            "passed": self.passed,
            "summary": self.summary,
            "steps": [entry.to_dict() for entry in self.entries if entry.verdict is not None],
            "unchecked": [entry.to_dict() for entry in self.entries if entry.verdict is None],
            "inline_equations": self.inline,
        }


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _problem(found: Found, reason: str, text: str = "") -> Entry:
    message, _, place = reason.partition("\n")
    verdict = replace(ill_formed(message), place=place)
    return Entry(found.path, found.line, "ill-formed", text, verdict)


class Checker:
    """Goes through one document. `entries()` yields each finding as soon as it is known."""

    def __init__(self, path: Path, time_limit: float = DEFAULT_TIME_LIMIT) -> None:
        self.path, self.time_limit = path, time_limit
        self.scopes = Scopes()
        self.inline = 0

    def entries(self) -> Iterator[Entry]:
        waiting: list[Found] = []  # comments that speak of the next display
        for found in Document(self.path).scan(self.path):
            if found.kind == "inline":
                self.inline += 1
            elif found.kind == "problem":
                yield _problem(found, found.text)
            elif found.kind == "heading":
                yield from self._unused(waiting)
                self.scopes.enter_section(found.level)
            elif found.kind == "comment":
                directive = found.directives[0]
                if directive.kind == "given" and directive.scope != "display":
                    self._give(directive, found.path, "section")
                else:
                    waiting.append(found)
            elif found.text.strip() or found.directives:
                directives = [d for source in (*waiting, found) for d in source.directives]
                waiting.clear()
                yield from self._display(found, directives)
                self.scopes.leave(DISPLAY)
        yield from self._unused(waiting)

    def _unused(self, waiting: list[Found]) -> Iterator[Entry]:
        while waiting:
            yield _problem(waiting.pop(0), "no display follows this comment in its section")

    def _give(self, given: Directive, path: Path, default: str) -> None:
        levels = {"display": DISPLAY, "section": self.scopes.level, "file": FILE}
        self.scopes.add(given.text, levels[given.scope or default], f"{path}:{given.line}")

    def _display(self, found: Found, directives: list[Directive]) -> Iterator[Entry]:
        for directive in directives:
            if directive.kind == "given":
                self._give(directive, found.path, "display")
        marks = {directive.kind for directive in directives} - {"given"}
        if len(marks) > 1:
            yield _problem(found, f"a display takes one mark, not {' and '.join(sorted(marks))}")
        elif "skipped" in marks:
            yield Entry(found.path, found.line, "skipped", " ".join(found.text.split()))
        elif found.kind == "broken":
            yield _problem(found, found.text)
        elif "assumption" in marks and _declares(found.text):
            yield self._keep(found, found.line, "assumption", found.text.strip())
        else:
            try:
                yield from self._read(found, marks)
            except UnreadableGiven as error:
                yield _problem(found, str(error), " ".join(found.text.split()))

    def _keep(self, found: Found, line: int, status: str, given: str) -> Entry:
        """Let a definition or an assumption hold for the rest of the section."""
        self.scopes.add(given, self.scopes.level, f"{found.path}:{line}")
        return Entry(found.path, line, status, given)

    def _read(self, found: Found, marks: set[str]) -> Iterator[Entry]:
        givens = self.scopes.in_force()
        display = read_display(found.text, givens, by_line=False, defining="definition" in marks)
        defined = [
            q for name, q in display.givens.definitions.items() if name not in givens.definitions
        ]
        for definition in defined:
            yield self._keep(found, found.line, "definition", definition.text)
        steps: list[Step] = []
        for step in (replace(step, line=found.line + step.line - 1) for step in display.steps):
            if "assumption" in marks and step.kind == "identity":
                assert step.claim
                yield self._keep(found, step.line, "assumption", step.claim.text)
            else:
                steps.append(step)
        if steps:
            verdicts = judge_derivation(steps, self.time_limit).steps
            for step, verdict in zip(steps, verdicts, strict=True):
                yield Entry(found.path, step.line, verdict.status, step.text, verdict)
        elif not defined and not display.steps:
            yield _problem(found, "this display has no equation", " ".join(found.text.split()))


def _declares(text: str) -> bool:
    with suppress(IllFormed):
        return read_declared(text) is not None
    return False
