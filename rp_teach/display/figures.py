"""Figures with a caption and alternative text, and sliders that also work without a kernel."""

import base64
import io
import os
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from rp_teach.display.text import say
from rp_teach.materials import folder

# The site's build sets this variable. A static page has no kernel, so it gets every frame.
SITE_VARIABLE = "RP_TEACH_SITE"
_DPI, _SCREEN_DPI = 144, 96
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555"]


def use_book_style() -> None:
    """Give later matplotlib figures the book's size and colours."""
    plt.rc("figure", figsize=(6.4, 3.6), facecolor="white")
    plt.rc("figure.constrained_layout", use=True)
    plt.rc("font", size=11)
    plt.rc("axes", prop_cycle=cycler(color=_COLOURS), titlesize=11.5)
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("legend", frameon=False, fontsize=10)


def heatmap(axes: Axes, matrix: ArrayLike, title: str = "", limit: float | None = None) -> None:
    """Draw a matrix, red for positive and blue for negative. Small ones show their entries."""
    entries = np.atleast_2d(np.asarray(matrix, dtype=float))
    limit = limit or float(np.abs(entries).max()) or 1.0
    axes.imshow(entries, cmap="RdBu_r", vmin=-limit, vmax=limit)
    axes.set(title=title, xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="0.7")
    if max(entries.shape) <= 6:
        for (row, column), entry in np.ndenumerate(entries):
            text = f"{round(entry, 2) + 0.0:g}".replace("-", "−")
            colour = "white" if abs(entry) > 0.6 * limit else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour, size=9)


def show(figure: Figure, *, alt: str, caption: str) -> None:
    """Show a figure. `alt` describes the picture; `caption` (Markdown) says what it shows."""
    _show_png(_png(figure), alt, caption)


def picture(name: str, *, alt: str, caption: str) -> None:
    """Show a PNG file of `book/figures`, like `show`."""
    _show_png((folder("book") / "figures" / name).read_bytes(), alt, caption)


def slider(
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    *,
    label: str,
    start: Any = None,
    alt: str,
    caption: str,
) -> None:
    """Show `draw(value)` under a slider. Print and stored notebooks get the `start` value."""
    choices = list(values)
    names = [f"{value:g}" if isinstance(value, float) else str(value) for value in choices]
    first = 0 if start is None else choices.index(start)

    def frame(index: int) -> bytes:
        return _png(draw(choices[index]))

    if os.environ.get(SITE_VARIABLE):
        frames = "".join(
            _img(frame(i), f"{alt} Here {label} = {name}.", hidden=i != first, value=name)
            for i, name in enumerate(names)
        )
        html = (
            f'<div class="rp-slider"><label>{escape(label)} = <output>{escape(names[first])}'
            f'</output><input type="range" min="0" max="{len(names) - 1}" value="{first}">'
            f"</label>{frames}</div>"
        )
        _display({"text/html": html}, {}, alt, caption)
        return

    image = ipywidgets.Image(value=(png := frame(first)), format="png", width=_width(png))
    control = ipywidgets.SelectionSlider(options=names, index=first, description=label)
    control.style.description_width = "initial"
    control.observe(lambda change: setattr(image, "value", frame(change["new"])), "index")
    _show_png(png, alt, caption, ipywidgets.VBox([control, image])._repr_mimebundle_())


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=_DPI, facecolor="white")
    plt.close(figure)
    return buffer.getvalue()


def _width(png: bytes) -> int:
    return Image.open(io.BytesIO(png)).width * _SCREEN_DPI // _DPI


def _img(png: bytes, alt: str, hidden: bool = False, value: str = "") -> str:
    return (
        f'<img class="rp-figure" alt="{escape(alt)}" width="{_width(png)}"'
        f' data-value="{escape(value)}"{" hidden" if hidden else ""}'
        f' src="data:image/png;base64,{base64.b64encode(png).decode()}">'
    )


def _show_png(png: bytes, alt: str, caption: str, live: dict[str, Any] | None = None) -> None:
    if os.environ.get(SITE_VARIABLE):
        _display({"text/html": _img(png, alt)}, {}, alt, caption)
    else:
        forms = {**(live or {}), "image/png": base64.b64encode(png).decode()}
        _display(forms, {"image/png": {"width": _width(png), "alt": alt}}, alt, caption)


def _display(forms: dict[str, Any], metadata: dict[str, Any], alt: str, caption: str) -> None:
    display({**forms, "text/plain": alt}, metadata=metadata, raw=True)
    say(f"**Figure.** {caption}")
