"""Runs in Pyodide, when the site is built. Leaves bytecode for each module that a check imports."""

import json
import py_compile
import sys
from importlib import import_module
from pathlib import Path

sys.dont_write_bytecode = False
sys.path[:0] = ["/stage/project", "/stage/packages", "/stage/flint"]
respond = import_module("rp_teach.page").respond

for claim in json.loads(Path("/stage/claims.json").read_text()):
    respond(json.dumps({"text": claim}))
    respond(json.dumps({"text": claim, "preview": True}))
examples = {type(e): e for e in import_module("rp_teach.exercises").every_exercise()}
for exercise in examples.values():
    for mistake in getattr(exercise, "mistakes", []):
        respond(json.dumps({"exercise": exercise.number, "text": mistake}))

for module in list(sys.modules.values()):
    _, in_stdlib, name = (getattr(module, "__file__", None) or "").partition(".zip/")
    if in_stdlib:
        py_compile.compile(f"/stage/stdlib/{name}", dfile=name, doraise=True, optimize=2)
