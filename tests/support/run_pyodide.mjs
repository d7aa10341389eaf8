// In a site from pyodide_site.py: install the wheel, and run the Python on standard input.
import { readdirSync, readFileSync } from "node:fs";
import { loadPyodide } from "./pyodide/pyodide.mjs";

const site = import.meta.dirname;
const wheel = readdirSync(site).find((name) => name.endsWith(".whl"));
const python = await loadPyodide();
await python.loadPackage("micropip", { messageCallback() {} });
python.FS.writeFile(`/${wheel}`, readFileSync(`${site}/${wheel}`));
python.setStdout({ batched() {} }); // The installer's chatter.
await python.pyimport("micropip").install(`emfs:/${wheel}`);
python.setStdout();
try {
  python.runPython(readFileSync(0, "utf8"));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
