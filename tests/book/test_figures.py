"""The copy of a figure that phones get."""

import matplotlib.pyplot as plt
import pytest

from rp_teach.display.narrow import WIDTH, make_narrow


@pytest.mark.parametrize("owner", ["figure", "axes"])
def test_panels_are_stacked_above_a_legend_that_stood_beside_them(owner):
    figure, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(7, 3), layout="constrained")
    left.set_ylabel("error")
    right.plot([0, 1], label="a line")
    if owner == "figure":
        legend = figure.legend(loc="outside right center")
    else:
        legend = right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    figure.draw_without_rendering()
    assert make_narrow(figure)
    figure.draw_without_rendering()
    plt.close(figure)
    assert figure.get_figwidth() == WIDTH
    assert left.bbox.y0 > right.bbox.y1 > right.bbox.y0 > legend.get_window_extent().y1
    assert right.get_ylabel() == "error" and right.get_yticklabels()
