"""The API reference, as Markdown made from the package's signatures, docstrings and parsers."""

import argparse
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx

import rp_teach
from rp_teach.cli import COMMANDS

PAGE = "book/api"
_MARKER = re.compile(r"^<!-- reference: (\w+) -->$", re.M)
_SECTION = re.compile(r"^([A-Z][a-z]+):\n((?:    .*\n?|\n)+)", re.M)
_LISTS = ("Args", "Attributes", "Raises", "Warns")


def _prose(words: str) -> str:
    """Escape what Markdown would take for markup, outside backticks and indented code."""
    pieces = re.split(r"(``.*?``|`[^`]*`|(?<=\n\n)(?:    .*\n?)+)", words)
    for k in range(0, len(pieces), 2):
        escaped = re.sub(r"([\\*$<\[])", r"\\\1", pieces[k])
        pieces[k] = re.sub(r'"[\w-]+"', r"`\g<0>`", escaped)  # A value keeps its straight quotes.
    return "".join(pieces)


def _section(name: str, body: str) -> str:
    body = textwrap.dedent(body).strip()
    if body.startswith(">>>"):
        return f"```pycon\n{body}\n```"
    if name not in _LISTS:
        return _prose(body)
    items = (" ".join(item.split()).partition(": ") for item in re.split(r"\n(?=\S)", body))
    return "\n".join(f"- `{term}`: {_prose(meaning)}" for term, _, meaning in items)


def markdown(docstring: str) -> str:
    """Turn a docstring in Google's style into Markdown."""
    first, *rest = _SECTION.split(docstring)
    parts = [_prose(first)]
    for name, body, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [f"**{name.replace('Args', 'Arguments')}**", _section(name, body), _prose(after)]
    return "\n\n".join(parts)


def _call(name: str, function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return re.sub(r"<[^<>]*>", "...", f"{name}{inspect.Signature(bare)}")


def _members(kind: type) -> Iterator[str]:
    """Yield a line for each public property and method."""
    for name, member in inspect.getmembers(kind):
        function = inspect.isfunction(member)
        if not name.startswith("_") and (
            function or isinstance(member, property | cached_property)
        ):
            summary = " ".join((inspect.getdoc(member) or "").split())
            label = _call(name, member) if function else name
            yield f"- `{label}`{': ' * bool(summary)}{_prose(summary)}"


def _entry(name: str, thing: Any) -> str:
    parts = [f"### {name}"]
    if inspect.isfunction(inspect.unwrap(thing)):
        call = textwrap.fill(_call(name, thing), 76, subsequent_indent="    ")
        parts.append(f"```python\n{call}\n```")
    parts.append(markdown(inspect.getdoc(thing) or ""))
    if inspect.isclass(thing) and (members := "\n".join(_members(thing))):
        parts += ["**Properties and methods**", members]
    return "\n\n".join(parts)


def public() -> dict[str, Any]:
    """Return everything public by its name."""
    names = {f"rp.{name}": getattr(rp_teach, name) for name in rp_teach.__all__}
    del names["rp.load_ipython_extension"]
    for name in rp_teach.pricing.__all__:
        if f"rp.{name}" not in names:
            names[f"rp.pricing.{name}"] = getattr(rp_teach.pricing, name)
    return dict(
        sorted(
            names.items(), key=lambda item: (item[0].count("."), inspect.isclass(item[1]), item[0])
        )
    )


def _commands() -> Iterator[str]:
    for name, summary in COMMANDS.items():
        parser = argparse.ArgumentParser(
            prog=f"rp-teach {name}",
            formatter_class=lambda prog: argparse.HelpFormatter(prog, width=84),
        )
        import_module(f"rp_teach.cli.{name}").add_arguments(parser)
        sentence = f"{summary[0].upper()}{summary[1:]}."
        yield f"### rp-teach {name}\n\n{sentence}\n\n```text\n{parser.format_help()}```"


def fill(app: Sphinx, name: str, source: list[str]) -> None:
    """Replace each marker by the entries of its subpackage, and "other" by all that are left."""
    if name != PAGE:
        return
    listed = _MARKER.findall(source[0])
    entries: dict[str, list[str]] = {part: [] for part in listed} | {"cli": list(_commands())}
    for label, thing in public().items():
        part = thing.__module__.split(".")[1]
        entries[part if part in listed else "other"].append(_entry(label, thing))
    source[0] = _MARKER.sub(lambda marker: "\n\n".join(entries[marker[1]]), source[0])
