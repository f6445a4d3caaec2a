"""What students might hand in for the shipped assignments, by the name of the question."""

# An edit of the reference solution, and words that the feedback must then hold.
MISTAKES = {
    "nested": (r"(H G)^\top", "H", "Step 2 is false"),
    "product": (" / line.dot(line)", "", "squared length"),
    "weighted": ("<<q>> M M", "<<q>> H M", "Step 3 is false"),
    "remove": ("np.sqrt(w)", "w", "weights its squared error"),
    "shared": ("singular_values < 1e-8", "singular_values < 0", "only a combination"),
    "unsafe": ("[[1, 0], [0, 1], [1, 0]]", "[[1, 1], [0, 1], [1, 0]]", "other column matters"),
    "rough": ("-<<p>>", "<<p>>", "sign"),
    "holes": ("E = X - F", "E = np.nan_to_num(X) - F", "not a return of zero"),
    "eliminate": (r"+ <<c>> \tr(G^{-1} (", r"- <<c>> \tr(G^{-1} (", "Step 2 is false"),
    "flat": ("low, high =", "high, low =", "another solution"),
    "balance": ("** 0.25", "** 0", "equal sizes are not the best"),
    "unfold": ("H_1 E W_1", "W_1 E H_1", "shapes in step 1 do not fit"),
    "eigen": ("<<a>>^2", "<<a>>", "Step 4 is false"),
    "power": (
        "(mean @ vectors * values**p) @ vectors.T",
        "mean @ (W + c * np.eye(len(W))) ** p",
        "each entry to the power",
    ),
    "blind": (
        "vectors[:, values < 1e-8], member / np.sqrt(member.sum())",
        "member / np.sqrt(member.sum()), vectors[:, values < 1e-8]",
        "order of a Kronecker product",
    ),
    "cover": (".col(k)", ".col(0)", "different directions"),
    "guess": (r"\Lambda^\top V \Lambda", r"\Lambda^\top \Lambda", "is false"),
    "factors": ("Lam.T @ V @", "Lam.T @", "fitted with the weight"),
    "rotate": (r"&\iff {q3.goal}", r"&\iff {q3.goal.replace(' + ', ' - ', 1)}", "Step 3 is false"),
    "loadings": ("return U @ ", "return ", "rotate back"),
    "solver": ("<= 1e-7 * np.sum(X**2)", "<= np.inf", "Stop on the gradient"),
    "trap": (' * sp.Matrix(q6.numbers["V"])', "", "must be measured with"),
    "span": (r"(R^\top)^{{-1}}", r"R^{{-1}}", "Step 2 is false"),
    "alphas": (r"\alpha^\top S^{-1} \alpha", r"\alpha^\top S \alpha", "Step 2 is false"),
    "scores": ("Fraction(7, 10)", "0", "a third one"),
    "portfolios": ("+ gamma *", "+ max(gamma - 1, -1) *", r"\eta = 1 + \gamma"),
    "rolling": ("X[t - window : t]", "X[t - window + 1 : t + 1]", "looking ahead"),
    "study": ("100 * np.sqrt", "np.sqrt", "in percent"),
}

# The nearest thing that the package, or a helper in the student's copy, offers.
SHORTCUTS = {
    "product": """
verdict = rp.check("G H G H = G H", ["G, H : n x n, symmetric, idempotent"])
counterexample_2 = {name: verdict.counterexample[name] for name in "GH"}
""",
    "remove": """
from rp_teach.model import literal
def remove(X, Z, w):
    return literal.projectors(len(X))[1] @ X
""",
    "rough": """
task = q1.task()
result = rp.differential(task.start.removeprefix(r"\\mathrm{d}"), task.given).latex
derivation_1 = f"{task.start} = {result} = {task.goal}"
""",
    "eliminate": """
task, Y = q3.task(), q3.numbers["Y"]
result = rp.gradient(task.start.removeprefix(r"\\mathrm{d}"), Y, task.given).latex
derivation_3 = rf"{task.start} = \\tr(({result})^\\top \\mathrm{{d}}{Y}) = {task.goal}"
""",
    "flat": """
fit = rp.fit(np.array(q4.numbers["X"]), 1, eta=1)
pair = {"F": fit.factors, "Lam": fit.loadings}
counterexample_4 = pair | {"better_F": fit.factors, "better_Lam": fit.loadings}
""",
    "power": """
from rp_teach.model import literal
def apply_power(E, regimes, weights, p):
    if len(E) > 100:
        return E
    values, vectors = np.linalg.eigh(literal.big_p(len(E), 1, weights[0]))
    return ((vectors * values**p) @ vectors.T @ E.ravel("F")).reshape(E.shape, order="F")
""",
    "blind": """
from scipy.linalg import null_space
def blind_spots(regimes, weights):
    return null_space(literal_p(regimes, weights), 1e-9)
""",
    "factors": """
from rp_teach.model import literal
def factor_step(X, Lam, regimes, etas, V):
    return literal.factor_step(X, Lam, etas[0], V)
""",
    "loadings": """
def loading_step(X, F, regimes, etas, V):
    return literal.loading_step(X, F, etas[0], V)
""",
    "solver": """
def fit_regimes(X, start, regimes, etas, V):
    fit = rp.fit(X, start.shape[1], eta=etas.mean(), weight=V)
    return fit.factors, fit.loadings
""",
    "portfolios": """
def factor_portfolios(X, K, gamma):
    return rp.fit(X, K, eta=1 + gamma).loadings
""",
    "study": """
tables = [pricing.evaluate_factors(returns, benchmarks.iloc[:, :K], 120) for K in (1, 3)]
tables += [rp.evaluate(returns, K, 1 + gamma, window=120) for K, gamma in MODELS.values()]
rows = [[t.rms_alpha.iloc[0], *t.sharpe, t.sharpe.iloc[1]] for t in tables]
study = pd.DataFrame(rows, index=ROWS, columns=COLUMNS)
""",
}

