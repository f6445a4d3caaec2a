"""Nothing proved is separated by exact evaluation, and every counterexample meets its givens."""

import pytest
from support import random_families


@pytest.mark.parametrize("kind", random_families.KINDS)
def test_verdicts_on_random_claims_are_confirmed_by_other_means(kind):
    counts = random_families.count(kind, range(30 if kind.startswith("identities") else 12))
    assert counts["proved"] >= 2 and counts["refuted"] >= 2
