"""Learn a document's own commands and write them out, keeping every line where it was."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rp_teach.checker.read import IllFormed, PastLimit
from rp_teach.checker.read.bounds import MAX_CHARACTERS, MAX_EXPANSIONS

DEFINER = (
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator"
    r"|DeclarePairedDelimiter|[gex]?def|let)(?![A-Za-z])\*?"
)
_COMMAND = re.compile(rf"%[^\n]*|(?P<definer>{DEFINER})|\\[A-Za-z]+|\\.", re.DOTALL)
_ARGUMENT = re.compile(r"(?:\s|%[^\n]*)*+(\\[A-Za-z@]+|\\.|[^}])", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^\]]*)\]")
_BRACE = re.compile(r"%[^\n]*|\\.|[{}]", re.DOTALL)


@dataclass(frozen=True)
class Macro:
    body: str
    count: int = 0  # of arguments
    default: str | None = None  # of the first argument, if that is optional
    has_star: bool = False  # may be followed by a star that only changes its size


def take_argument(text: str, position: int) -> tuple[str, int]:
    """Return the TeX argument at `position` without its braces, and where it ends."""
    match = _ARGUMENT.match(text, position)
    if not match:
        raise IllFormed("a command lacks an argument", text, position)
    if match[1] != "{":
        return match[1], match.end()
    depth = 1
    for brace in _BRACE.finditer(text, match.end(), match.end() + MAX_CHARACTERS):
        depth += (brace.group() == "{") - (brace.group() == "}")
        if depth == 0:
            return text[match.end() : brace.start()], brace.end()
    raise IllFormed("this brace has no partner", text, match.start(1))


def take_option(text: str, position: int) -> tuple[str | None, int]:
    match = _OPTION.match(text, position, position + MAX_CHARACTERS)
    return (match[1], match.end()) if match else (None, position)


class Macros:
    """The commands defined so far."""

    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}

    def learn(self, definer: str, text: str, position: int) -> int:
        """Read the definition that follows `definer` at `position`. Return where it ends."""
        definer = definer.strip("\\*")
        name, position = take_argument(text, position)
        count, default = 0, None
        if definer.endswith("def"):
            pattern = text[position : position + 200].partition("{")[0]
            position, count = position + len(pattern), pattern.count("#")
            if not re.fullmatch(r"\s*(#\d)*", pattern):
                return take_argument(text, position)[1]  # Its uses are reported as unknown.
        elif definer == "let":
            position += len(re.split(r"[^\s=]", text[position : position + 20])[0])
        else:
            digits, position = take_option(text, position)
            count = int(digits) if digits and re.fullmatch(r"\s*[0-9]\s*", digits) else 0
            default, position = take_option(text, position)
        body, position = take_argument(text, position)
        body = re.sub(r"(\\.)|%[^\n]*\n?", r"\1", body).replace("\n", " ")
        macro = Macro(body, count, default)
        if definer == "DeclareMathOperator":
            macro = Macro(rf"\operatorname{{{body}}}")
        elif definer == "DeclarePairedDelimiter":
            closing, position = take_argument(text, position)
            macro = Macro(f"#1{body} #2 #1{closing}", 2, default="", has_star=True)
        elif definer == "let":
            macro = self.known.get(body, macro)
        name = name.strip()
        if macro.body != name and (definer != "providecommand" or name not in self.known):
            self.known[name] = macro
        return position

    def use(self, name: str, text: str, position: int) -> tuple[str, int]:
        """Return what the command `name` before `position` stands for, and where its use ends."""
        macro, start, arguments = self.known[name], position, []
        position += macro.has_star and text.startswith("*", position)
        if macro.default is not None:
            option, position = take_option(text, position)
            arguments.append(macro.default if option is None else option)
        while len(arguments) < macro.count:
            argument, position = take_argument(text, position)
            arguments.append(argument)

        def fill(match: re.Match[str]) -> str:
            index = int(match[2]) - 1
            if index >= len(arguments):
                return match.group()
            argument = arguments[index]  # Its line ends are used once, so that lines keep count.
            arguments[index] = re.sub(r"(\\.)|%[^\n]*", r"\1", argument).replace("\n", " ")
            return _apart(match[1] or "") + _apart(argument)

        body = _apart(re.sub(r"(\\[A-Za-z]+)?#([1-9])", fill, macro.body))
        return body + "\n" * (text.count("\n", start, position) - body.count("\n")), position

    def expand(self, text: str) -> str:
        """Write out the commands in some mathematics, and learn those that it defines."""
        position = 0
        for _ in range(MAX_EXPANSIONS):
            for match in _COMMAND.finditer(text, position):
                if match["definer"] or match.group() in self.known:
                    break
            else:
                return text
            if match["definer"]:
                end = self.learn(match.group(), text, match.end())
                written = "\n" * text.count("\n", match.start(), end)
            else:
                written, end = self.use(match.group(), text, match.end())
            position = match.start()
            text = _apart(text[:position]) + written + text[end:]
            if len(text) > MAX_CHARACTERS:
                break
        limits = f"{MAX_EXPANSIONS:,} expansions or {MAX_CHARACTERS:,} characters"
        raise PastLimit(f"writing out the commands passes the limit of {limits}")


def _apart(latex: str) -> str:
    """Keep a command at the end from running into the letters that will follow it."""
    return latex + " " if re.search(r"\\[A-Za-z]+\Z", latex[-40:]) else latex
