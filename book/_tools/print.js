// Run by pdf.py in each page. It takes the solutions out, and returns a function that shows only them.
() => {
  const article = document.querySelector("article.bd-article");
  const make = (name, properties, ...children) => {
    const node = Object.assign(document.createElement(name), properties);
    node.append(...children);
    return node;
  };

  const title = article.querySelector("h1").textContent.replace(/#$/, "");
  const solutions = make("section", {}, make("h1", {}, `Solutions: ${title}`));
  const parts = article.querySelectorAll("h2, h3, .admonition > .admonition-title, details.sd-dropdown");
  let question, answered;
  for (const [number, part] of [...parts].entries()) {
    if (!part.matches("details")) question = part;
    else if (/^\s*(Solution|Answer|Hint)/.test(part.querySelector("summary").textContent)) {
      if (answered !== question) {
        const id = `solution-${number}`;
        const back = make("a", { href: `#${(question.id ||= `question-${number}`)}` });
        back.append(...question.cloneNode(true).childNodes);
        back.querySelectorAll(".headerlink").forEach((mark) => mark.remove());
        solutions.append(make("h3", { id }, back));
        part.before(make("p", {}, make("a", { href: `#${id}` }, "The solution is at the back.")));
        answered = question;
      }
      solutions.append(part);
    }
  }

  // Every link leaves the page, so that pdf.py can aim it. Chromium records where an anchor is only
  // if some link inside the page names it.
  function prepare() {
    for (const link of article.querySelectorAll("a[href]"))
      link.href = link.href.replace(/^file:/, "book:");
    for (const { id } of article.querySelectorAll("[id]"))
      article.append(make("a", { href: `#${id}`, hidden: true }));
  }
  prepare();
  return () => {
    article.replaceChildren(solutions);
    prepare();
    return solutions.children.length > 1;
  };
}