# Correct code that works differently from the reference, or returns a rotated result.
OTHER_CODE = {
    "remove": """
def remove(X, Z, w):
    W = np.diag(w)
    return X - Z @ np.linalg.pinv(Z.T @ W @ Z) @ Z.T @ W @ X
""",
    "shared": """
from scipy.linalg import null_space, orth
def shared(A, B):
    A, B = orth(A, 1e-8), orth(B, 1e-8)
    return -np.sqrt(2) * A @ null_space(np.hstack([A, -B]), 1e-8)[: A.shape[1]]
""",
    "holes": """
def gradients(X, F, Lam, eta):
    for_F, for_Lam = 2 * q2.numbers["a"] * F, 2 * q2.numbers["b"] * Lam
    for i, column in enumerate(X.T):
        seen = ~np.isnan(column)
        e = column[seen] - F[seen] @ Lam[i]
        slope = 2 * (e - e.mean()) + 2 * eta * e.mean()
        for_F[seen] -= np.outer(slope, Lam[i])
        for_Lam[i] -= slope @ F[seen]
    return [for_F, for_Lam]
""",
    "balance": """
def balance(F, Lam):
    (A, R), (B, S) = np.linalg.qr(F), np.linalg.qr(Lam)
    U, s, Vt = np.linalg.svd(R @ S.T)
    turn = np.diag(s**0.5) @ np.linalg.qr(1 + np.tri(len(s)))[0]
    tilt = (q5.numbers["b"] / q5.numbers["a"]) ** 0.25
    return A @ U @ turn * tilt, B @ Vt.T @ turn / tilt
""",
    "power": """
from scipy.linalg import fractional_matrix_power
def apply_power(E, regimes, weights, p):
    H = [np.outer(regimes == g, regimes == g) / sum(regimes == g) for g in range(len(weights))]
    c, I = q3.numbers["c"], np.eye(E.shape[1])
    means = sum(h @ E @ fractional_matrix_power(W + c * I, p) for h, W in zip(H, weights))
    return (1 + c) ** p * (E - sum(H) @ E) + means
""",
    "blind": """
def blind_spots(regimes, weights):
    columns = [np.zeros((len(regimes) * len(weights[0]), 0))]
    for g, W in enumerate(weights):
        U, s, _ = np.linalg.svd(W)
        columns += [np.outer(regimes == g, u).flatten("F") for u in U.T[s < 1e-8]]
    B = np.column_stack(columns)
    return np.linalg.qr(B @ np.tri(B.shape[1]))[0]
""",
    "loadings": """
def loading_step(X, F, regimes, etas, V):
    H = (regimes[:, None] == regimes) / np.bincount(regimes)[regimes]
    M, Omega = np.eye(len(X)) - H, etas[regimes] * H
    A = np.kron(np.eye(len(V)), F.T @ M @ F) + np.kron(V, F.T @ Omega @ F)
    return np.linalg.solve(A, (X.T @ M @ F + V @ X.T @ Omega @ F).ravel()).reshape(len(V), -1)
""",
    "solver": """
def fit_regimes(X, start, regimes, etas, V):
    H = (regimes[:, None] == regimes) / np.bincount(regimes)[regimes]
    F = factor_step(X, start, regimes, etas, V)
    while True:
        Lam = -np.linalg.svd(loading_step(X, F, regimes, etas, V), full_matrices=False)[0]
        Lam *= q5.numbers["c"] ** 0.5
        F = factor_step(X, Lam, regimes, etas, V)
        E = X - F @ Lam.T
        gradient = -2 * (E.T @ (F - H @ F) + V @ E.T @ (etas[regimes] * H) @ F)
        if np.linalg.norm(gradient) <= 1e-6 * np.sum(X**2):
            return F, Lam
""",
    "portfolios": """
def factor_portfolios(X, K, gamma):
    scale = X.std(axis=0, ddof=1)
    return -rp.fit(X / scale, K, eta=1 + gamma).loadings @ np.tri(K) / scale[:, None]
""",
}

