from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rp_teach as rp
from rp_teach.cli import main

EXCESS = rp.load_example().loc["2010":"2014"].iloc[:, :5].rename(columns={"Durbl": "=1+1"})
RATE = pd.Series(np.linspace(0.001, 0.004, 60), EXCESS.index, name="RF")
RAW = EXCESS.add(RATE, axis=0)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (100 * RAW).to_csv("raw.csv")
    RATE.to_csv("rate.csv", date_format="%Y%m")
    (100 * RAW.join(RATE)).to_csv("both.csv")
    holed = 100 * RAW
    holed.iloc[:12, 0] = -99.99
    holed.to_csv("holed.csv")


def fit(words):
    return main(["fit", "--units", "percent", *words.split()])


@pytest.mark.parametrize(
    "source",
    ["raw.csv --risk-free rate.csv --risk-free-units decimal", "both.csv --risk-free both.csv"],
)
def test_the_command_fits_the_excess_returns_in_the_range(source, capsys):
    options = "-k 2 --eta 5 --weight inverse_variance --start 2011 --end 2014-06-01"
    assert fit(f"{source} {options} --save-factors f.csv --save-loadings l.csv") == 0
    expected = rp.fit(EXCESS.loc["2011":"2014-06"], 2, 5, "inverse_variance")
    assert f"{expected.objective:.6g}" in capsys.readouterr().out
    factors, loadings = rp.read_returns("f.csv", "decimal"), pd.read_csv("l.csv", index_col=0)
    np.testing.assert_allclose(factors, EXCESS.loc["2011":"2014-06"] @ expected.loadings, atol=1e-8)
    np.testing.assert_allclose(loadings, expected.loadings, atol=1e-7)
    assert list(factors.index) == list(expected.factors.index)
    assert list(loadings.index[:2]) == ["NoDur", "'=1+1"]


@pytest.mark.parametrize("words", ["raw.csv", "raw.csv --excess --risk-free rate.csv"])
def test_the_user_must_say_whether_returns_are_excess(words, capsys):
    with pytest.raises(SystemExit):
        fit(words)
    assert "--excess" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("holed.csv --drop months", "Dropped 12 of 60 dates"),
        ("holed.csv --drop assets", "Dropped 1 assets for missing returns: NoDur"),
        ("holed.csv --start 2011-01", "from 2011-01-31 to 2014-12-31"),
        ("both.csv", "Left out RF"),
    ],
)
def test_what_is_left_out_is_said(words, said, capsys):
    assert fit(f"{words} --excess") == 0
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            "holed.csv --excess",
            "'NoDur' at 2010-01-31. Setting drop (--drop) to 'dates' keeps 48 of 60",
        ),
        ("raw.csv --risk-free rate.csv", "Set units (--risk-free-units)"),
        ("raw.csv --excess --start 2020", "run from 2010-01-31"),
        ("raw.csv --excess --end 01/02/2012", "not a plain date"),
        ("raw.csv --excess -k 9", "Choose K between 1 and 5"),
        ("absent.csv --excess", "absent.csv"),
        ("raw.csv --excess --save-factors ./raw.csv --overwrite", "is an input file"),
        ("raw.csv --risk-free both.csv --save-loadings both.csv --overwrite", "is an input file"),
        ("raw.csv --excess --save-factors f.csv --save-loadings rate.csv", "pass --overwrite"),
        ("raw.csv --excess --save-factors f.csv --save-loadings ./f.csv", "the same file"),
        ("raw.csv --excess --save-factors f.csv --save-loadings no/l.csv", "folder that exists"),
    ],
)
def test_a_refusal_names_its_cause_and_touches_no_file(words, message, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert fit(words) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_old_output_is_replaced_only_on_request():
    assert fit("raw.csv --excess --save-loadings rate.csv --overwrite") == 0
    assert list(pd.read_csv("rate.csv").columns) == ["asset", "F1", "F2", "F3"]
