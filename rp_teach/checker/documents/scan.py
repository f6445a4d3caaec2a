"""Walk through a file and yield what the checker needs: displays, comments and headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rp_teach.checker.read import IllFormed
from rp_teach.checker.read.bounds import MAX_EXPANSIONS, MAX_FILE_BYTES, MAX_FILES
from rp_teach.checker.read.comments import Directive, read_comment, take_comments
from rp_teach.checker.read.macros import DEFINER, Macros
from rp_teach.checker.read.tex import take_argument, take_option

MARKDOWN_SUFFIXES = {".md", ".markdown", ".qmd", ".rmd"}
_DISPLAYS = (
    "equation align alignat flalign gather multline eqnarray displaymath dmath IEEEeqnarray "
    "aligned gathered split xalignat xxalignat empheq numcases subnumcases"
)
_LEVELS = ["part", "chapter", "section", "subsection", "subsubsection"]
_SHARED = rf"""
    | (?P<definer>{DEFINER}) | (?P<environment>\\(?:re)?newenvironment\*?)
    | (?P<opening>\$\$|\\\[|\\begin\s*\{{(?P<name>[^{{}}]*)\}})
"""
_LATEX = re.compile(
    r"""
      %(?P<comment>[^\n]*)
    | \\begin\{(?P<verbatim>[Vv]erbatim\*?|lstlisting|minted|comment)\}
        .*?(?:\\end\{(?P=verbatim)\}|\Z)
    | \\iffalse\b.*?\\(?:fi|else)\b
    | \\verb\*?(?P<edge>[^A-Za-z*])[^\n]*?(?P=edge)
    | (?P<finish>\\end\s*\{document\})
    | \\(?P<section>part|chapter|(?:sub){0,2}section)(?![A-Za-z])
    | \\(?:input|include|subfile)(?:\s*\{(?P<input>[^{}]*)\}|[ ]+(?P<word>[\w./-]+))
    | (?P<foreign>\\(?:sub)?(?:import|inputfrom|includefrom)\*?\s*\{[^{}]*\}\s*\{[^{}]*\})
    """
    + _SHARED
    + r"| \$(?P<inline>(?:\\.|[^$%\\\n]|\n(?!\s*\n))+)\$ | (?P<command>\\[A-Za-z]+) | \\.",
    re.VERBOSE | re.DOTALL,
)
_MARKDOWN = re.compile(
    r"""
      <!--(?P<comment>.*?)(?:-->|\Z) | ^[ \t>]*%(?P<percent>[^\n]*)
    | ^[ \t>]*(?P<fence>`{3,}+|~{3,}+|:{3,}+)[ ]*+(?P<info>[^\n`]*)$
    | (?<!`)(?P<ticks>`++)[^\n]*?(?P=ticks)
    | ^[ ]{0,3}(?P<hashes>\#{1,6})(?=\s) | (?<=\n\n)(?=\w[^\n]*\n(?P<rule>=+|-+)[ ]*$).
    """
    + _SHARED
    + r"| \$(?P<inline>[^$\n]+)\$(?!\$) | (?P<command>\\[A-Za-z]+) | \\.",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_DELIMITER = re.compile(r"\$\$|(?<!\\)\\[\[\]]|\\(?:begin|end)\s*\{([^{}]*)\}")


@dataclass(frozen=True)
class Found:
    """A "display", a "broken" one, a "comment", a "heading", an "inline" or a "problem"."""

    kind: str
    path: Path
    line: int
    text: str = ""  # a display's mathematics with its commands written out, or the problem
    directives: tuple[Directive, ...] = ()  # of a comment, or inside a display
    level: int = 0  # of a heading: the lower, the larger the section


def read_file(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes")
    # A stray byte in the prose does no harm, and one in a display is reported there.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text: save it with that encoding")
    return text


class Document:
    """What a file shares with those that it takes in."""

    def __init__(self, path: Path) -> None:
        self.root = path
        self.macros = Macros()
        self.displays = set(_DISPLAYS.split())  # the environments that make one
        self.own_displays: set[str] = set()  # those that the document defines
        self.open_files: list[Path] = []
        self.file_count = 0

    def scan(self, path: Path) -> Iterator[Found]:
        self.open_files.append(path.resolve())
        self.file_count += 1
        yield from _FileScanner(self, path).run()
        self.open_files.pop()

    def delimits(self, latex: str, depth: int = 0) -> bool:
        """Does this open or close a display, perhaps through the document's own commands?"""
        displays = self.displays | self.own_displays
        if any(m[1] is None or m[1].rstrip("*") in displays for m in _DELIMITER.finditer(latex)):
            return True
        used = set(re.findall(r"\\[A-Za-z]+", latex)) & self.macros.known.keys()
        return depth < 3 and any(self.delimits(self.macros.known[n].body, depth + 1) for n in used)


class _FileScanner:
    def __init__(self, document: Document, path: Path) -> None:
        self.document, self.macros, self.path = document, document.macros, path
        self.is_markdown = path.suffix.lower() in MARKDOWN_SUFFIXES
        self.text, self.position = read_file(path), 0
        self.line, self.counted = 1, 0  # the line on which the character `counted` stands
        self.expansions = 0
        self.fences: list[str] = []  # of the open MyST directives

    def found(self, kind: str, text: str = "", level: int = 0) -> Found:
        return Found(kind, self.path, self.line, text, level=level)

    def run(self) -> Iterator[Found]:
        pattern = _MARKDOWN if self.is_markdown else _LATEX
        while match := pattern.search(self.text, self.position):
            self.line += self.text.count("\n", self.counted, match.start())
            self.counted, self.position = match.start(), match.end()
            parts = {name: value for name, value in match.groupdict().items() if value is not None}
            if "finish" in parts:
                return
            try:
                yield from self.read(match, parts)
            except IllFormed as error:
                yield self.found("problem", error.message)

    def read(self, match: re.Match[str], parts: dict[str, str]) -> Iterator[Found]:
        name = parts.get("name", "").rstrip("*")
        if "comment" in parts or "percent" in parts:
            directives = read_comment(parts.get("comment", parts.get("percent", "")), self.line)
            yield from self.comments(directives)
        elif "section" in parts:
            yield self.found("heading", level=_LEVELS.index(parts["section"]))
        elif "hashes" in parts or "rule" in parts:
            level = len(parts["hashes"]) if "hashes" in parts else 1 + parts["rule"].startswith("-")
            yield self.found("heading", level=level)
        elif "fence" in parts:
            yield from self.fence(parts["fence"], parts["info"].strip())
        elif "definer" in parts:
            with suppress(IllFormed):  # Plain TeX can do more than we follow; a use is reported.
                self.position = self.macros.learn(match.group(), self.text, self.position)
        elif "environment" in parts:
            self.environment()
        elif "opening" in parts and name in {
            "",
            *self.document.displays,
            *self.document.own_displays,
        }:
            yield self.delimited(match, name)
        elif "inline" in parts and re.search(DEFINER, parts["inline"]):
            self.macros.expand(parts["inline"])
        elif "=" in parts.get("inline", ""):
            yield self.found("inline")
        elif "input" in parts or "word" in parts:
            yield from self.take_in(parts.get("input", parts.get("word", "")).strip())
        elif "foreign" in parts:
            yield self.found("problem", f"{match.group()} is not followed: use \\input")
        elif "command" in parts and self.unfold(match):
            self.position = match.start()

    def comments(self, directives: list[Directive]) -> Iterator[Found]:
        for directive in directives:
            expanded = replace(directive, text=self.macros.expand(directive.text))
            yield Found("comment", self.path, directive.line, directives=(expanded,))

    def unfold(self, match: re.Match[str]) -> bool:
        """Write out a command such as \\beq in place, so that its display is found."""
        macro = self.macros.known.get(match.group())
        if not macro or not self.document.delimits(macro.body):
            return False
        self.expansions += 1
        if self.expansions > MAX_EXPANSIONS:
            raise IllFormed(f"{match.group()} passes the limit of {MAX_EXPANSIONS:,} expansions")
        written, end = self.macros.use(match.group(), self.text, match.end())
        if len(self.text) + len(written) > 2 * MAX_FILE_BYTES:
            raise IllFormed(f"writing out {match.group()} passes the limit on a file's length")
        self.text = self.text[: match.start()] + written + self.text[end:]
        return True

    def environment(self) -> None:
        name, position = take_argument(self.text, self.position)
        for _ in range(2):
            position = take_option(self.text, position)[1]
        opening, position = take_argument(self.text, position)
        self.position = take_argument(self.text, position)[1]
        if self.document.delimits(opening):
            self.document.own_displays.add(name.rstrip("*"))

    def delimited(self, opening: re.Match[str], name: str) -> Found:
        """Read up to the end of the display that has just opened."""
        closing = {"$$": r"\$\$", r"\[": r"\\\]"}.get(opening.group())
        closing = closing or rf"\\end\s*\{{{re.escape(name)}\*?\}}"
        pattern = re.compile(rf"(?P<end>{closing})|%[^\n$]*|\\[A-Za-z]+|\\.")
        if not self.is_markdown:  # There a comment can hide a closing $$.
            pattern = re.compile(pattern.pattern.replace(r"[^\n$]", r"[^\n]"))
        position = opening.end()
        while (match := pattern.search(self.text, position)) and not match["end"]:
            position = match.start() if self.unfold(match) else match.end()
        if not match:
            return self.found("problem", f"the display that {opening.group()} opens never ends")
        is_standard = name in self.document.displays  # The language reads these delimiters itself.
        start, end = (
            (opening.start(), match.end()) if is_standard else (opening.end(), match.start())
        )
        # A comment that ends the display's last line belongs to the display.
        after = re.compile(r"[ \t]*(%[^\n]*|<!--[^\n]*?-->)?").match(self.text, match.end())
        assert after
        self.position = after.end()
        return self.display(self.text[start:end] + " " + after.group())

    def fence(self, fence: str, info: str) -> Iterator[Found]:
        """Pass over code, read a math block, and look inside other MyST directives."""
        if not info and self.fences and fence.startswith(self.fences[-1]):
            self.fences.pop()
            return
        kind = info.partition(" ")[0].strip("{}").lower()
        is_directive = info.startswith("{") and not re.match(r"code|literal|python|r\b", kind)
        if kind == "include":
            yield self.found("problem", f"{info} is not followed: check that file by itself")
        if kind != "math" and (is_directive or fence[0] == ":"):
            self.fences.append(fence)
            return
        closing = re.compile(rf"^[ \t>]*{fence}{fence[0]}*[ \t]*$", re.MULTILINE)
        match = closing.search(self.text, self.position)
        if not match:
            raise IllFormed(f"the block that {fence} opens never ends")
        body = info.partition(" ")[2] + self.text[self.position : match.start()]
        self.position = match.end()
        if kind == "math":
            yield self.display(re.sub(r"(?m)^[ \t]*:[a-z]+:.*", "", body))

    def display(self, source: str) -> Found:
        if self.is_markdown and re.match(
            r"\s*>", self.text[: self.counted + 1].rpartition("\n")[2]
        ):
            source = re.sub(r"\n[ \t>]*", "\n", source)  # The display stands in a quotation.
        if self.is_markdown:  # Some sites need _ escaped, even in mathematics.
            source = re.sub(r"(\\\\)|\\(_)", r"\1\2", source)
        text, directives = take_comments(source, self.line)
        try:
            text = self.macros.expand(text)
            directives = [replace(d, text=self.macros.expand(d.text)) for d in directives]
        except IllFormed as error:
            return Found("broken", self.path, self.line, error.message, tuple(directives))
        return Found("display", self.path, self.line, text, tuple(directives))

    def take_in(self, name: str) -> Iterator[Found]:
        """Follow \\input. As in TeX, the name is relative to the main file."""
        folder = self.document.root.parent
        path = next((p for p in (folder / f"{name}.tex", folder / name) if p.is_file()), None)
        if path is None:
            raise IllFormed(f"the file {name} was not found, so its displays are not checked")
        if path.resolve() in self.document.open_files:
            raise IllFormed(f"the file {name} takes itself in")
        if self.document.file_count >= MAX_FILES or len(self.document.open_files) > 20:
            raise IllFormed(f"the file {name} is past the limit of {MAX_FILES} files, 20 deep")
        yield from self.document.scan(path)
