// Show the frame that a slider points at. The frames are drawn when the book is built.
function showFrame(input) {
  const slider = input.closest(".rp-slider");
  const frames = slider.querySelectorAll(".rp-frame");
  frames.forEach((frame, index) => (frame.hidden = index !== input.valueAsNumber));
  const value = frames[input.valueAsNumber].dataset.value;
  slider.querySelector("output").textContent = value;
  input.setAttribute("aria-valuetext", value);
}
document.addEventListener("input", ({ target }) => target.matches(".rp-slider input") && showFrame(target));
// After Back, the browser puts each thumb where it was, and sends no event for it.
addEventListener("pageshow", () =>
  setTimeout(() => document.querySelectorAll(".rp-slider input").forEach(showFrame)),
);

// The checker's folded proofs hold most of a page's formulas. Typeset each when it is opened.
document.addEventListener("DOMContentLoaded", () => {
  for (const proof of document.querySelectorAll(".rp-verdict details")) {
    const formulas = [...proof.querySelectorAll(".math")];
    formulas.forEach((formula) => formula.classList.remove("math"));
    const typeset = () => {
      formulas.forEach((formula) => formula.classList.add("math"));
      MathJax.startup.promise = MathJax.startup.promise.then(() => MathJax.typesetPromise([proof]));
    };
    proof.addEventListener("toggle", typeset, { once: true });
  }
});

// Typesetting moves the text, and a target may be folded away. So go to it once more at the end.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  for (let fold = target; (fold = fold?.parentElement.closest("details")); ) fold.open = true;
  target?.scrollIntoView({ behavior: "instant" });
}
let readerMoved = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
for (const kind of ["wheel", "touchmove", "keydown", "pointerdown"])
  addEventListener(kind, () => (readerMoved = true), { once: true, passive: true });
addEventListener("load", async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  if (!readerMoved && /^#[\w-]+$/.test(location.hash)) reveal();
});

// The lines of a broken display read best from one margin.
if (innerWidth <= 540) MathJax.output.displayAlign = "left";

// MathJax breaks a display for the width that it finds. A phone that is turned has another.
let typesetWidth = innerWidth;
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(async () => {
    if (innerWidth === typesetWidth) return;
    typesetWidth = innerWidth;
    await MathJax.startup.promise;
    const displays = [...document.querySelectorAll("div.math")];
    for (const formula of MathJax.startup.document.getMathItemsWithin(displays))
      formula.removeFromDocument(true);
    MathJax.typesetClear(displays);
    MathJax.texReset();
    MathJax.startup.promise = MathJax.typesetPromise(displays);
  }, 300);
});

// On a phone the contents are drawers, which the theme leaves open over the place that was chosen.
function closeDrawers() {
  document.querySelectorAll("input.sidebar-toggle").forEach((toggle) => (toggle.checked = false));
}
document.addEventListener("click", ({ target }) => {
  if (innerWidth < 992 && target.closest(":is(.bd-sidebar-primary, .bd-sidebar-secondary) a")) closeDrawers();
});

// From disk, a browser shows a file in place of downloading it. The build wraps each in a script.
function saveDownload(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a.btn-download-source-button");
  if (!link) return;
  event.preventDefault();
  document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
});
