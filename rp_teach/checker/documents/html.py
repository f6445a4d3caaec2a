"""A document's displays, typeset with their marks, as one HTML file with no script."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from rp_teach.checker.documents.brief import digest
from rp_teach.checker.documents.findings import Entry, Report
from rp_teach.checker.report import page, rows, wording
from rp_teach.checker.report.markup import code, is_safe, line, math, words, wrapping
from rp_teach.checker.report.mathml import with_mathml

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="rp-teach check">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font-family: system-ui, sans-serif; max-width: 56em; margin: 1em auto; padding: 0 .7em }}
h1 {{ font-size: 1.4em; overflow-wrap: anywhere }}
h2 {{ font-size: .85em; font-weight: normal; margin: 1.3em 0 0; overflow-wrap: anywhere }}
math {{ font-size: 1.1em }}
body > pre {{ white-space: pre-wrap; overflow-wrap: anywhere }}
body:has(#only:checked) .settled {{ display: none }}
section {{ break-inside: avoid }}
</style></head><body>
<h1>{title}</h1><p><strong>{summary}</strong></p><pre>{digest}</pre>
<p><label><input type="checkbox" id="only"> Show only what is not proved</label></p>
{displays}
</body></html>
"""
_LAYOUT = re.compile(
    r"\\(begin|end)\{(?!\w*matrix|array|cases)\w+\*?\}(\{\d\})?|\\(label|tag)\{[^{}]*\}"
    r"|\\no(number|tag)\b"
)


def is_sheet(path: Path) -> bool:
    """Say whether this file is one that `sheet` made."""
    with path.open("rb") as file:
        return b'content="rp-teach check"' in file.read(200)


def sheet(report: Report) -> str:
    displays = groupby(report.entries, key=lambda entry: entry.display)
    return _PAGE.format(
        title=escape(f"Check of {report.path.name}"),
        summary=escape(report.summary),
        digest=escape(digest(report)),
        displays="\n".join(
            with_mathml(_display([*entries], report.sources.get(number, "")))
            for number, entries in displays
        ),
    )


def _mark(entry: Entry) -> rows.Mark:
    if entry.verdict is None:
        return rows.PREMISE._replace(label=f"{entry.status.capitalize()}: not checked")
    return page.mark(entry.verdict)._replace(label=f"Line {entry.line}: {entry.finding}")


def _as_written(source: str) -> str:
    """Typeset a whole display, for when it was not read row by row."""
    latex = rf"\begin{{aligned}}{_LAYOUT.sub('', ' '.join(source.split()))} \end{{aligned}}"
    return math(latex, display=True) if is_safe(latex) else code(wording.quoted(source))


def _display(entries: Sequence[Entry], source: str) -> str:
    steps = [entry for entry in entries if entry.verdict is not None]
    verdicts = [entry.verdict for entry in entries if entry.verdict is not None]
    worst = next((entry for entry in steps if not entry.verdict), entries[-1])
    if {entry.status for entry in entries} == {"skipped"} or (
        verdicts and not any(v.row for v in verdicts)
    ):
        lines = rows.one(_as_written(source or worst.text), _mark(worst)) * bool(worst.text)
    else:
        lines = "".join(
            rows.one(wrapping(entry.text, display=True), _mark(entry))
            for entry in entries
            if entry.verdict is None
        )
        shown = [verdict.row or verdict.text for verdict in verdicts]
        lines += rows.as_html(list(zip(shown, map(_mark, steps), strict=True)))
    bad = {
        (v.reason if v.status == "ill-formed" else k): v for k, v in enumerate(verdicts) if not v
    }
    findings = "".join(
        page.explanation(verdict, f"Line {verdict.line}") for verdict in bad.values()
    )
    shared = {
        wording.GUESSED if any(v.guessed for v in verdicts) else wording.GIVEN: "givens",
        wording.CONDITIONS: "conditions",
        wording.ASSUMED: "assumed",
        wording.LEMMAS: "lemmas",
    }
    for label, name in shared.items():
        findings += page.listed(label, [*{x: None for v in verdicts for x in getattr(v, name)}])
    findings += "".join(line(words(x)) for x in {x: None for v in verdicts for x in v.notes})
    kinds = ", ".join(dict.fromkeys(entry.finding for entry in entries))
    return (
        f'<section class="{"open" if bad else "settled"}">'
        f"<h2>{escape(entries[0].place)}: {kinds}</h2>"
        f"{page.box('', lines, findings, _mark(worst).colour)}</section>"
    )
