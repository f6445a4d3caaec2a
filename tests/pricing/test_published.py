"""Chapter 14's committed results are current, and agree with Lettau and Pelger's tables."""

import out_of_sample
import pandas as pd
import pytest

OURS = pd.read_csv(out_of_sample.RESULTS, index_col=[0, 1])
PUBLISHED = pd.read_csv(out_of_sample.FIGURES / "lettau-pelger.csv", index_col=[0, 1], comment="#")
TOLERANCE = {"sharpe_in": 0.035, "sharpe": 0.035, "rms_alpha": 0.01, "idiosyncratic": 0.3}


@pytest.fixture(scope="module")
def studies(data_folder):
    return out_of_sample.studies(data_folder)


def test_every_study_and_every_published_row_has_a_committed_result(studies):
    assert set(PUBLISHED.index) <= set(OURS.index) == set(studies)


@pytest.mark.parametrize(("assets", "model"), list(OURS.index))
def test_a_result_is_current_and_near_the_published_one(studies, assets, model):
    found = out_of_sample.row(studies[assets, model]())
    assert found.to_dict() == pytest.approx(OURS.loc[(assets, model)].dropna().to_dict(), abs=1e-4)
    if (assets, model) in PUBLISHED.index:
        for measure, value in PUBLISHED.loc[(assets, model)].dropna().items():
            assert found[measure] == pytest.approx(value, abs=TOLERANCE[measure])


def test_the_paired_tests_are_current(data_folder):
    small, _, factors = out_of_sample.panels(data_folder)
    stored = pd.read_csv(out_of_sample.PAIRED, index_col=0)
    found = out_of_sample.paired_tests(small, factors)
    pd.testing.assert_frame_equal(found, stored, atol=3e-4, check_names=False)
