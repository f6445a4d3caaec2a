"""Certificates of true claims, damaged at random and offered for false claims that lie close by."""

import copy
from collections import Counter

from rp_teach.checker import check, replay
from rp_teach.checker.kernel.lemmas import LEMMAS

CENTRING = r"P := \frac{1}{T} \mathbb{1}_T \mathbb{1}_T^\top"
# A true claim and its givens, then one change to either that makes it false.
NEAR_MISSES = [
    (r"(I + UV)^{-1} U = U (I + VU)^{-1} | U, V : n x n", "(I + VU)", "(I + UV)"),
    (r"A x = b \Rightarrow x = A^{-1} b | A : n x n, invertible; x, b : n x 1", ", invertible", ""),
    (r"c A = 0 \Rightarrow A = 0 | A : n x n; c : scalar, nonzero", ", nonzero", ""),
    (r"Q Q^\top x = x | Q : n x n, orthogonal; x : n x 1", "orthogonal", "invertible"),
    (r"A^2 B = B A^2 | A, B : n x n; A B = B A", "A B = B A", "A B = A"),
    (
        r"A^\top V A x = 0 \Rightarrow V A x = 0 | A, V : n x n; V : psd; x : n x 1",
        "psd",
        "symmetric",
    ),
    (r"colsp(A^\top V A) = colsp(A^\top V) | A : m x n; V : m x m, psd", "psd", "symmetric"),
    (r"\det(I + A B) = \det(I + B A) | A, B : n x n", "I + B A", "I - B A"),
    (r"\det(c A) = c^n \det A | A : n x n; c : scalar", "c^n", "c"),
    (r"\sqrt{c^2} = c | c : scalar, positive", "positive", "nonzero"),
    (rf"rank(I + (c - 1) P) = T | c : scalar, nonzero; {CENTRING}", ", nonzero", ""),
    (r"X^\top X + c I \succ 0 | X : n x k; c : scalar, positive", "positive", "nonzero"),
    (
        r"(x^\top A y)^2 \le (x^\top A x)(y^\top A y) | A : n x n, psd; x, y : n x 1",
        "psd",
        "symmetric",
    ),
    (r"[A, B] [A, B]^\top = A A^\top + B B^\top | A, B : n x n", "+ B B", "+ A B"),
    (r"\sum_i w_i x_i^2 \ge 0 | w_i : scalar, positive; x : n x 1", ", positive", ""),
    (
        r"E[x^\top y] = E[x]^\top E[y] | x, y : n x 1, random; x, y : independent",
        "; x, y : independent",
        "",
    ),
    (r"Var(A x) = A Var(x) A^\top | A : n x n; x : n x 1, random", r"A^\top |", "A |"),
    (r"A^+ A x = x | A : m x n, full column rank; x : n x 1", ", full column rank", ""),
    (r"d(Q^\top) Q = -Q^\top dQ | Q : n x n, orthogonal", "orthogonal", "invertible"),
    (
        r"(A \otimes B)^{-1} = A^{-1} \otimes B^{-1} | A, B : n x n, invertible",
        r"A^{-1} \otimes B",
        r"B^{-1} \otimes A",
    ),
]


def _split(text):
    claim, given = text.split(" | ")
    return claim, given.split("; ")


def near_misses():
    """Yield a false claim, its givens, and the certificate of the true claim beside it."""
    for text, old, new in NEAR_MISSES:
        true, false = _split(text), _split(text.replace(old, new))
        certificate = check(*true, time_limit=120).certificate
        assert replay(*true, certificate), text
        assert check(*false, time_limit=120, hints=False).status == "refuted", text
        yield *false, certificate


def _places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from _places(data[key])


def damaged(certificate, random):
    """Change, drop, repeat or exchange a few parts."""
    certificate = copy.deepcopy(certificate)
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        if not (places := list(_places(certificate))):
            break
        holder, key = random.choice(places)
        old, other = holder[key], random.choice(places)
        alike = [h[k] for h, k in places if type(h[k]) is type(old)]
        action = random.randrange(6)
        if action == 0:
            del holder[key]
        elif action == 1 and isinstance(holder, list):
            holder.insert(key, copy.deepcopy(old))
        elif action == 2:
            holder[key] = random.choice([None, True, 0, -1, 1.5, "1/0", [], {}, *LEMMAS])
        elif action == 3:
            holder[key] = copy.deepcopy(other[0][other[1]])
        elif action == 4 and type(old) is int:
            holder[key] = random.choice([-old, ~old, old + 1, old - 1, 0])
        else:
            holder[key] = copy.deepcopy(random.choice(alike))
    return certificate


def offer_damaged(random, each):
    """Count what `replay` says to `each` damaged certificates for every false claim."""
    answers = Counter()
    for claim, given, certificate in near_misses():
        answers[replay(claim, given, certificate)] += 1
        answers.update(replay(claim, given, damaged(certificate, random)) for _ in range(each))
    return answers
