"""Lay a figure out again for a phone, so that its text keeps its size."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.legend import Legend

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
    # Pictures of matrices are small enough to stand two abreast.
    abreast = 2 if len(cells) > 2 and all(axes.images for axes in figure.axes) else 1
    legends = _lower_legends(figure)
    grid = GridSpec(-(-len(cells) // abreast), abreast, figure=figure)
    for axes in figure.axes:
        if place := axes.get_subplotspec():
            axes.set_subplotspec(grid[cells.index(place.num1)])
            if "$" not in (title := axes.get_title()) and "\n" not in title:
                axes.title.set_text(textwrap.fill(title, _TITLE_WIDTH // abreast))
            if columns > 1 and (shared := axes.get_shared_y_axes().get_siblings(axes))[1:]:
                axes.tick_params(labelleft=True)
                axes.set_ylabel(axes.get_ylabel() or max(a.get_ylabel() for a in shared))
    panel = min(height / rows, 3.0 if abreast == 1 else 2.0)
    figure.set_size_inches(WIDTH, grid.nrows * panel + legends)
    return True


def _lower_legends(figure: Figure) -> float:
    """Move each legend that stands right of the panels to below them. Return the inches needed."""
    edge = max(axes.bbox.x1 for axes in figure.axes)
    inches = 0.0
    for legend in figure.findobj(Legend):
        if (box := legend.get_window_extent()).x0 >= edge:
            inches += box.height / figure.dpi
            if legend in figure.legends:
                legend.set_loc("outside lower center")
            else:
                legend.set_loc("upper center")
                legend.set_bbox_to_anchor((0.5, -0.2))
    return inches