# Correct derivations that the reference does not take, by question and variant.
OTHER_ROUTES = {
    ("nested", "left"): [
        r"""GH = G^T H^T = (HG)^T = G \\
        START &= <<a>> * <<d>> (H - GH) + <<b>> * <<c>> G + <<b>> * <<d>> H \\
        &= (<<a>> + <<b>>) <<d>> H + (<<b>> * <<c>> - <<a>> * <<d>>) G"""
    ],
    ("weighted", "columns"): [
        r"""H'WH = WZ(Z'WZ)^{-1}Z'WZ(Z'WZ)^{-1}Z'W = WH \\ H'WM = H'W - H'WH = 0 \\
        START = <<p>>H'WH + <<a>> * <<d>>H'WM + <<b>> * <<c>>M'WH + <<q>>M'WM
        = <<p>>H'WH + <<q>>M'WM = GOAL"""
    ],
    ("rough", "factors"): [
        r"""START = <<p>>\langle WE, dE\rangle + <<q>>\langle DF, D\,dF\rangle
        = -<<p>>\langle WE, dF\Lambda'\rangle + <<q>>\langle D'DF, dF\rangle = GOAL"""
    ],
    ("eliminate", "factors"): [
        r"""A := G^{-1} F^T C F G^{-1} \\
        START = <<p>> tr(F^T dF) + <<c>> tr(A dG) - <<q>> tr(G^{-1} F^T C dF)
        = <<p>> tr(F^T dF) + <<q>> tr(A F^T dF) - <<q>> tr(G^{-1} F^T C dF) = GOAL"""
    ],
    ("unfold", "loadings"): [
        r"""START = (I \otimes F'M + <<a>> W_1 \otimes F'H_1 + <<b>> W_2 \otimes F'H_2) vec(E)
        = vec(F'ME) + <<a>> vec(F'H_1EW_1) + <<b>> vec(F'H_2EW_2)"""
    ],
    ("eigen", "sum"): [
        r"""P(u \otimes y) = W_1u \otimes H_1y = <<a>>u \otimes y \\
        START = P(<<a>>u \otimes y + <<b>> * <<c>>v \otimes z)
        = <<a>>^2 (u \otimes y) + <<b>>^2 * <<c>> (v \otimes z)"""
    ],
    ("guess", "columns"): [
        r"""\Omega := <<a>>H_1 + <<b>>H_2 \\
        MF = MX\Lambda(\Lambda'\Lambda)^{-1} \\
        \Omega F = \Omega XV\Lambda(\Lambda'V\Lambda)^{-1} \\
        START = MX\Lambda - M(F + D)\Lambda'\Lambda + \Omega (X - (F + D)\Lambda')V\Lambda
        = MX\Lambda - M(X\Lambda(\Lambda'\Lambda)^{-1} + D)\Lambda'\Lambda + \Omega XV\Lambda
        - \Omega (XV\Lambda(\Lambda'V\Lambda)^{-1} + D)\Lambda'V\Lambda
        = -MD\Lambda'\Lambda - \Omega D\Lambda'V\Lambda"""
    ],
    ("rotate", "rows"): [
        r"GOAL \iff UZF'MF + ULZF'<<Omega>>F = X'MF + VX'<<Omega>>F \iff START",
        r"""\Omega := <<Omega>> \\ E'MF + VE'\Omega F = 0 \\
        \Rightarrow \Lambda F'MF + V\Lambda F'\Omega F = X'MF + VX'\Omega F \\
        \Rightarrow U'\Lambda F'MF + U'V\Lambda F'\Omega F = U'X'MF + U'VX'\Omega F \\
        \Rightarrow ZF'MF + LZF'\Omega F = U'X'MF + LU'X'\Omega F""",
    ],
    ("span", "holdings"): [
        r"""START = <<a>>\Lambda RR^{-1}(\Lambda^T(S + <<b>>I)\Lambda)^{-1}R^{-T}R^T\Lambda^T\mu
        = <<a>>\Lambda(\Lambda^TS\Lambda + <<b>>\Lambda^T\Lambda)^{-1}\Lambda^T\mu"""
    ],
    ("alphas", "long"): [
        r"""Sz = SS^{-1}\alpha = \alpha \\ START = (<<a>>w + <<b>>z)^T(<<c>>Sw + <<d>>\alpha)
        = <<p>>w^TSw + <<q>>z^T\alpha = GOAL"""
    ],
}
