"""The exercise of the data lab that needs no code."""

from rp_teach.exercises import Choice


def only_one_change_matters():
    import numpy as np

    import rp_teach as rp

    X = rp.load_example()

    def moves(returns, eta):
        return not np.allclose(rp.fit(returns, 1, eta).loadings, rp.fit(X, 1, eta).loadings)

    found = [moves(returns, eta) for returns in (100 * X, X + 0.003) for eta in (0, 10)]
    assert found == [False, False, False, True]


EXERCISES = [
    Choice(
        "Y.2",
        "Two slips",
        "Which of these changes the loadings? Predict, then try it on your own returns.",
        options=[
            "Multiplying all returns by 100, for PCA.",
            "Multiplying all returns by 100, for RP-PCA.",
            "Adding 0.3% to every return, as forgetting the risk-free rate would, for PCA.",
            "Adding 0.3% to every return, for RP-PCA.",
        ],
        answer="d",
        mistakes={"b": "Both terms of the objective grow by the same factor."},
        difficulty=1,
        hints=[r"What happens to $S$ and to $\mu\mu^\top$?"],
        solution="""
        The scale changes no eigenvector. Adding a constant leaves the covariance alone, so PCA does
        not notice. But it changes the means, and so it moves RP-PCA's loadings.
        """,
        verify=only_one_change_matters,
    ),
]
