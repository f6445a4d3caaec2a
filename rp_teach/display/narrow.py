"""Lay a figure out again for a phone, so that its text keeps its size."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec

WIDTH = 3.9  # inches, which a phone shows at nearly full size
_TITLE_WIDTH = 42  # characters


def make_narrow(figure: Figure) -> bool:
    """Stack the panels of a figure. Return False if it fits already, or has no plain grid."""
    width, height = figure.get_size_inches()
    places = [place for axes in figure.axes if (place := axes.get_subplotspec())]
    if width <= WIDTH or len({place.get_gridspec() for place in places}) != 1:
        return False
    cells = sorted({place.num1 for place in places})
    rows, columns = places[0].get_geometry()[:2]
    # Small panels without scales, such as matrices, can stand two abreast.
    abreast = 2 if columns > 2 and not any(len(axes.get_xticks()) for axes in figure.axes) else 1
    grid = GridSpec(-(-len(cells) // abreast), abreast, figure=figure)
    for axes in figure.axes:
        if place := axes.get_subplotspec():
            axes.set_subplotspec(grid[cells.index(place.num1)])
            if "$" not in (title := axes.get_title()) and "\n" not in title:
                axes.title.set_text(textwrap.fill(title, _TITLE_WIDTH // abreast))
            if columns > 1 and (shared := axes.get_shared_y_axes().get_siblings(axes))[1:]:
                axes.tick_params(labelleft=True)
                axes.set_ylabel(axes.get_ylabel() or max(a.get_ylabel() for a in shared))
    figure.set_size_inches(WIDTH, grid.nrows * min(height / rows, 3.2 if abreast == 1 else 2))
    return True
