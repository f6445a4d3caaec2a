"""Time rp.fit beside closed-form RP-PCA and pymanopt, and measure it on large panels.

python tests/benchmarks/solver.py DATA_FOLDER [--skip-large] [--audit PROBLEMS]
"""

import argparse
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pymanopt
from threadpoolctl import threadpool_limits

import rp_teach as rp
from rp_teach.model.weights import weight_matrix

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.model_problems import audit, grid

K, ETA = 4, 10


def moments(X):
    mu = X.mean(axis=0)
    centred = X - mu
    return centred.T @ centred / len(X), mu


def closed_form(X, eta=ETA):
    """The unit of time: the moments and one numpy.linalg.eigh."""
    S, mu = moments(X)
    return np.linalg.eigh(S + eta * np.outer(mu, mu)).eigenvectors[:, -K:]


def trust_regions(X, V):
    """Minimise over the span of the loadings, from rp.fit's start to rp.fit's tolerance."""
    (S, mu), W = moments(X), ETA * V
    start = np.linalg.eigh(S + (mu @ W @ mu) / (mu @ mu) * np.outer(mu, mu)).eigenvectors[:, -K:]
    manifold = pymanopt.manifolds.Grassmann(len(S), K)

    def means(Q):
        WQ = W @ Q
        f = np.linalg.solve(Q.T @ WQ, WQ.T @ mu)
        return WQ, f, W @ (mu - Q @ f)

    @pymanopt.function.numpy(manifold)
    def cost(Q):
        _, f, y = means(Q)
        return S.trace() - np.sum(Q * (S @ Q)) + y @ (mu - Q @ f)

    @pymanopt.function.numpy(manifold)
    def gradient(Q):
        _, f, y = means(Q)
        return -2 * (S @ Q + np.outer(y, f))

    @pymanopt.function.numpy(manifold)
    def hessian(Q, Z):
        WQ, f, y = means(Q)
        df = np.linalg.solve(Q.T @ WQ, Z.T @ y - WQ.T @ (Z @ f))
        dy = -W @ (Z @ f) - WQ @ df
        return -2 * (S @ Z + np.outer(dy, f) + np.outer(y, df))

    problem = pymanopt.Problem(
        manifold, cost, euclidean_gradient=gradient, euclidean_hessian=hessian
    )
    optimizer = pymanopt.optimizers.TrustRegions(min_gradient_norm=2e-9 * S.trace(), verbosity=0)
    return optimizer.run(problem, initial_point=start).cost / len(S)


def best_times(calls, rounds):
    """Take the calls in turn, so that all meet the same load, and keep each one's best CPU time."""
    best = dict.fromkeys(calls, np.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            began = time.process_time()
            call()
            best[name] = min(best[name], time.process_time() - began)
    return best


def real_panel(folder):
    whole = pd.read_csv(folder / "anomalies370_excess.csv", index_col=0).to_numpy()
    X = whole[-600:]
    V, foreign = (weight_matrix(months, "inverse_covariance") for months in (X, whole[:600]))
    proved = rp.fit(X, K, ETA, V)
    assert proved.certified
    assert np.isclose(trust_regions(X, V), proved.objective, rtol=1e-9, atol=0)
    assert np.isclose(rp.fit(X, K, ETA, V, certify=False).objective, proved.objective, atol=0)
    calls = {
        "Closed-form RP-PCA": lambda: closed_form(X),
        "`rp.fit`, V = I": lambda: rp.fit(X, K, ETA),
        "`rp.fit`, no proof": lambda: rp.fit(X, K, ETA, V, certify=False),
        "`rp.fit`, with the proof": lambda: rp.fit(X, K, ETA, V),
        "The same, with V from other months": lambda: rp.fit(X, K, ETA, foreign),
        "pymanopt trust regions": lambda: trust_regions(X, V),
    }
    times = best_times(calls, rounds=10)
    print("| T = 600, N = 370 | ms | Units |\n|---|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {1e3 * seconds:.1f} | {seconds / times['Closed-form RP-PCA']:.2f} |")
    ratio = times["pymanopt trust regions"] / times["`rp.fit`, no proof"]
    print(f"\nWithout the proof, `rp.fit` is {ratio:.1f} times as fast as pymanopt.\n")


def sweeps_on_the_grid():
    fits = [rp.fit(*setting) for setting in grid()]
    print(
        f"Grid: {sum(fit.certified for fit in fits)} of {len(fits)} certified, in at most "
        f"{max(fit.n_sweeps for fit in fits)} sweeps and "
        f"{max(fit.n_bounds for fit in fits):,} bounds.\n"
    )


def simulated(T, N):
    """Monthly returns with a market factor, five weaker ones, and noise of varied size."""
    rng = np.random.default_rng(0)
    F = rng.normal(0.15, 1, (T, 6)) * [0.045, 0.02, 0.015, 0.01, 0.005, 0.004]
    Lam = rng.normal(size=(N, 6)) * [0.2, 1, 1, 1, 1, 1] + np.eye(6)[0]
    return F @ Lam.T + rng.normal(size=(T, N)) * rng.uniform(0.01, 0.03, N)


def large_panels():
    print("| T | N | Fit | Seconds | Units | Peak of arrays, in TN + N² numbers | Certified |")
    print("|---|---|---|---|---|---|---|")
    for T, N, rounds in [(6000, 370, 5), (600, 3700, 1)]:
        X = simulated(T, N)
        V = weight_matrix(X, "inverse_covariance")
        unit = best_times({"unit": lambda X=X: closed_form(X)}, rounds)["unit"]
        cases = [("V = I", "identity", True), ("no proof", V, False), ("with the proof", V, True)]
        for name, weight, certify in cases:
            seconds = np.inf
            for _ in range(rounds):
                tracemalloc.start()
                began = time.process_time()
                certified = rp.fit(X, K, ETA, weight, certify=certify).certified
                seconds = min(seconds, time.process_time() - began)
                peak = tracemalloc.get_traced_memory()[1] / (8 * (T * N + N * N))
                tracemalloc.stop()
            print(
                f"| {T:,} | {N:,} | {name} | {seconds:.2f} | {seconds / unit:.1f} | {peak:.1f} | "
                f"{'yes' if certified else 'no'} |"
            )


def random_problems(count):
    print("\n| V's eigenvalues | Problems | Certified | Beaten | Worse ends | Wrong claims |")
    print("|---|---|---|---|---|---|")
    for decades, problems in [(2, count), (3, count), (8, count // 10)]:
        totals = pd.DataFrame([audit(seed, decades) for seed in range(problems)]).sum()
        cells = [f"1e-{decades} to 1e{decades}", *(f"{n:,}" for n in (problems, *totals))]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds anomalies370_excess.csv")
    parser.add_argument("--skip-large", action="store_true", help="leave out the large panels")
    parser.add_argument("--audit", type=int, help="also test this many random certificates")
    arguments = parser.parse_args()
    threadpool_limits(1)  # Idle threads spin, which would count as CPU time.
    real_panel(arguments.folder)
    sweeps_on_the_grid()
    if not arguments.skip_large:
        large_panels()
    if arguments.audit:
        random_problems(arguments.audit)
