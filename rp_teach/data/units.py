"""From numbers as written to decimal returns, refusing those that cannot be returns."""

import logging

import numpy as np
import pandas as pd

from rp_teach.data.dates import frequency

DIVISORS = {"percent": 100, "decimal": 1}
# French's codes -99.99 and -999, also as they stand in a file that was divided by 100.
_MISSING_CODES = [-99.99, -999.0, -0.9999, -9.99]
# A series that never falls in this many periods, and typically gains this much, is no return.
_LEVEL_GAINS = {12: 0.1, 36: 0.03}
_LEVEL_STRETCH = {"annual": 5, "quarterly": 3}

logger = logging.getLogger(__name__)


def to_decimal(
    written: pd.DataFrame, has_sign: np.ndarray, units: str | None, hides_percent: bool
) -> pd.DataFrame:
    """Return decimal returns. Cells with a % sign are in percent; `units` rules the others."""
    written = written.mask(written.isin(_MISSING_CODES[:2]))
    bare = written.where(~has_sign)
    if units is None and (bare.fillna(0) != 0).any(axis=None):
        name = (bare.fillna(0) != 0).any().idxmax()
        example = bare[name][bare[name].fillna(0) != 0].iloc[0]
        raise ValueError(
            f"nothing says whether {example:g} in column {name!r} is in percent or a decimal. "
            "Set units (--units) to 'percent' if 1.5 means 1.5%, or 'decimal' if 0.015 does."
        )
    if units == "decimal":
        written = written.mask(bare.isin(_MISSING_CODES[2:]))
        _refuse_percent_as_decimal(written.where(~has_sign))
    if units == "percent":
        _doubt_decimal_as_percent(bare, hides_percent)
    returns = written / np.where(has_sign, 100, DIVISORS[units or "percent"])
    _refuse_levels(returns)
    return returns


def _refuse_percent_as_decimal(bare: pd.DataFrame) -> None:
    # One loss beyond 100% can befall a long-short position; one in fifty cannot.
    losses = (bare < -1).sum()
    suspect = losses[(losses > bare.count() / 50) & (losses > 1)]
    if len(suspect):
        raise ValueError(
            f"units is 'decimal', but then column {suspect.index[0]!r} loses more than 100% on "
            f"{suspect.iloc[0]} dates. The numbers look like percent."
        )


def _doubt_decimal_as_percent(bare: pd.DataFrame, hides_percent: bool) -> None:
    largest = bare.abs().max().max()
    if not largest < 1:
        return
    if hides_percent:
        raise ValueError(
            "units is 'percent', but every number is below 1. In this kind of workbook a cell "
            "shown as 1.5% holds 0.015, which is 'decimal'. Save it as .xlsx or CSV to settle it."
        )
    if (bare < -0.01).any(axis=None) and bare.abs().median().median() < 0.1:
        logger.warning("No return is larger than %g%%. Are these decimals, not percent?", largest)


def _refuse_levels(returns: pd.DataFrame) -> None:
    stretch = _LEVEL_STRETCH.get(frequency(returns.index) or "", 1)
    typical, count = returns.median(), returns.count()
    too_good = [(count >= n) & (typical > stretch * gain) for n, gain in _LEVEL_GAINS.items()]
    levels = typical[(returns.min() >= 0) & np.any(too_good, axis=0)]
    if len(levels):
        raise ValueError(
            f"column {levels.index[0]!r} never falls and would typically gain "
            f"{levels.iloc[0]:.0%} a period. It holds prices, yields or gross returns, or its "
            "units are wrong. Convert it to returns, or leave it out with columns (--columns)."
        )
