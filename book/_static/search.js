// The search page. BOOK, from passages.js, holds the numbered places and every passage.
(() => {
  const MOST_HITS = 40;
  const EXCERPT = 42; // words
  const FORMULA = /\\\([^]*?\\\)|\\\[[^]*?\\\]/g;
  // "A.3", "5.3" and "rp.fit" are single words.
  const tokenize = (text) => text.replace(FORMULA, " ").match(/[\p{L}\d_]+(?:\.[\p{L}\d_]+)*/gu) ?? [];
  const processTerm = (word) =>
    word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/(?<=...)iz(?=[eai])/, "is").replace(/(?<=..[^s])s$/, "");

  /** Return the places that a query names, as "Lemma A.3", "eq 18", "(4.14)", "A3" and "fit" do. */
  function named(query) {
    const words = query.toLowerCase().replace(/[()]/g, "").trim();
    const [, kind, number] = words.match(/^([a-z]{2,})?[.\s]*([a-e]?\.?\d+(?:\.\d+)?[ab]?)\.?$/) ?? [];
    const plain = (name) => name.toLowerCase().replace(/^([a-e])\./, "$1");
    if (!number)
      return BOOK.places.filter(({ kind, number }) => kind === "API" && `.${plain(number)}`.endsWith(`.${words}`));
    const same = BOOK.places.filter((place) => plain(place.number) === plain(number));
    const wanted = kind?.slice(0, 2) ?? (query.includes("(") ? "eq" : "");
    const exact = same.filter((place) => place.kind.toLowerCase().startsWith(wanted));
    // A.3 has one meaning, whatever it is called.
    return exact.length || /^\d/.test(number) ? exact : same;
  }

  function matching(query) {
    const fields = ["title", "defines", "text"];
    const index = new MiniSearch({ fields, tokenize, processTerm });
    index.addAll(BOOK.passages.map((passage, id) => ({ ...passage, id })));
    const prefix = (word) => word.length > 3 && !/\d/.test(word);
    const options = { combineWith: "AND", boost: { title: 2, defines: 2 }, prefix };
    let hits = index.search(query, options);
    if (!hits.length) hits = index.search(query, { ...options, fuzzy: (word) => prefix(word) && 0.2 });
    return hits.map(({ id, terms }) => ({ ...BOOK.passages[id], terms }));
  }

  function element(name, properties, ...children) {
    const node = Object.assign(document.createElement(name), properties);
    node.append(...children);
    return node;
  }

  /** Cut a passage around its first match. A formula counts as one word, so it is never cut. */
  function excerpt({ text, terms = [] }) {
    const words = text.match(new RegExp(`(?:${FORMULA.source}|\\S)+`, "g")) ?? [];
    const matches = (word) => tokenize(word).some((token) => terms.includes(processTerm(token)));
    const start = Math.max(0, Math.min(words.findIndex(matches) - 10, words.length - EXCERPT));
    const shown = words.slice(start, start + EXCERPT).flatMap((word) => {
      const inline = word.replace(/^\\\[([^]*)\\\]$/, "\\($1\\)").replace(/\\tag\{.*?\}|\\(begin|end)\{split\}/g, "");
      const cut = /^\\\[/.test(word) && /&|\\cr|\\\\/.test(inline.replace(/\\begin[^]*\\end/, ""));
      return [matches(word) ? element("mark", {}, word) : cut ? "…" : inline, " "];
    });
    return [start ? "… " : "", ...shown, start + EXCERPT < words.length ? "…" : ""];
  }

  const query = (new URLSearchParams(location.search).get("q") ?? "").trim();
  const field = document.querySelector(".bd-search-container input");
  field.value = query;
  if (!query) return field.focus();

  const sections = new Map();
  for (const hit of [...named(query), ...matching(query)]) {
    const key = hit.page === "Glossary" ? hit.url : `${hit.page} ${hit.title}`;
    if (!sections.has(key)) sections.set(key, hit);
  }
  const hits = [...sections.values()].slice(0, MOST_HITS);
  const list = document.getElementById("search-results");
  for (const hit of hits) {
    const page = element("span", { className: "rp-where" }, hit.page === hit.title ? "" : hit.page);
    const link = element("a", { href: hit.url }, hit.title);
    list.append(element("li", {}, link, " ", page, element("p", {}, ...excerpt(hit))));
  }
  const count = hits.length < sections.size ? `The best ${hits.length} of ${sections.size}` : hits.length;
  const status = document.getElementById("search-status");
  status.classList.add("mathjax_ignore");
  status.textContent = hits.length
    ? `${count} ${hits.length > 1 ? "places" : "place"} for “${query}”.`
    : `Nothing was found for “${query}”. Try fewer words, or the index.`;
  list.querySelector("a")?.focus();
})();
