// A JupyterLab extension that draws MyST's colon fences, `:::{admonition}` and `:::{dropdown}`.
// It also keeps solutions folded under Run All.
// All else stays JupyterLab's own Markdown and MathJax, which add no equation numbers.
// There is no build step: this file is the container that JupyterLab's module federation loads.
(() => {
  const style = new URL("style.css", document.currentScript.src);
  const NAMED = "note tip hint important warning caution attention seealso".split(" ");
  const OPENING = new RegExp(`^(:{3,})\\{(admonition|dropdown|${NAMED.join("|")})\\}\\s*(.*)`);

  /** Return Markdown in which each colon fence has become HTML. Code blocks are left alone. */
  function drawFences(source) {
    const lines = source.split("\n");
    const drawn = [];
    const open = [];
    let code = null;
    while (lines.length) {
      const line = lines.shift();
      const ticks = line.match(/^\s*(`{3,}|~{3,})(?!.*`)/)?.[1];
      const [, colons, kind, argument] = (!code && line.match(OPENING)) || [];
      if (code || ticks) {
        code = !code ? ticks : ticks?.startsWith(code) ? null : code;
        drawn.push(line);
      } else if (colons) {
        let classes = kind;
        while (/^:[\w-]+:/.test(lines[0] ?? ""))
          classes += " " + (lines.shift().match(/^:class:([\w -]*)/)?.[1] ?? "");
        const [box, head] = kind === "dropdown" ? ["details", "summary"] : ["div", "div"];
        const title = argument || kind[0].toUpperCase() + kind.slice(1);
        const names = classes.trim().split(/\s+/).map((name) => `rp-${name}`).join(" ");
        drawn.push("", `<${box} class="rp-box ${names}"><${head} class="rp-title">`, "");
        drawn.push(title, "", `</${head}>`, "");
        open.push({ colons, box });
      } else if (open.length && /^:+\s*$/.test(line) && line.startsWith(open.at(-1).colons)) {
        drawn.push("", `</${open.pop().box}>`, "");
      } else drawn.push(line);
    }
    return drawn.join("\n");
  }

  const fences = ({ IRenderMimeRegistry, RenderedMarkdown, markdownRendererFactory }) => ({
    id: "rp-teach:fences",
    description: "Draws the boxes and folds of the book's notebooks.",
    autoStart: true,
    requires: [IRenderMimeRegistry],
    activate(app, registry) {
      const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: style });
      document.head.append(link);
      registry.addFactory({
        ...markdownRendererFactory,
        createRenderer(options) {
          const markdownParser = Object.create(options.markdownParser);
          markdownParser.render = (source) => options.markdownParser.render(drawFences(source));
          return new RenderedMarkdown({ ...options, markdownParser });
        },
      });
    },
  });

  // JupyterLab unfolds the output of each cell that it runs. A folded solution must not follow.
  const solutions = ({ NotebookActions }) => ({
    id: "rp-teach:solutions",
    description: "Keeps the output of a solution folded for as long as its code is.",
    autoStart: true,
    activate() {
      const watched = new WeakSet();
      NotebookActions.executionScheduled.connect((_, { cell }) => {
        if (watched.has(cell) || !cell.model.getMetadata("tags")?.includes("solution")) return;
        watched.add(cell);
        const fold = () => cell.inputHidden && (cell.outputHidden = true);
        cell.model.outputs?.changed.connect(fold);
      });
    },
  });

  let shared;
  const load = async (name) => (await Object.values(shared[name])[0].get())();
  (window._JUPYTERLAB ??= {})["rp-teach"] = {
    init: (scope) => void (shared = scope),
    async get() {
      const plugins = [
        fences(await load("@jupyterlab/rendermime")),
        solutions(await load("@jupyterlab/notebook")),
      ];
      return () => ({ __esModule: true, default: plugins });
    },
  };
})();
