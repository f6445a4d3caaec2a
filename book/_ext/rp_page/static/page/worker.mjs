// The package's own Python, away from the page's thread. rp_teach/page.py answers each request.
const RUNTIME = new URL("runtime/", import.meta.url);
const SITE_PACKAGES = "/site-packages";
const fetchFile = self.fetch.bind(self);

async function get(name, options) {
  const response = await fetchFile(new URL(name, RUNTIME), options);
  if (!response.ok) throw new Error(`${name} gave the status ${response.status}`);
  return response;
}

// Start every download. Return, for each name, a promise of the unpacked bytes.
function download(files) {
  const total = Object.values(files).reduce((sum, { size }) => sum + size, 0);
  let loaded = 0;
  const count = (chunk, stream) => {
    loaded += chunk.length;
    postMessage({ loaded, total });
    stream.enqueue(chunk);
  };
  const unpack = async ({ file }) => {
    const counted = (await get(file)).body.pipeThrough(new TransformStream({ transform: count }));
    return new Response(counted.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  };
  return Object.fromEntries(Object.entries(files).map(([name, entry]) => [name, unpack(entry)]));
}

async function start() {
  const bytes = download((await (await get("manifest.json", { cache: "no-cache" })).json()).files);
  // Pyodide fetches its own files. Hand it ours, which are packed and counted.
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (url) => new Response(await bytes[String(url).split("/").pop()], { headers });
  const boot = async () => {
    const { loadPyodide } = await import(new URL("pyodide.mjs", RUNTIME));
    const script = new Blob([await bytes["pyodide.asm.mjs"]], { type: "text/javascript" });
    return loadPyodide({
      indexURL: RUNTIME.href,
      stdLibURL: new URL("stdlib.zip", RUNTIME).href,
      createPyodideModule: (await import(URL.createObjectURL(script))).default,
    });
  };
  // Pyodide would wait for ever for a download that has failed.
  const [pyodide] = await Promise.all([boot(), ...Object.values(bytes)]);

  pyodide.unpackArchive(await bytes["flint.zip"], "zip", { extractDir: SITE_PACKAGES });
  for (const name of ["packages.zip", "project.zip"])
    pyodide.FS.writeFile(`/${name}`, new Uint8Array(await bytes[name]), { canOwn: true });
  pyodide.runPython(`import sys; sys.path[:0] = ["/project.zip", "/packages.zip", "${SITE_PACKAGES}"]`);
  return pyodide.pyimport("rp_teach.page").respond;
}

const fail = (error) => postMessage({ error: String(error.message).trim().split("\n").pop() });

start().then((respond) => {
  onmessage = ({ data }) => {
    try {
      postMessage({ reply: JSON.parse(respond(JSON.stringify(data))) });
    } catch (error) {
      console.error(error);
      fail(error);
    }
  };
  postMessage({ ready: true });
}, fail);
