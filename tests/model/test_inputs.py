"""Bad input is refused with its cause."""

import numpy as np
import pandas as pd
import pytest

import rp_teach as rp

X = rp.load_example().iloc[:24, :3]


def spoiled(value, dtype=float):
    table = X.astype(dtype)
    table.iloc[2, 1] = value
    return table


def labelled(names):
    return pd.DataFrame(np.eye(3), names, names)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": spoiled(np.nan)}, "missing value for asset 'Durbl' at 1949-03-31"),
        ({"X": spoiled(pd.NA, "Float64")}, "missing value for asset 'Durbl'"),
        ({"X": spoiled(None, object)}, "missing value for asset 'Durbl'"),
        ({"X": spoiled(-np.inf)}, "infinite value for asset 'Durbl' at 1949-03-31"),
        ({"X": spoiled(np.inf).to_numpy()}, "infinite value for column 1 at row 2"),
        ({"X": np.ma.masked_equal(spoiled(-99.0), -99)}, "missing value for column 1 at row 2"),
        ({"X": spoiled("n/a", object)}, "Column 'Durbl' of X"),
        ({"X": X.reset_index()}, "Column 'date' of X.*index"),
        ({"X": X.to_numpy() * 1j}, "real numbers"),
        ({"X": [[1, 2], [3]]}, "real numbers"),
        ({"X": X["Durbl"]}, "one column per asset"),
        ({"X": X.iloc[:0]}, r"shape \(0, 3\)"),
        ({"X": X * 1e200}, "Rescale X"),
        ({"n_factors": 0}, "n_factors.*at least 1"),
        ({"n_factors": 4}, "n_factors.*between 1 and 3"),
        ({"n_factors": 3, "X": X.iloc[:2]}, "2 dates"),
        ({"n_factors": 1.5}, "whole number"),
        ({"n_factors": True}, "whole number"),
        ({"eta": -1}, r"must not be negative.*eta = 1 \+ gamma"),
        ({"eta": np.nan}, "eta must be a finite number"),
        ({"eta": "10"}, "eta must be a finite number"),
        ({"eta": 1e30}, "Lower eta or scale V down"),
        ({"weight": "inverse"}, "identity, inverse_variance, inverse_covariance"),
        ({"weight": None}, "weight is None"),
        ({"weight": np.eye(2)}, "must be 3 x 3"),
        ({"weight": [1, 2, 3]}, "numpy.diag"),
        ({"weight": np.triu(np.ones((3, 3)))}, r"not symmetric: V\[0, 1\]"),
        ({"weight": 1e-30 * np.triu(np.ones((3, 3)))}, "not symmetric"),
        ({"weight": np.diag([1, 1, -1e-20])}, "not positive semidefinite"),
        ({"weight": 1 - np.eye(3)}, "indefinite"),
        ({"weight": np.full((3, 3), np.nan)}, "V has missing"),
        ({"weight": labelled(["NoDur", "Durbl", "Oil"])}, "labels.*'Manuf'.*'Oil'"),
        ({"X": X.set_axis([*"aab"], axis=1), "weight": labelled([*"aba"])}, "some repeat"),
        ({"X": X.assign(cash=0.1), "weight": "inverse_variance"}, "'cash' is constant"),
        ({"X": X.iloc[:2], "weight": "inverse_covariance"}, "singular even after shrinkage"),
        ({"X": X * 0, "weight": "inverse_covariance"}, "singular even after shrinkage"),
        ({"tol": -1}, "tol must be"),
        ({"max_sweeps": -1}, "max_sweeps must be"),
        ({"max_bounds": 0.5}, "max_bounds must be"),
    ],
)
def test_fit_names_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        rp.fit(**{"X": X, "n_factors": 1, **change})


@pytest.mark.parametrize("call", [rp.als, rp.certify])
@pytest.mark.parametrize(
    ("loadings", "message"),
    [
        (np.ones((2, 3)), "one row per asset"),
        (np.ones((3, 4)), "between 1 and 3"),
        ([1, np.nan, 1], "missing or infinite"),
        (pd.Series([1, 2, 3], [*"abc"]), "labels of the rows of loadings"),
    ],
)
def test_bad_loadings_are_refused(call, loadings, message):
    with pytest.raises(ValueError, match=message):
        call(X, loadings)


def test_als_needs_independent_columns():
    with pytest.raises(ValueError, match="2 columns but rank 1"):
        rp.als(X, np.ones((3, 2)))


def test_a_whole_fit_is_not_taken_for_its_loadings():
    returns = rp.load_example()
    with pytest.raises(ValueError, match=r"as in fit\.loadings"):
        rp.certify(returns, rp.fit(returns, 2))


def test_a_missing_value_is_placed_by_its_period():
    with pytest.raises(ValueError, match="'NoDur' at 1949-01 "):
        rp.fit(rp.load_example().to_period("M").shift(), 2)
