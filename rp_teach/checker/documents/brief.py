"""A document's findings on one screen, grouped by cause."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from rp_teach.checker.documents.findings import FOLLOWS, NEEDS_GIVEN, START, Entry, Report
from rp_teach.checker.elaborate.derivation import as_definitions
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.wording import counted, quoted

WIDTH = 100
GROUPS = 6  # shown under one heading
PLACES = 5  # shown for one group
SLIPS = "Likely slips, if the guessed givens are right"

Group = tuple[str, list[Entry]]  # words, and the entries that they describe


def digest(report: Report) -> str:
    """List the likely slips. Then say what was proved, what needs a given, and what is not read."""
    slips = [entry for entry in report.entries if entry.slip]
    lines = [f"{SLIPS} ({len(slips)})"] if slips else []
    for entry in slips:
        lines += [f"  {entry.place}: {quoted(entry.text, 2 * WIDTH)}", f"      {entry.slip}"]
    for title, entries, groups in parts(report):
        lines.append(title if groups else f"{title}: {_places(entries, report, 2 * PLACES)}")
        for words, group in groups:
            places = _places(group, report, PLACES)
            lines.append(
                f"{len(group):5}  {quoted(words, max(WIDTH - len(places) - 12, 50))}: {places}"
            )
    return "\n".join(lines)


def parts(report: Report) -> Iterator[tuple[str, list[Entry], list[Group]]]:
    """Yield a title for each finding but a likely slip, with its entries and their groups."""
    by_finding: dict[str, list[Entry]] = {}
    for entry in report.entries:
        fault = entry.verdict.cause if entry.verdict is not None and not entry.slip else None
        finding = {"undeclared": NEEDS_GIVEN, "shapes": "refuted"}.get(fault or "", entry.finding)
        by_finding.setdefault(finding, []).append(entry)
    titles: list[tuple[str, str, Callable[[Entry], str] | None]] = [
        ("proved", "Proved" + " under guessed givens" * report.is_guessed, None),
        (FOLLOWS, "Proved from the row above", None),
        (START, "Starting points, not checked: mark with `% premise`", None),
        ("definition", "Taken as definitions", None),
        ("refuted", "Wrong", lambda entry: Sentence(f"${entry.text}$")),
        (NEEDS_GIVEN, "In need of a given", _need),
        ("undecided", "Neither proved nor refuted", None),
        ("ill-formed", "Not read", cause),
    ]
    for finding, title, about in titles:
        if entries := by_finding.get(finding):
            yield f"{title} ({len(entries)})", entries, _grouped(entries, about) if about else []


def _grouped(entries: Sequence[Entry], about: Callable[[Entry], str]) -> list[Group]:
    """Return the largest groups, and one of all the others."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(about(entry), []).append(entry)
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    if len(ranked) > GROUPS + 1:
        others = [entry for _, group in ranked[GROUPS:] for entry in group]
        ranked[GROUPS:] = [(counted(len(ranked) - GROUPS, "other"), others)]
    return ranked


def cause(entry: Entry) -> str:
    """Return words that all the steps share which fail for one reason."""
    assert entry.verdict is not None
    reason = re.split(r": (?=[a-z])|; |, except|, so ", entry.verdict.reason)[0]
    reason = re.sub(r"^[Tt]he checker does not read ", "", reason)
    return (
        reason[0].lower() + reason[1:] if re.match(r"[A-Z][a-z]+ |A [a-z]{4,}", reason) else reason
    )


def _need(entry: Entry) -> str:
    assert entry.verdict is not None
    if entry.needs:
        marked = (re.sub(r"(.+?)( : .*|$)", r"$\1$\2", x, count=1) for x in entry.needs)
        is_doubtful = any(hint.rule for hint in entry.verdict.hints)
        return Sentence("; ".join(marked) + ", or else it is a known mistake" * is_doubtful)
    if entry.verdict.status == "ill-formed":
        return "shapes, which could not be guessed" if entry.needs is not None else cause(entry)
    if as_definitions(entry.text, ()) != entry.text:
        return "what the name on the left stands for"
    return "a hypothesis or definition from the text"


def _places(entries: Sequence[Entry], report: Report, most: int) -> str:
    """Name the lines, and the file only where it is not the main one."""
    places = list(dict.fromkeys((entry.path, entry.line) for entry in entries))
    written, last = [], report.path
    for path, line in places[:most]:
        written.append(f"{line}" if path == last else f"{path.name}:{line}")
        last = path
    word = "" if places[0][0] != report.path else "line " if len(places) == 1 else "lines "
    return word + ", ".join(written) + ", ..." * (len(places) > most)
