"""The exercise of Chapter 1 that needs NumPy."""

import numpy as np

from rp_teach.exercises import Code
from rp_teach.model import literal


def phi(X, F, Lam, eta, V):
    T, N = X.shape
    E = X - F @ Lam.T
    alpha = E.mean(axis=0)
    return np.sum((E - alpha) ** 2) / (N * T) + eta / N * alpha @ V @ alpha


def means_left_in(X, F, Lam, eta, V):
    return phi(X, F, Lam, eta, V) + np.mean((X - F @ Lam.T).mean(axis=0) ** 2)


def is_the_objective(value, X, F, Lam, eta, V):
    """The result is the number in equation (1.1)."""
    return np.ndim(value) == 0 and np.isclose(value, literal.objective(X, F, Lam, eta, V))


def cases(rng):
    for T, N, K, eta in [(2, 2, 1, 0), (3, 2, 1, 2), (5, 4, 2, 10)]:
        X, F, Lam, R = (rng.randint(-3, 4, shape) for shape in [(T, N), (T, K), (N, K), (N, N)])
        yield {"X": X, "F": F, "Lam": Lam, "eta": eta, "V": R.T @ R}


EXERCISES = [
    Code(
        "1.5",
        "The objective in NumPy",
        r"""
        Write equation (1.1) as a function.
        """,
        properties=[is_the_objective],
        cases=cases,
        answer=phi,
        mistakes={means_left_in: "The first term uses the residuals less their means."},
        aside=r"Double the factors and halve the loadings. What happens to $\phi$?",
        difficulty=2,
        hints=[
            "Start from the residuals `E = X - F @ Lam.T`.",
            "The pricing errors are the column means of the residuals.",
        ],
        solution=r"""
        Nothing happens, because $\phi$ sees only the product $F\Lambda^\top$. So the factors by
        themselves cannot be unique. [Chapter 8](08-existence.ipynb) asks what is.
        """,
    ),
]
