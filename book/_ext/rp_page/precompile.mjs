// Run precompile.py in Pyodide: `node precompile.mjs PYODIDE_URL STAGE`. See runtime.py.
import { readFileSync } from "node:fs";

const [url, stage] = process.argv.slice(2);
const pyodide = await (await import(url)).loadPyodide();
pyodide.mountNodeFS("/stage", stage);
try {
  pyodide.runPython(readFileSync(new URL("precompile.py", import.meta.url), "utf8"));
} catch (error) {
  console.error(error.message); // Node would print all of Pyodide's source as the place.
  process.exitCode = 1;
}
