"""The scree plot: how many eigenvalues stand out from the rest?"""

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rp_teach.data.periods import span
from rp_teach.model.inputs import checked_count, checked_eta, checked_returns
from rp_teach.pricing.captions import captioned

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def scree(X: Any, eta: Any = (0, 10), n_values: int = 10) -> pd.DataFrame:
    """Return the largest eigenvalues of S + eta mu mu', with a column for each eta = 1 + gamma.

    The unit is the mean variance of an asset, tr S / N, so it does not depend on those of X.
    """
    values, dates, _ = checked_returns(X)
    count = min(checked_count(n_values, "n_values", 1), *values.shape)
    if not np.ptp(values, axis=0).any():
        raise ValueError("Every return in X is constant, so there is no variance to share out.")
    mu = values.mean(axis=0)
    root = (values - mu) / np.sqrt(len(values))  # S = root' root
    columns = {
        weight: np.linalg.svd(np.vstack([root, np.sqrt(weight) * mu]), compute_uv=False)[:count]
        ** 2
        for weight in map(checked_eta, np.atleast_1d(eta).tolist())
    }
    table = pd.DataFrame(columns, pd.RangeIndex(1, count + 1, name="factor"))
    return captioned(
        table.rename_axis(columns="eta") / values.var(axis=0).mean(),
        f"Dates: {span(pd.RangeIndex(len(values)) if dates is None else dates)}.",
        "Eigenvalues are multiples of the mean variance of an asset.",
    )


def plot_scree(X: Any, eta: Any = (0, 10), n_values: int = 10) -> "Figure":
    """Draw `scree` on a logarithmic axis, one line for each eta = 1 + gamma."""
    from rp_teach.plots import new_figure  # Evaluating a model must not load matplotlib.

    table = scree(X, eta, n_values)
    figure = new_figure(6.4, 3.6)
    axes = figure.subplots()
    for (weight, values), style in zip(table.items(), cycle(["o--", "s-", "^:", "D-."])):
        axes.semilogy(values, style, label=f"η = {weight:g}" + (" (PCA)" if weight == 0 else ""))
    axes.set(xlabel="factor", ylabel="eigenvalue / mean variance of an asset")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
    return figure
