"""Redraw the picture in the README and the preface: `python book/_tools/cover.py`."""

import matplotlib.pyplot as plt

import rp_teach as rp
from rp_teach.display import use_book_style
from rp_teach.materials import folder

if __name__ == "__main__":
    use_book_style()
    returns = 100 * rp.load_example()
    means = returns.mean()
    figure, panels = plt.subplots(1, 2, sharey=True, figsize=(6.8, 3.7))
    for axes, name, eta, colour in zip(
        panels, ["PCA", "RP-PCA"], [0, 10], ["C1", "C0"], strict=True
    ):
        fit = rp.fit(returns, 3, eta=eta)
        axes.axline((0, 0), slope=1, color="0.6", linestyle="--")
        axes.plot(means - fit.pricing_errors, means, "o", color=colour, markersize=5)
        axes.set(xlim=(0, 1.5), ylim=(0, 1.5), aspect=1, xlabel="model's mean (% a month)")
        axes.set(xticks=[0, 0.5, 1, 1.5], yticks=[0, 0.5, 1, 1.5])
        axes.set_title(f"{name}: {fit.variance_explained:.0%} of the variance")
    panels[0].set_ylabel("actual mean (% a month)")
    figure.savefig(folder("book") / "figures" / "cover.png", dpi=144)
