"""Measure the tutor: python tests/benchmarks/tutor.py [--seeds N] [CLAIMS.jsonl ...]

For each file of claims, how many true equations get steps. Then whether hints reach the goal from
the model answers and from other routes, what a hint costs, and whether drawn exercises are sound.
"""

import argparse
import json
import random
import re
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.hints import DERIVATIONS, detour, followed, model_lines

import rp_teach as rp
from rp_teach.checker.elaborate import read_claim
from rp_teach.course.kit.practice import TOPICS


def coverage(path):
    explained = equations = false = 0
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        found = bool(rp.explain(case["claim"], case["given"]))
        if case["truth"] != "true":
            false += found
        elif rp.check(case["claim"], case["given"]):
            claims = [step.claim for step in read_claim(case["claim"], case["given"]).steps]
            if all(x is None or x.sign == "=" for x in claims):
                explained, equations = explained + found, equations + 1
    print(f"{path.name}: steps for {explained} of {equations} proved equations, {false} others")


def seconds(task, *arguments):
    start = time.process_time()
    task(*arguments)
    return time.process_time() - start


def hints():
    lines = [(line, e.goal, e.given) for e in DERIVATIONS for line in model_lines(e)]
    own, rng = len(lines), random.Random(0)
    drawn = (rp.practice(topic, seed, 3) for seed in range(1000) for topic in TOPICS)
    while len(lines) < own + 100:
        e = next(drawn)
        lines += [(line, e.goal, e.given) for line in [detour(e.start, e.given, rng)] if line]
    hint = statistics.median(seconds(rp.next_step, *x) for x in lines)
    claims = (
        (rf"{a} \Rightarrow {b}" if "=" in b else f"{a} = {b}", given) for a, b, given in lines
    )
    check = statistics.median(seconds(rp.check, *x) for x in claims)
    steps = sum(followed(*x) for x in lines)
    print(f"{steps} hints reach the goal from {own} lines of answers and 100 of other routes")
    print(f"the median hint costs {hint / check:.1f} median checks of the same lines")


def practice(topic, seeds):
    shapes = set()
    for seed in range(seeds):
        e = rp.practice(topic, seed)
        claim = f"{e.start} = {e.goal}"
        assert rp.check(claim, e.given) and e.mark(e.answer) and not e.mark(claim), (topic, seed)
        shapes.add(re.sub(r"(?<![\\a-z])[A-Za-z](?![a-z])|\d+ ?", "", e.start))
    print(f"{topic}: {seeds} sound exercises, of {len(shapes)} shapes without letters and numbers")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=200)
    arguments = parser.parse_args()
    for path in arguments.files:
        coverage(path)
    hints()
    for topic in TOPICS:
        practice(topic, arguments.seeds)
