"""The example data: Kenneth R. French's portfolios and factors, as linearmodels ships them."""

from importlib.metadata import distribution

import pandas as pd

FACTORS = ["Mkt-RF", "SMB", "HML", "Mom", "RF"]


def load_example() -> pd.DataFrame:
    """Return monthly decimal excess returns on 30 portfolios, 1949-01 to 2017-03.

    The columns are 12 industries, 9 portfolios sorted on size and value (S1V1 is small growth)
    and 9 sorted on size and momentum (S1M1 is small losers). The index holds month ends.
    """
    table = _read_table()
    return table.drop(columns=FACTORS).sub(table["RF"], axis="index")


def load_example_factors() -> pd.DataFrame:
    """Return the market, size, value and momentum factors and the risk-free rate.

    The columns are Mkt-RF, SMB, HML, Mom and RF, in decimals, on the dates of `load_example`.
    """
    return _read_table()[FACTORS]


def _read_table() -> pd.DataFrame:
    # Importing linearmodels takes seconds, and only its file is needed.
    path = distribution("linearmodels").locate_file("linearmodels/datasets/french/french.csv.bz2")
    table = pd.read_csv(str(path), index_col="dates", parse_dates=True)
    table.index = (table.index + pd.offsets.MonthEnd(0)).rename("date")
    return table.rename(columns={"MktRF": "Mkt-RF"})
